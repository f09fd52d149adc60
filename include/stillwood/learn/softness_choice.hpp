// `noise_level="auto"` and `calibrate`: the level and the exponent that predict held-out rows best.
//
// Soft probabilities are too timid, and one exponent mends that. So a level is judged by the Brier
// score that its best exponent gives, which is also steadier than the error rate. In regression it
// is judged by the squared error.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "stillwood/learn/ensemble.hpp"
#include "stillwood/learn/folds.hpp"
#include "stillwood/predict/predictor.hpp"

namespace stillwood::detail {

/// A model, and rows of a table that it has not seen.
struct Trial {
  ModelParts model;
  Table x;
  Sample held_out;
};

/// Keeps at most `most` rows, drawn at random.
inline void thin(Sample& sample, std::size_t most, std::uint64_t key) {
  if (sample.rows.size() <= most) return;
  Random(key).shuffle_front(sample.rows, most);
  sample.rows.resize(most);
}

/// Small models, each grown without one fold, for as many folds as it takes to hold out
/// `wanted_rows`. So their cost is a share of the fit that falls as the rows grow.
inline std::vector<Trial> grow_pilots(const Recipe& recipe, const ModelParts& like, const Table& x,
                                      const Folds& folds, std::size_t n_trees,
                                      std::size_t wanted_rows, const Crew& crew) {
  std::vector<Trial> trials;
  for (std::size_t fold = 0; fold < folds.size() && wanted_rows > 0; ++fold) {
    Recipe pilot = recipe;
    pilot.seed = derive(derive(recipe.seed, Stream::pilots), fold);
    const Sample rest = folds.without(fold);
    if (auto& size = pilot.options.max_samples;
        size && !size->is_fraction && !pilot.options.replace) {
      size->value = std::min(size->value, static_cast<double>(rest.rows.size()));
    }
    crew.monitor.expect(n_trees);
    Ensemble grown = grow_ensemble(pilot, rest, 0, n_trees, crew);
    Trial& trial = trials.emplace_back(Trial{like, x, folds.held_out(fold)});
    trial.model.trees = std::move(grown.trees);
    trial.model.tree_weights = std::move(grown.weights);
    thin(trial.held_out, wanted_rows, pilot.seed);
    wanted_rows -= trial.held_out.rows.size();
  }
  return trials;
}

/// How well some noise levels did, with the best exponent.
struct Verdict {
  std::vector<double> levels;
  double loss = infinity;
  double exponent = 1;
};

class SoftnessJudge {
 public:
  SoftnessJudge(const std::vector<Trial>& trials, const Crew& crew) : trials_(trials), crew_(crew) {
    for (std::size_t t = 0; t < trials.size(); ++t) {
      const Sample& sample = trials[t].held_out;
      for (std::size_t i = 0; i < sample.rows.size(); ++i) {
        if (i % batch_rows == 0) batches_.push_back({t, i, cases_.size()});
        const Row& row = sample.rows[i];
        cases_.push_back({sample.weight_of(row), row.label,
                          sample.responses == nullptr ? nullptr : sample.responses_of(row)});
      }
    }
  }

  Verdict judge(const std::vector<double>& levels) {
    std::vector<Model> models;
    for (const Trial& trial : trials_) {
      ModelParts parts = trial.model;
      parts.softness.levels = levels;
      parts.softness.exponent = 1;
      models.emplace_back(std::move(parts));
    }
    width_ = models[0].width();
    predictions_.resize(cases_.size() * width_);
    predictors_.resize(crew_.threads);
    crew_.for_each(batches_.size(), [&](std::size_t b, std::size_t worker) {
      const Batch& batch = batches_[b];
      const Trial& trial = trials_[batch.trial];
      const Row* const rows = trial.held_out.rows.data() + batch.first_row;
      const std::size_t size = std::min(batch_rows, trial.held_out.rows.size() - batch.first_row);
      Predictor& predictor = predictors_[worker];
      predictor.block.load_rows(models[batch.trial], trial.x, size,
                                [&](std::size_t i) { return rows[i].index; });
      predictor.predict_block(models[batch.trial], &predictions_[batch.first_case * width_],
                              crew_.monitor);
    });
    if (models[0].task() == Task::regression) return {levels, squared_error(), 1};
    const Fit fit = best_exponent();
    return {levels, fit.loss, fit.exponent};
  }

