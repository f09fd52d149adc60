// A pool of temporal tests on some series, as a table that trees can grow on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "stillwood/data/training/columns.hpp"
#include "stillwood/series/pattern_forest/pool_packing.hpp"

namespace stillwood::detail {

/// The mean and the deviation of packed values, without their gaps. The deviation is 0 where it
/// could be rounding alone.
inline std::pair<double, double> moments_of(Span<const float> column) {
  double count = 0;
  double sum = 0;
  double squares = 0;  // Packed values lie about a typical one, so little cancels.
  for (const double value : column) {
    if (std::isnan(value)) continue;
    ++count;
    sum += value;
    squares += square(value);
  }
  if (count == 0) return {0, 0};
  const double mean = sum / count;
  const double variance = squares / count - square(mean);
  return {mean, variance > std::max(1e-10 * square(mean), 1e-60) ? std::sqrt(variance) : 0};
}

/// What trees see of a table: all its columns or none, and then copies of some.
struct ColumnView {
  bool has_originals = true;
  std::vector<std::size_t> copies{};
};

/// The packed value of every test on each series. It is stored by columns: a node reads a few of
/// thousands of them, each for all its rows.
class PoolTable {
 public:
  /// Row i of the table is the series `rows[i]`. Each advances the monitor by one step.
  PoolTable(const ReadyPool& pool, const PoolPacking& packing, const TrainingSeries& series,
            Span<const Row> rows, const Executor& executor)
      : stride_(((rows.size() + batch - 1) / batch | 1) * batch) {
    // Not filled, which could not be interrupted.
    values_.reset(
        new float[stride_ * (packing.n_columns() + room_for_copies(packing.n_columns()))]);
    columns_.table = Table(values_.get(), rows.size(), packing.n_columns(), 1,
                           static_cast<std::ptrdiff_t>(stride_));
    evaluate(pool, packing, series, rows, executor);
    find_gaps(series, rows, executor.monitor);
    copy_targets(series.sample(), rows);
  }
  PoolTable(const PoolTable&) = delete;
  PoolTable& operator=(const PoolTable&) = delete;

  const Columns& columns() const { return columns_; }
  const float* column(std::size_t index) const { return &values_[index * stride_]; }
  /// The rows, under their numbers in this table.
  const Sample& sample() const { return sample_; }

  static std::size_t room_for_copies(std::size_t n_columns) { return n_columns / 8; }

  /// Valid until the next call.
  Columns view(const ColumnView& view) {
    const std::size_t size = columns_.profiles.size();
    Columns more = view.has_originals ? columns_ : Columns();
    for (std::size_t i = 0; i < view.copies.size(); ++i) {
      std::copy_n(column(view.copies[i]), sample_.rows.size(), &values_[(size + i) * stride_]);
      more.profiles.push_back(columns_.profiles[view.copies[i]]);
    }
    more.table = Table(column(view.has_originals ? 0 : size), sample_.rows.size(),
                       more.profiles.size(), 1, static_cast<std::ptrdiff_t>(stride_));
    return more;
  }

 private:
  static constexpr std::size_t batch = 16;  // The series whose values share a cache line.

  void evaluate(const ReadyPool& pool, const PoolPacking& packing, const TrainingSeries& series,
                Span<const Row> rows, const Executor& executor) {
    std::vector<PoolEvaluator> evaluators(executor.threads);
    std::vector<std::vector<double>> buffers(executor.threads);
    const std::size_t n_features = packing.n_features();
    executor.for_each((rows.size() + batch - 1) / batch, [&](std::size_t b, std::size_t worker) {
      const std::size_t size = std::min(batch, rows.size() - b * batch);
      double* const values = room(buffers[worker], size * n_features);
      for (std::size_t i = 0; i < size; ++i) {
        evaluators[worker].evaluate(pool, series.signal(rows[b * batch + i]),
                                    values + i * n_features, executor.monitor);
        executor.monitor.advance();
      }
      for (std::size_t c = 0; c < packing.n_columns(); ++c) {
        const std::size_t f = packing.feature_of(c);
        float* const to = &values_[c * stride_ + b * batch];
        for (std::size_t i = 0; i < size; ++i) to[i] = packing.pack(f, values[i * n_features + f]);
      }
    });
  }

  void find_gaps(const TrainingSeries& series, Span<const Row> rows, Monitor& monitor) {
    columns_.profiles.resize(columns_.table.columns());
    const auto is_plain = [&](const Row& row) {
      return series.signal(row).is_complete() && series.signal(row).case_values().empty();
    };
    if (std::all_of(rows.begin(), rows.end(), is_plain)) return;
    for (std::size_t c = 0; c < columns_.profiles.size(); ++c) {
      monitor.poll_after(rows.size());
      columns_.profiles[c].has_gaps = std::any_of(column(c), column(c) + rows.size(),
                                                  [](float value) { return std::isnan(value); });
    }
  }

  void copy_targets(const RowData& from, Span<const Row> rows) {
    sample_.shape = {from.shape.task, columns_.table.columns(), from.shape.width};
    for (const Row& row : rows) {
      sample_.rows.push_back(
          {static_cast<std::uint32_t>(sample_.rows.size()), row.label, row.count});
      if (from.weights != nullptr) weights_.push_back(from.weights[row.index]);
      if (from.responses == nullptr) continue;
      responses_.insert(responses_.end(), from.responses_of(row),
                        from.responses_of(row) + from.shape.width);
    }
    if (from.weights != nullptr) sample_.weights = weights_.data();
    if (from.responses != nullptr) sample_.responses = responses_.data();
    group_by_label(sample_.rows, from.shape.width);
  }

  std::size_t stride_;  // An odd number of cache lines, so that columns share no cache set.
  std::unique_ptr<float[]> values_;
  Columns columns_;
  std::vector<double> weights_;
  std::vector<double> responses_;
  Sample sample_;
};

}  // namespace stillwood::detail
