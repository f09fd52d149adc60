// The table of a fit: checked, profiled, and prepared for its splitter.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/grow/settings.hpp"
#include "stillwood/learn/dataset.hpp"
#include "stillwood/learn/table/description.hpp"
#include "stillwood/split/best_splitter.hpp"
#include "stillwood/split/gaussian_splitter.hpp"
#include "stillwood/split/oblique_splitter.hpp"
#include "stillwood/split/random_splitter.hpp"

namespace stillwood::detail {

class TrainingTable {
 public:
  /// Fills in the features of `schema`. Only the sample's rows are read.
  TrainingTable(const Dataset& data, const Sample& sample, Schema& schema, Monitor& monitor)
      : columns_{data.x, std::vector<ColumnProfile>(data.x.columns()), {}, {}},
        codable_(GroupLanes::serves(*make_target(sample.shape), sample.shape.width)) {
    describe_features(data, schema);
    // In the order of the table, which is faster to read than the order of the classes.
    std::vector<double> shares(data.x.rows());
    const double total = sample.weight_of(sample.rows);
    for (const Row& row : sample.rows) {
      shares[row.index] = std::max(sample.weight_of(row) / total, 0x1p-1000);
    }
    for (std::size_t first = 0; first < data.x.columns(); first += strip) {
      data.x.visit([&](const auto* values) { profile(values, first, shares, schema, monitor); });
    }
    for (const auto& entry : data.categorical) profile_categories(entry.first, sample, schema);
  }

  TrainingTable(const TrainingTable&) = delete;
  TrainingTable& operator=(const TrainingTable&) = delete;

  const Columns& columns() const { return columns_; }

  /// The factory refers to this object.
  SplitterFactory splitters(SplitterKind kind, const SplitOptions& options, const Crew& crew) {
    const bool best = kind == SplitterKind::best;
    if (!best) make_row_major(crew.monitor);
    const bool coded =
        GroupLanes::wanted(options, best ? SubsetChoice::best : SubsetChoice::random);
    if (coded && codable_ && columns_.codes.offsets.empty())
      columns_.codes = code_columns(columns_, crew.monitor);
    std::optional<Ranks>& ranks = ranks_[coded ? 1 : 0];
    if (best && !ranks) ranks.emplace(columns_, !coded, crew);
    return [this, &ranks, kind, options](Monitor& monitor) -> std::unique_ptr<Splitter> {
      if (kind == SplitterKind::best)
        return std::make_unique<BestSplitter>(columns_, *ranks, options, monitor);
      if (kind == SplitterKind::gaussian) {
        return std::make_unique<GaussianSplitter>(columns_, options, monitor);
      }
      return std::make_unique<RandomSplitter>(columns_, options, monitor);
    };
  }

  /// Empty if fewer than two numeric features vary. Combinations are those of the values in `x`.
  /// The factory refers to this object.
  SplitterFactory oblique_splitters(const Table& x, const Schema& schema,
                                    const SplitOptions& options, Monitor& monitor) {
    make_row_major(monitor);
    const StandardColumns& standard =
        standard_ ? *standard_ : standard_.emplace(x, schema, monitor);
    if (standard.features.size() < 2) return {};
    return [this, &standard, options](Monitor& own) {
      return std::make_unique<ObliqueSplitter>(columns_, standard, options, own);
    };
  }

  /// Random splitters read the values themselves, several from each row. In a wide table those
  /// would share no cache line, and it is better left by columns.
  void make_row_major(Monitor& monitor) {
    const Table from = columns_.table;
    if (std::abs(from.column_stride()) <= 1) return;
    if (from.row_stride() == 1 && from.columns() > wide_columns) return;
    // The copy is in floats if they lose nothing, as with codes and counts.
    if (!copy_rows<float>(from, monitor)) copy_rows<double>(from, monitor);
  }

 private:
  static constexpr std::size_t strip = 32;  // Columns that are profiled together.

  /// Gives up at the first row that T cannot hold.
  template <class T>
  bool copy_rows(const Table& from, Monitor& monitor) {
    auto& copy = copy_.emplace<std::vector<T>>();
    copy.reserve(from.rows() * from.columns());
    bool lossy = false;
    from.visit([&](const auto* values) {
      for (std::size_t i = 0; i < from.rows() && !lossy; ++i) {
        if (i % 1024 == 0) monitor.poll();
        for (std::size_t f = 0; f < from.columns(); ++f) {
          const double value = values[from.offset(i, f)];
          const double kept = copy.emplace_back(static_cast<T>(value));
          lossy |= std::islessgreater(kept, value);
        }
      }
    });
    if (!lossy) columns_.table = Table(copy.data(), from.rows(), from.columns());
    return !lossy;
  }

