// The second member of a pattern forest: a ridge regression on all its features, standardised and
// bounded. It gathers evidence that is spread over many tests, which trees pick up one at a time.
//
// One block of series is solved exactly. Each further block fits what the model so far leaves of
// its targets, and the model takes a shrinking step that way: a stochastic proximal point method.
// A copy of the model for each fold takes the same steps without that fold, and predicts it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "stillwood/model/member.hpp"
#include "stillwood/series/pattern_forest/pool_schedule.hpp"
#include "stillwood/series/pattern_forest/pool_table.hpp"
#include "stillwood/series/pattern_forest/ridge_block.hpp"
#include "stillwood/series/pattern_forest/ridge_targets.hpp"

namespace stillwood::detail {

class PoolRidge {
 public:
  PoolRidge(const Sample& sample, const PoolSchedule& schedule, const TestPool& pool,
            const PoolPacking& packing)
      : targets_(sample),
        packing_(packing),
        // Classes turn on which side of its mean a feature lies, and responses on how far.
        bound_(sample.responses == nullptr ? 2 : 4),
        n_sets_(schedule.n_blocks() == 1 ? 1 : 1 + std::max<std::size_t>(schedule.n_folds(), 1)),
        weights_(pool.size() + 1, n_sets_ * width()),
        covariances_(pool.size() + 1, width()) {
    for (std::size_t f = 0; f < pool.size(); ++f) {
      // The tests on an interval are much alike, so each counts for less. Those on narrow bands are
      // mostly noise, and the trees find the few that are not.
      const IntervalTest* const test = pool.interval_test(f);
      emphases_.push_back(test == nullptr          ? std::sqrt(real(packing.copies(f)))
                          : is_tapered(test->view) ? 0.25
                                                   : 0.6);
    }
  }

  /// Whether there is anything to learn.
  bool is_useful() const { return targets_.vary(); }
  std::size_t width() const { return targets_.width(); }

  /// Learns from a part. Returns its rows' held-out scores.
  std::vector<double> learn(const PoolPart& part, const PoolTable& table,
                            const Executor& executor) {
    if (means_.empty()) measure(table, executor);
    std::vector<double> plan(part.rows.size() * width());
    for (std::size_t b = 0; b + 1 < part.block_starts.size(); ++b) {
      const std::size_t first = part.block_starts[b];
      const std::size_t size = part.block_starts[b + 1] - first;
      learn_block(standardise(table, first, size, executor), {&part.rows[first], size},
                  {&part.folds[first], size}, &plan[first * width()], executor);
    }
    return plan;
  }

  /// The scores of each row of a table.
  std::vector<double> predict(const PoolTable& table, const Executor& executor) const {
    const std::size_t size = table.sample().rows.size();
    const Dense<double> fitted = evaluate(standardise(table, 0, size, executor), executor);
    std::vector<double> scores;
    scores.reserve(size * width());
    for (std::size_t i = 0; i < size * width(); ++i)
      scores.push_back(targets_.score(i % width(), fitted[i / width()][i % width()]));
    return scores;
  }

  /// The member. It reads the centres and scales that this gives the `features`.
  LinearTerms finish(std::vector<Feature>& features) const {
    LinearTerms terms{{}, bound_, targets_.units(), {}, {}};
    for (std::size_t f = 0; f < features.size(); ++f) {
      features[f] = packing_.unpack(f, means_[f], deviations_[f]);
      double gain = 0;
      for (std::size_t s = 0; s < width(); ++s) {
        terms.weights.push_back(static_cast<float>(weights_[f][s] * emphases_[f]));
        gain += weights_[f][s] * covariances_[f][s];
      }
      terms.gains.push_back(static_cast<float>(std::max(gain, 0.0)));
    }
    for (std::size_t s = 0; s < width(); ++s)
      terms.base.push_back(targets_.score(s, weights_[features.size()][s]));
    return terms;
  }

 private:
  static Dense<float> rounded(const Dense<double>& matrix, double factor) {
    Dense<float> floats(matrix.rows(), matrix.columns());
    for (std::size_t i = 0; i < matrix.rows(); ++i) {
      for (std::size_t j = 0; j < matrix.columns(); ++j)
        floats[i][j] = static_cast<float>(factor * matrix[i][j]);
    }
    return floats;
  }

