// The few tests, if there are such, that tell far more of a class than all the others: a weak tone
// or a click shows in a handful among thousands. They are found anew without each fold, so that
// held-out predictions stay honest.
//
// A test is judged by the share of the variance of a class's indicator that a
// line through it leaves. It stands out if chance would leave more, and if it has half of the best
// test's log-likelihood ratio. Where many tests beat chance, none is said to: the trees then do
// better by spreading their choices.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/series/pattern_forest/pool_schedule.hpp"
#include "stillwood/series/pattern_forest/pool_table.hpp"
#include "stillwood/series/pattern_forest/ridge_targets.hpp"

namespace stillwood::detail {

class Standouts {
 public:
  /// `folds` has that of each of the table's rows. Its first `n_features` columns are looked at.
  Standouts(const PoolTable& table, std::size_t n_features, Span<const std::size_t> folds,
            const Executor& executor)
      : width_(table.sample().shape.width),
        most_(n_features / 400),
        runs_(runs_of(table.sample(), folds)),
        found_(executor.threads) {
    if (most_ == 0) return;
    measure_classes(table.sample(), n_features);
    for (Findings& own : found_) {
      own.bars = chance_;
      own.n_telling.resize(chance_.size());
    }
    constexpr std::size_t batch = 256;
    executor.for_each((n_features + batch - 1) / batch, [&](std::size_t b, std::size_t worker) {
      for (std::size_t f = b * batch; f < std::min(n_features, (b + 1) * batch); ++f)
        screen(f, table.column(f), found_[worker]);
    });
  }

  /// Those that the rows outside a fold show, for any class, in ascending order.
  std::vector<std::size_t> without(std::size_t fold) const {
    std::vector<std::vector<std::size_t>> by_class(width_);
    std::vector<double> bars(width_, 1.0);
    std::vector<std::size_t> n_telling(width_);
    for (const Findings& own : found_) {
      for (std::size_t k = 0; most_ > 0 && k < width_; ++k) {
        bars[k] = std::min(bars[k], own.bars[fold * width_ + k]);
        n_telling[k] += own.n_telling[fold * width_ + k];
      }
    }
    for (const Findings& own : found_) {
      for (const Finding& one : own.by_set[fold]) {
        if (one.left <= bars[one.label]) by_class[one.label].push_back(one.feature);
      }
    }
    std::vector<std::size_t> features;
    for (std::size_t k = 0; k < width_; ++k) {
      const std::vector<std::size_t>& some = by_class[k];
      if (some.size() <= most_ && n_telling[k] <= 4 * most_)
        features.insert(features.end(), some.begin(), some.end());
    }
    std::sort(features.begin(), features.end());
    return features;
  }

 private:
  /// A set of rows lacks one fold. The last lacks none.
  static constexpr std::size_t n_sets = PoolSchedule::most_folds + 1;

  struct Finding {
    std::size_t feature;
    std::size_t label;
    double left;
  };

  /// What one thread has found.
  struct Findings {
    std::vector<double> bars;  // By set and class: the most that a test may leave, so far.
    std::vector<std::size_t> n_telling;  // Likewise: the tests that beat chance.
    std::vector<Finding> by_set[n_sets];
    std::vector<double> products;
  };

  /// Neighbouring rows of the table that have one fold and one class.
  struct Run {
    std::size_t begin;
    std::size_t end;
    std::size_t fold;
    std::size_t label;
  };

  static std::vector<Run> runs_of(const Sample& sample, Span<const std::size_t> folds) {
    std::vector<Run> runs;
    for (const Row& row : sample.rows) {
      const Run own{row.index, row.index + std::size_t{1}, folds[row.index], row.label};
      const bool goes_on = !runs.empty() && runs.back().end == own.begin &&
                           runs.back().fold == own.fold && runs.back().label == own.label;
      goes_on ? void(++runs.back().end) : runs.push_back(own);
    }
    return runs;
  }

  /// Turns `size` sums for each fold into those for each set.
  static void leave_each_out(double* sums, std::size_t size) {
    double* const all = sums + (n_sets - 1) * size;
    for (std::size_t fold = 0; fold + 1 < n_sets; ++fold) {
      for (std::size_t k = 0; k < size; ++k) all[k] += sums[fold * size + k];
    }
    for (std::size_t fold = 0; fold + 1 < n_sets; ++fold) {
      for (std::size_t k = 0; k < size; ++k) sums[fold * size + k] = all[k] - sums[fold * size + k];
    }
  }

  void measure_classes(const Sample& sample, std::size_t n_features) {
    const RidgeTargets targets(sample);
    weights_.resize(sample.rows.size());
    for (const Row& row : sample.rows) weights_[row.index] = targets.weight(row);
    totals_.resize(n_sets);
    means_.resize(n_sets * width_);
    squares_ = chance_ = means_;
    for (const Run& run : runs_) {
      for (std::size_t i = run.begin; i < run.end; ++i) {
        totals_[run.fold] += weights_[i];
        means_[run.fold * width_ + run.label] += weights_[i];
      }
    }
    leave_each_out(totals_.data(), 1);
    leave_each_out(means_.data(), width_);
    for (std::size_t i = 0; i < means_.size(); ++i) {
      const double total = std::max(totals_[i / width_], 1e-3);
      means_[i] /= total;
      squares_[i] = total * means_[i] * (1 - means_[i]);
      // The best of so many useless tests has about this likelihood ratio.
      chance_[i] = squares_[i] > 1e-9 ? exp(-2 * log(real(n_features * width_)) / total) : -1;
    }
  }

  /// A gap counts as a typical value, which is packed as 0.
  void screen(std::size_t feature, const float* column, Findings& found) const {
    double sums[n_sets][2] = {};
    found.products.assign(n_sets * width_, 0);
    for (const Run& run : runs_) {
      double sum = 0;
      double squares = 0;
      for (std::size_t i = run.begin; i < run.end; ++i) {
        const double value = std::isnan(column[i]) ? 0 : column[i];
        const double weighted = weights_[i] * value;
        sum += weighted;
        squares += weighted * value;
      }
      found.products[run.fold * width_ + run.label] += sum;
      sums[run.fold][0] += sum;
      sums[run.fold][1] += squares;
    }
    leave_each_out(sums[0], 2);
    leave_each_out(found.products.data(), width_);
    for (std::size_t set = 0; set < n_sets; ++set) {
      const double squares = sums[set][1] - square(sums[set][0]) / std::max(totals_[set], 1e-3);
      if (!(squares > 1e-9 * sums[n_sets - 1][1])) continue;
      for (std::size_t i = set * width_; i < (set + 1) * width_; ++i) {
        const double explained = square(found.products[i] - sums[set][0] * means_[i]);
        const double all = squares * squares_[i];
        if (chance_[i] < 0 || explained < (1 - chance_[i]) * all) continue;
        ++found.n_telling[i];
        if (explained < (1 - found.bars[i]) * all * (1 - 1e-9)) continue;
        const double left = std::max(1 - explained / all, 1e-4);
        found.by_set[set].push_back({feature, i - set * width_, left});
        found.bars[i] = std::min(found.bars[i], std::sqrt(left));
      }
    }
  }

  std::size_t width_;
  std::size_t most_;  // For one class. Random candidates find any more than that by themselves.
  std::vector<Run> runs_;
  std::vector<double> weights_;  // By row.
  std::vector<double> totals_;   // By set.
  std::vector<double> means_;    // These three are by set and class.
  std::vector<double> squares_;
  std::vector<double> chance_;
  std::vector<Findings> found_;
};

}  // namespace stillwood::detail
