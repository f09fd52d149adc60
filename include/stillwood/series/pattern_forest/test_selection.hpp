// The most useful tests of a pool. They are chosen one at a time, each for how far it lowers the
// loss of a ridge regression on those before it. So a test that repeats what others say is passed
// over. The choice is made once more without each fold, for held-out predictions that have not
// seen their own targets.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/series/pattern_forest/dense.hpp"
#include "stillwood/series/pattern_forest/pool_schedule.hpp"
#include "stillwood/series/pattern_forest/pool_table.hpp"
#include "stillwood/series/pattern_forest/ridge_targets.hpp"

namespace stillwood::detail {

/// Forward selection on one set of rows, by a Cholesky factor that grows a row at each step.
class ForwardSelection {
 public:
  /// `squares` are by feature, and `products` by feature and target. Both are about the set's
  /// means.
  ForwardSelection(std::vector<double> squares, std::vector<double> products, double penalty)
      : squares_(std::move(squares)),
        left_(squares_),
        products_(std::move(products)),
        width_(products_.size() / squares_.size()),
        penalty_(penalty),
        is_spent_(squares_.size()) {}

  const std::vector<std::size_t>& chosen() const { return chosen_; }
  /// How far each has lowered the loss.
  const std::vector<double>& gains() const { return gains_; }

  /// The feature to take next; none if all are constant, or copies of those taken.
  std::optional<std::size_t> best() const {
    std::optional<std::size_t> found;
    double most = -1;
    for (std::size_t f = 0; f < left_.size(); ++f) {
      if (is_spent_[f] || !(squares_[f] > 1e-3 * penalty_)) continue;
      const double* const own = &products_[f * width_];
      const double gain = dot(own, own, width_) / (std::max(left_[f], 0.0) + penalty_);
      if (gain > most) found = f;
      most = std::max(most, gain);
    }
    return found;
  }

  /// `inner` has the feature's product with each.
  void take(std::size_t feature, std::vector<float> inner) {
    constexpr double copy = 0.995;  // The squared correlation from which two tests are as one.
    const std::size_t size = left_.size();
    for (std::size_t f = 0; f < size; ++f) {
      if (f == feature || square(inner[f]) > copy * squares_[f] * squares_[feature])
        is_spent_[f] = true;
    }
    for (const std::vector<float>& row : factor_) {
      const float own = row[feature];
      for (std::size_t f = 0; f < size; ++f) inner[f] -= own * row[f];
    }
    const double scale = 1 / std::sqrt(std::max(left_[feature], 0.0) + penalty_);
    const std::vector<double> step(&products_[feature * width_],
                                   &products_[feature * width_] + width_);
    for (std::size_t f = 0; f < size; ++f) {
      inner[f] *= static_cast<float>(scale);
      left_[f] -= square(inner[f]);
      for (std::size_t s = 0; s < width_; ++s)
        products_[f * width_ + s] -= inner[f] * scale * step[s];
    }
    factor_.push_back(std::move(inner));
    chosen_.push_back(feature);
    gains_.push_back(dot(step.data(), step.data(), width_) * square(scale));
  }

 private:
  std::vector<double> squares_;
  std::vector<double> left_;  // What the chosen features leave of them.
  std::vector<double> products_;
  std::size_t width_;
  double penalty_;
  std::vector<bool> is_spent_;
  std::vector<std::vector<float>> factor_;
  std::vector<std::size_t> chosen_;
  std::vector<double> gains_;
};

class TestSelection {
 public:
  /// The rows that it looks at. More would add little.
  static std::size_t n_rows(const PoolPart& part) { return part.rows_in(3); }

  /// The table is that of the part, or of its first `n_rows(part)` rows. Its first `n_features`
  /// columns are chosen from. The first `n_folds` folds are left out in turn.
  TestSelection(const PoolTable& table, std::size_t n_features, const PoolPart& part,
                std::size_t n_folds, const Executor& executor)
      : executor_(executor),
        z_(n_features, n_rows(part)),
        weights_(z_.columns(), n_folds + 1),
        totals_(n_folds + 1),
        losses_(n_folds + 1) {
    const Sample& sample = table.sample();
    const RidgeTargets targets(sample);
    const std::size_t width = targets.width();
    executor.for_each(n_features, [&](std::size_t f, std::size_t) {
      standardise(table.column(f), sample.responses == nullptr ? 2 : 4, z_[f]);
    });
    Dense<float> weighted(z_.columns(), totals_.size() * width);
    std::vector<double> target_sums(weighted.columns());
    for (const Row& row : sample.rows) {
      for (std::size_t set = 0; row.index < z_.columns() && set <= n_folds; ++set) {
        if (set < n_folds && part.folds[row.index] == set) continue;
        totals_[set] += weights_[row.index][set] = static_cast<float>(targets.weight(row));
        for (std::size_t i = set * width; i < (set + 1) * width; ++i) {
          target_sums[i] += weighted[row.index][i] =
              static_cast<float>(targets.weight(row) * targets.target(row, i % width));
          losses_[set] += weighted[row.index][i] * targets.target(row, i % width);
        }
      }
    }
    sums_ = times(z_, weights_);
    const Dense<double> products = times(z_, weighted);
    const Dense<double> squares = times(squared(), weights_);
    for (std::size_t set = 0; set <= n_folds; ++set) {
      totals_[set] = std::max(totals_[set], 1e-3);
      std::vector<double> own_squares(n_features);
      std::vector<double> own_products(n_features * width);
      for (std::size_t f = 0; f < n_features; ++f) {
        const double mean = sums_[f][set] / totals_[set];
        own_squares[f] = squares[f][set] - mean * sums_[f][set];
        for (std::size_t s = 0; s < width; ++s)
          own_products[f * width + s] =
              products[f][set * width + s] - mean * target_sums[set * width + s];
      }
      sets_.emplace_back(std::move(own_squares), std::move(own_products),
                         penalty_per_row * totals_[set]);
    }
  }