  /// The verdict on the level that the options give, or else on the best of a grid. The grid is
  /// climbed until two steps in a row bring nothing.
  Verdict judge(const Options& options) {
    if (options.noise_level.value) return judge(options.noise_level.value->values);
    constexpr double grid[] = {0, 0.03, 0.07, 0.13, 0.2, 0.3, 0.42, 0.56, 0.75, 1, 1.4, 2};
    Verdict best = judge(std::vector<double>{grid[0]});
    int failures = 0;
    for (std::size_t i = 1; i < std::size(grid) && (failures < 2 || grid[i] < 0.15); ++i) {
      const Verdict verdict = judge(std::vector<double>{grid[i]});
      failures = verdict.loss < best.loss ? 0 : failures + 1;
      if (failures == 0) best = verdict;
    }
    return best;
  }

 private:
  static constexpr std::size_t batch_rows = 256;

  struct Case {
    double weight;
    std::size_t label;
    const double* responses;
  };
  struct Fit {
    double loss;
    double exponent;
  };
  struct Batch {
    std::size_t trial;
    std::size_t first_row;
    std::size_t first_case;
  };

  double squared_error() const {
    double magnitude = 0;
    for (const Case& known : cases_) {
      for (std::size_t s = 0; s < width_; ++s)
        magnitude = std::max(magnitude, std::abs(known.responses[s]));
    }
    const PowerOfTwo unit = PowerOfTwo::normalising(magnitude);
    double sum = 0;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      for (std::size_t s = 0; s < width_; ++s) {
        sum +=
            cases_[i].weight * square(unit(predictions_[i * width_ + s] - cases_[i].responses[s]));
      }
    }
    return sum;
  }

  /// The Brier score of the calibrated probabilities. `predictions_` holds their logarithms.
  double brier(double exponent) const {
    double total = 0;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      double sum = 0;
      double squares = 0;
      double right = 0;
      for (std::size_t k = 0; k < width_; ++k) {
        const double power = exponent * predictions_[i * width_ + k];
        if (power < -20) continue;
        const double p = power == 0 ? 1 : exp(power);
        sum += p;
        squares += p * p;
        if (k == cases_[i].label) right = p;
      }
      total += cases_[i].weight * (1 - 2 * right / sum + squares / (sum * sum));
    }
    return total;
  }

  /// A golden-section search over the exponent's logarithm.
  Fit best_exponent() {
    double weight = 0;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      double* const p = &predictions_[i * width_];
      const double top = *std::max_element(p, p + width_);
      for (std::size_t k = 0; k < width_; ++k) p[k] = p[k] > 0 ? log(p[k] / top) : -infinity;
      weight += cases_[i].weight;
    }
    // A pull toward 1 worth a fraction of one row: rows that are all predicted right would
    // otherwise ask for certainty.
    const double pull = 0.1 * weight / static_cast<double>(cases_.size());
    const auto at = [&](double x) { return Fit{brier(exp(x)) + pull * x * x, exp(x)}; };
    constexpr double ratio = 0.381966;
    double low = -1;
    double high = 3.5;
    double x = low + ratio * (high - low);
    Fit best = at(x);
    for (int step = 0; step < 8; ++step) {
      const double other = low + high - x;
      const Fit tried = at(other);
      const double loser = tried.loss < best.loss ? std::exchange(x, other) : other;
      (loser < x ? low : high) = loser;
      if (tried.loss < best.loss) best = tried;
    }
    return best;
  }

  const std::vector<Trial>& trials_;
  Crew crew_;
  std::size_t width_ = 0;
  std::vector<Case> cases_;
  std::vector<Batch> batches_;
  std::vector<double> predictions_;
  std::vector<Predictor> predictors_;
};

inline bool wants_calibration(const Options& options) {
  return options.task == Task::classification &&
         options.calibrate.value.value_or(options.noise_level.is_auto());
}

/// Gives a model the level and the exponent that its options leave to be tuned.
inline void adopt(const Verdict& verdict, const Options& options, ModelParts& model) {
  if (!verdict.levels.empty()) model.softness.levels = verdict.levels;
  if (wants_calibration(options)) model.softness.exponent = verdict.exponent;
  if (options.noise_level.is_auto())
    model.provenance.tuned["noise_level"] = concat(model.softness.levels[0]);
}

}  // namespace stillwood::detail