  /// Finds the extremes, gaps, mean and standard deviation of a strip of columns.
  template <class T>
  void profile(const T* values, std::size_t first, const std::vector<double>& shares,
               Schema& schema, Monitor& monitor) {
    const Table& x = columns_.table;
    const std::size_t n = std::min(strip, x.columns() - first);
    const auto for_each_row = [&](auto visit) {
      double row[strip];
      for (std::size_t i = 0; i < x.rows(); ++i) {
        if (i % 4096 == 0) monitor.poll();
        if (shares[i] == 0) continue;
        for (std::size_t f = 0; f < n; ++f) row[f] = values[x.offset(i, first + f)];
        visit(i, row);
      }
    };
    double low[strip];
    double high[strip];
    double gaps[strip] = {};
    std::fill_n(low, strip, infinity);
    std::fill_n(high, strip, -infinity);
    for_each_row([&](std::size_t, const double* row) {
      for (std::size_t f = 0; f < n; ++f) {
        low[f] = row[f] < low[f] ? row[f] : low[f];
        high[f] = row[f] > high[f] ? row[f] : high[f];
        gaps[f] += std::isnan(row[f]) ? 1.0 : 0.0;
      }
    });
    // The moments are those of (x - middle) / half the range, which cannot overflow or underflow.
    double middle[strip];
    double reach[strip];
    for (std::size_t f = 0; f < n; ++f) {
      if (low[f] == -infinity || high[f] == infinity) {
        for_each_row(
            [&](std::size_t i, const double* row) { check_value(schema, i, first + f, row[f]); });
      }
      ColumnProfile& profile = columns_.profiles[first + f];
      profile.has_gaps = gaps[f] > 0;
      profile.constant = low[f] > high[f] || (low[f] == high[f] && !profile.has_gaps);
      middle[f] = low[f] <= high[f] ? midpoint(low[f], high[f]) : 0;
      reach[f] = low[f] < high[f] ? std::max(high[f] - middle[f], middle[f] - low[f]) : 1;
    }
    double weight[strip] = {};
    double sum[strip] = {};
    double squares[strip] = {};
    double between[strip] = {};  // Counts the values that are no extreme.
    for_each_row([&](std::size_t i, const double* row) {
      const double share = shares[i];
      for (std::size_t f = 0; f < n; ++f) {
        const double scaled = (row[f] - middle[f]) / reach[f];
        const double z = std::isnan(scaled) ? 0.0 : scaled;
        weight[f] += std::isnan(scaled) ? 0.0 : share;
        sum[f] += share * z;
        squares[f] += share * z * z;
        between[f] += row[f] != low[f] && row[f] != high[f] ? 1.0 : 0.0;
      }
    });
    for (std::size_t f = 0; f < n; ++f) {
      Feature& feature = schema.features[first + f];
      if (feature.categorical || weight[f] == 0) continue;
      ColumnProfile& profile = columns_.profiles[first + f];
      profile.two_valued = between[f] == 0 && low[f] < high[f];
      profile.low = low[f];
      profile.high = high[f];
      const double mean = sum[f] / weight[f];
      feature.centre = std::clamp(middle[f] + mean * reach[f], low[f], high[f]);
      feature.scale =
          std::sqrt(std::clamp(squares[f] / weight[f] - mean * mean, 0.0, 1.0)) * reach[f];
    }
  }

  void profile_categories(std::size_t feature, const Sample& sample, const Schema& schema) {
    const std::vector<std::string>& names = schema.features[feature].categories;
    const std::size_t bound = names.empty() ? limits::categories : names.size();
    std::vector<bool> seen;
    std::vector<bool> recurring;
    for (const Row& row : sample.rows) {
      const double code = columns_.table(row.index, feature);
      check_value(schema, row.index, feature, code);
      if (!(code >= 0)) continue;
      require(code < static_cast<double>(bound), "X holds the category code ", code, " at row ",
              row.index, ", column ", feature, "; it must be below ", bound);
      const auto index = static_cast<std::size_t>(code);
      if (index >= seen.size()) {
        seen.resize(index + 1);
        recurring.resize(index + 1);
      }
      recurring[index] = seen[index];
      seen[index] = true;
    }
    ColumnProfile& profile = columns_.profiles[feature];
    profile.categorical = true;
    profile.n_codes = static_cast<std::uint32_t>(seen.size());
    profile.n_categories = static_cast<std::uint32_t>(std::count(seen.begin(), seen.end(), true));
    // A few such categories still tell something, and the search shrinks them as they deserve.
    const auto n_single = profile.n_categories - static_cast<std::size_t>(std::count(
                                                     recurring.begin(), recurring.end(), true));
    columns_.pooled.resize(feature + 1);
    if (!profile.guarded() || 2 * n_single <= sample.rows.size()) return;
    recurring.flip();
    columns_.pooled[feature] = std::move(recurring);
  }

  Columns columns_;
  bool codable_;
  std::optional<Ranks> ranks_[2];  // With the coded columns, and without.
  std::optional<StandardColumns> standard_;
  std::variant<std::vector<float>, std::vector<double>> copy_;
};

}  // namespace stillwood::detail