  /// At most `most` features in ascending order: without each fold, and then from all rows. They
  /// include the `required` ones.
  std::vector<std::vector<std::size_t>> select(std::size_t most,
                                               const std::vector<std::size_t>& required) {
    // A step takes time in the number before it, and later ones find little.
    constexpr std::size_t most_steps = 256;
    for (std::size_t step = 0; step < std::min(most, most_steps); ++step)
      advance(step < required.size() ? std::optional(required[step]) : std::nullopt);
    std::vector<std::vector<std::size_t>> lists;
    for (const ForwardSelection& set : sets_) {
      std::vector<std::size_t>& list = lists.emplace_back(set.chosen());
      std::sort(list.begin(), list.end());
      std::vector<std::size_t> others;
      for (std::size_t f = 0; f < z_.rows(); ++f) {
        if (!std::binary_search(list.begin(), list.end(), f)) others.push_back(f);
      }
      const std::size_t n_more = list.empty() ? 1 : most - std::min(most, most_steps);
      for (std::size_t i = 0; i < n_more; ++i) list.push_back(others[i * others.size() / n_more]);
      std::sort(list.begin(), list.end());
    }
    return lists;
  }

  /// The same, but a list ends before the first test that gains no more than chance would.
  std::vector<std::vector<std::size_t>> select_significant(std::size_t most) {
    const double chance = 2 * log(real(z_.rows()));
    std::vector<std::vector<std::size_t>> lists(sets_.size());
    bool goes_on = true;
    for (std::size_t step = 0; step < most && std::exchange(goes_on, false); ++step) {
      advance();
      for (std::size_t set = 0; set < sets_.size(); ++set) {
        if (lists[set].size() < step || sets_[set].chosen().size() == step) continue;
        const double gain = sets_[set].gains()[step];
        if (!(gain * totals_[set] > chance * losses_[set])) continue;
        losses_[set] -= gain;
        lists[set].push_back(sets_[set].chosen()[step]);
        goes_on = true;
      }
    }
    return lists;
  }

 private:
  /// Relative to a test's variance. With some, a second witness of the same fact is worth having.
  static constexpr double penalty_per_row = 0.3;

  /// As the ridge reads a feature: bounded, and at its mean where it is missing.
  void standardise(const float* column, double bound, float* out) const {
    const auto [mean, deviation] = moments_of({column, z_.columns()});
    for (std::size_t i = 0; deviation > 0 && i < z_.columns(); ++i) {
      const double z = std::isnan(column[i]) ? 0 : (column[i] - mean) / deviation;
      out[i] = static_cast<float>(std::clamp(z, -bound, bound));
    }
  }

  Dense<float> squared() const {
    Dense<float> squares = z_;
    for (std::size_t f = 0; f < z_.rows(); ++f) {
      for (std::size_t i = 0; i < z_.columns(); ++i) squares[f][i] *= squares[f][i];
    }
    return squares;
  }

  Dense<double> times(const Dense<float>& left, const Dense<float>& right) const {
    Dense<double> result(left.rows(), right.columns());
    multiply_by(executor_, {left[0], left.stride(), 1, right[0], right.stride(), result[0],
                            result.stride(), left.rows(), right.columns(), left.columns()});
    return result;
  }

  /// One step for all sets, which so share one pass over the table.
  void advance(std::optional<std::size_t> required = std::nullopt) {
    std::vector<std::optional<std::size_t>> bests;
    Dense<float> taken(z_.columns(), sets_.size());
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      const std::optional<std::size_t> best =
          bests.emplace_back(required ? required : sets_[set].best());
      for (std::size_t i = 0; best && i < z_.columns(); ++i) {
        const auto mean = static_cast<float>(sums_[*best][set] / totals_[set]);
        taken[i][set] = weights_[i][set] * (z_[*best][i] - mean);
      }
    }
    const Dense<double> products = times(z_, taken);
    executor_.for_each(sets_.size(), [&](std::size_t set, std::size_t) {
      std::vector<float> inner(z_.rows());
      for (std::size_t f = 0; f < inner.size(); ++f)
        inner[f] = static_cast<float>(products[f][set]);
      if (const std::optional<std::size_t> best = bests[set])
        sets_[set].take(*best, std::move(inner));
    });
  }

  const Executor& executor_;
  Dense<float> z_;        // By feature and row.
  Dense<float> weights_;  // By row and set.
  std::vector<double> totals_;
  std::vector<double> losses_;  // By set, before any test is taken.
  Dense<double> sums_;          // By feature and set.
  std::vector<ForwardSelection> sets_;
};

}  // namespace stillwood::detail
