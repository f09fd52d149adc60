// The rows of a boosted fit: those of the sample in the table's order, and then those of the
// validation set. Boosting knows a row by its place among them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/core/quantile.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/split/binned_table.hpp"
#include "stillwood/split/columns.hpp"
#include "stillwood/split/gradient_losses.hpp"
#include "stillwood/split/sample.hpp"

namespace stillwood::detail {

/// Turns the scores that boosting works with into those of the model.
struct ScoreScale {
  double factor = 1;
  double shift = 0;

  /// What a target was divided by.
  double unit() const { return factor * exp(shift); }
};

class BoostingRows {
 public:
  /// `validation` may be null. In regression there must be one output.
  BoostingRows(const Table& x, const Sample& sample, const Table& x_val, const Sample* validation,
               std::unique_ptr<GradientLoss> loss)
      : x_(x), x_val_(x_val), loss_(std::move(loss)), regression_(sample.responses != nullptr) {
    append(sample, x.rows());
    n_training_ = size();
    if (validation != nullptr) append(*validation, x_val.rows());
    if (std::all_of(weights_.begin(), weights_.end(), [](double w) { return w == 1; }))
      weights_ = std::vector<double>();
    regression_ ? start_at_centre() : start_at_shares(sample.shape.width);
  }

  std::size_t size() const { return indices_.size(); }
  std::size_t n_training() const { return n_training_; }
  const GradientLoss& loss() const { return *loss_; }
  bool is_regression() const { return regression_; }
  /// Labels; or targets, in units that keep squares in range and give the ridge one meaning.
  const std::vector<double>& targets() const { return targets_; }
  /// Their mean is 1. Null if they are equal.
  const double* weights() const { return weights_.empty() ? nullptr : weights_.data(); }
  double weight(std::size_t row) const { return weights_.empty() ? 1 : weights_[row]; }
  /// The best constant scores.
  const std::vector<double>& base() const { return base_; }
  const ScoreScale& scale() const { return scale_; }

  /// The place of a row of the sample, or of the validation set, by its index.
  std::uint32_t place_of(std::size_t index, bool validation) const {
    const std::uint32_t* const all = indices_.data();
    const std::uint32_t* const begin = validation ? all + n_training_ : all;
    const std::uint32_t* const end = validation ? all + size() : all + n_training_;
    const bool in_place = index < static_cast<std::size_t>(end - begin) && begin[index] == index;
    return static_cast<std::uint32_t>(
        (in_place ? begin + index : std::lower_bound(begin, end, index)) - all);
  }

  double value(std::size_t row, std::size_t feature) const {
    return (row < n_training_ ? x_ : x_val_)(indices_[row], feature);
  }

  /// Writes a feature's value for each row.
  void read(std::size_t feature, double* values) const {
    if (is_sparse() || x_val_.sparse() != nullptr) {
      std::fill_n(values, size(), 0.0);
      return for_each_nonzero(feature, [&](std::size_t row, double value) { values[row] = value; });
    }
    const auto from = [&](const Table& table, std::size_t begin, std::size_t end) {
      table.visit([&](const auto* data) {
        for (std::size_t i = begin; i < end; ++i)
          values[i] = data[table.offset(indices_[i], feature)];
      });
    };
    from(x_, 0, n_training_);
    from(x_val_, n_training_, size());
  }

  bool is_sparse() const { return x_.sparse() != nullptr; }

  /// Calls `visit(row, value)`, in order, for a feature's values that are not 0.
  template <class Visit>
  void for_each_nonzero(std::size_t feature, Visit visit) const {
    const auto from = [&](const Table& table, bool validation, std::size_t end) {
      table.for_each_in_column(feature, [&](std::size_t index, double value) {
        const std::uint32_t row = place_of(index, validation);
        if (row < end && indices_[row] == index) visit(row, value);
      });
    };
    from(x_, false, n_training_);
    from(x_val_, true, size());
  }

 private:
  void append(const Sample& sample, std::size_t n_indices) {
    std::vector<Row> by_index(n_indices, Row{0, 0, 0});
    for (const Row& row : sample.rows) by_index[row.index] = row;
    const double mean = sample.weight_of(sample.rows) / static_cast<double>(sample.rows.size());
    indices_.reserve(size() + sample.rows.size());
    weights_.reserve(indices_.capacity());
    targets_.reserve(indices_.capacity());
    for (const Row& row : by_index) {
      if (row.count == 0) continue;
      indices_.push_back(row.index);
      weights_.push_back(std::max(sample.weight_of(row) / mean, 1e-300));
      targets_.push_back(sample.responses == nullptr ? row.label : sample.responses_of(row)[0]);
    }
  }

  void start_at_shares(std::size_t n_classes) {
    base_.assign(n_classes, 0.0);
    for (std::size_t i = 0; i < n_training_; ++i)
      base_[static_cast<std::size_t>(targets_[i])] += weight(i);
    for (double& total : base_)
      total = log(std::max(total / static_cast<double>(n_training_), 1e-12));
    if (n_classes == 2) base_ = {base_[1] - base_[0]};
  }

  template <class Of>
  double mean_of(Of of) const {
    double sum = 0;
    for (std::size_t i = 0; i < n_training_; ++i) sum += weight(i) * of(targets_[i]);
    return sum / static_cast<double>(n_training_);
  }

  void start_at_centre() {
    double magnitude = 0x1p-1000;
    for (std::size_t i = 0; i < n_training_; ++i)
      magnitude = std::max(magnitude, std::abs(targets_[i]));
    const PowerOfTwo unit = PowerOfTwo::normalising(magnitude);
    for (double& target : targets_) target = std::clamp(unit(target), -1e50, 1e50);
    const double first = targets_[0];
    const double mean = first + mean_of([&](double y) { return y - first; });
    scale_ = {1 / unit(1), 0};
    base_ = {mean};
    if (const auto level = loss_->quantile()) {
      std::vector<WeightedValue> values;
      values.reserve(n_training_);
      for (std::size_t i = 0; i < n_training_; ++i) values.push_back({targets_[i], weight(i)});
      base_ = {weighted_quantile(values, *level)};
    }
    if (loss_->link() == Link::identity) return;
    // The unit is the one in which the variance equals the mean, as it does for counts.
    const double level = std::max(mean_of([](double y) { return y; }), 1e-200);
    const double spread =
        std::max(mean_of([&](double y) { return square(y - level); }) / level, 1e-6 * level);
    for (double& target : targets_) target = std::min(target / spread, 1e100);
    scale_ = {1, log(spread) - log(unit(1))};
    base_ = {log(level / spread)};
  }

  Table x_;
  Table x_val_;
  std::unique_ptr<GradientLoss> loss_;
  bool regression_;
  std::vector<std::uint32_t> indices_;
  std::vector<double> targets_;
  std::vector<double> weights_;
  std::size_t n_training_ = 0;
  std::vector<double> base_;
  ScoreScale scale_;
};

}  // namespace stillwood::detail