  /// Finds the features' means and deviations, and scales their emphases so that a row has a length
  /// near 1.
  void measure(const PoolTable& table, const Executor& executor) {
    means_.resize(emphases_.size());
    deviations_.resize(emphases_.size());
    for_each_panel(emphases_.size(), executor, [&](std::size_t first, std::size_t end) {
      for (std::size_t f = first; f < end; ++f)
        std::tie(means_[f], deviations_[f]) =
            moments_of({table.column(f), table.sample().rows.size()});
    });
    double squares = 0;
    for (std::size_t f = 0; f < emphases_.size(); ++f) {
      if (deviations_[f] == 0) emphases_[f] = 0;
      squares += square(emphases_[f]);
    }
    for (double& emphasis : emphases_) emphasis /= std::sqrt(std::max(squares, 0.1));
  }

  /// Some rows of a table, with a row for each feature. A gap is at the mean. A last row of ones
  /// carries the intercept.
  Dense<float> standardise(const PoolTable& table, std::size_t first_row, std::size_t size,
                           const Executor& executor) const {
    Dense<float> z(emphases_.size() + 1, size);
    for_each_panel(emphases_.size(), executor, [&](std::size_t first, std::size_t end) {
      for (std::size_t f = first; f < end; ++f) {
        if (emphases_[f] == 0) continue;
        const auto mean = static_cast<float>(means_[f]);
        const auto factor = static_cast<float>(emphases_[f] / deviations_[f]);
        const auto most = static_cast<float>(emphases_[f] * bound_);
        const float* const from = table.column(f) + first_row;
        float* const to = z[f];
        for (std::size_t i = 0; i < size; ++i) {
          const float value = (from[i] - mean) * factor;
          to[i] = std::min(std::max(std::isnan(value) ? 0 : value, -most), most);
        }
      }
    });
    std::fill_n(z[emphases_.size()], size, 1.0F);
    return z;
  }

  /// What each set of weights gives each row.
  Dense<double> evaluate(const Dense<float>& z, const Executor& executor) const {
    Dense<double> fitted(z.columns(), weights_.columns());
    if (n_blocks_ == 0) return fitted;
    const Dense<float> weights = rounded(weights_, 1);
    multiply_by(executor, {z[0], 1, z.stride(), weights[0], weights.stride(), fitted[0],
                           fitted.stride(), z.columns(), fitted.columns(), z.rows()});
    return fitted;
  }

  static void add_rows(const Dense<float>& z, const Dense<float>& amounts, Dense<double>& sums,
                       const Executor& executor) {
    multiply_by(executor, {z[0], z.stride(), 1, amounts[0], amounts.stride(), sums[0],
                           sums.stride(), z.rows(), sums.columns(), z.columns()});
  }

  void learn_block(const Dense<float>& z, Span<const Row> rows, Span<const std::size_t> folds,
                   double* plan, const Executor& executor) {
    const std::size_t size = rows.size();
    const Dense<double> before = evaluate(z, executor);
    RidgeBlock block{{size, size}, {size, weights_.columns()}, width(), {}, folds};
    multiply_by(executor,
                {z[0], 1, z.stride(), z[0], z.stride(), block.gram[0], block.gram.stride(), size,
                 size, z.rows()},
                true);
    Dense<float> weighted(size, width());
    for (std::size_t i = 0; i < size; ++i) {
      block.weights.push_back(targets_.weight(rows[i]));
      for (std::size_t s = 0; s < weights_.columns(); ++s)
        block.targets[i][s] = targets_.target(rows[i], s % width()) - before[i][s];
      for (std::size_t s = 0; s < width(); ++s)
        weighted[i][s] = static_cast<float>(block.weights[i] * targets_.target(rows[i], s));
    }
    RidgeSolution solution;
    if (n_blocks_ == 0) {
      std::tie(penalty_, solution) = choose_ridge(block, executor.monitor);
    } else {
      solution = solve_ridge(block, penalty_, executor.monitor);
    }
    // Long steps at first lose little against the exact solution, and short ones average noise out.
    const double step = 4 / (4 + real(n_blocks_++));
    add_rows(z, rounded(solution.coefficients, step), weights_, executor);
    add_rows(z, weighted, covariances_, executor);
    for (std::size_t i = 0; i < size * width(); ++i) {
      const std::size_t row = i / width();
      const std::size_t s = block.set_of(folds[row]) * width() + i % width();
      const double change = block.targets[row][s] - solution.residuals[row][s];
      plan[i] = targets_.score(i % width(), before[row][s] + step * change);
    }
  }

  RidgeTargets targets_;
  const PoolPacking& packing_;
  double bound_;
  std::size_t n_sets_;
  Dense<double> weights_;  // By feature: the model's, and then those of each fold's copy.
  Dense<double> covariances_;
  std::vector<double> emphases_;
  std::vector<double> means_;
  std::vector<double> deviations_;
  double penalty_ = 0;
  std::size_t n_blocks_ = 0;
};

}  // namespace stillwood::detail
