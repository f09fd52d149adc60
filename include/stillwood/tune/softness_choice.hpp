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

#include "stillwood/grow/ensemble.hpp"
#include "stillwood/predict/predictor.hpp"
#include "stillwood/tune/folds.hpp"
#include "stillwood/tune/losses.hpp"

namespace stillwood::detail {

/// A model, and rows of a table that it has not seen.
struct Trial {
  ModelParts model;
  Table x;
  Sample held_out;
  /// If the model is a small sample of a forest's trees: its size over the forest's.
  double share_of_forest = 1;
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
    trial.model.members[0].trees = std::move(grown.trees);
    if (grown.weights.empty())
      trial.share_of_forest =
          static_cast<double>(n_trees) / static_cast<double>(recipe.options.n_estimators);
    trial.model.members[0].tree_weights = std::move(grown.weights);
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
  SoftnessJudge(const std::vector<Trial>& trials, const Crew& crew)
      : trials_(trials), crew_(crew), shape_(trials[0].held_out.shape) {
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

  /// A forest's loss is its limit plus a term in 1 / trees, which noise shrinks too. A small pilot
  /// would therefore ask for too much noise, so its loss is extrapolated to the whole forest from
  /// those of its two halves.
  Verdict judge(const std::vector<double>& levels) {
    const double gap = 1 - trials_[0].share_of_forest;
    if (gap == 0) return verdict(levels, predict(levels, 0, 1));
    const std::vector<double> halves[] = {predict(levels, 0, 2), predict(levels, 1, 2)};
    std::vector<double> whole = halves[0];
    for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = (halves[0][i] + halves[1][i]) / 2;
    Verdict found = verdict(levels, whole);
    const double of_halves =
        (loss(halves[0], found.exponent) + loss(halves[1], found.exponent)) / 2;
    found.loss -= gap * std::clamp(of_halves - loss(whole, found.exponent), 0.0, found.loss);
    return found;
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
      // More noise makes prediction slower, so it must earn its place.
      failures = verdict.loss < 0.997 * best.loss ? 0 : failures + 1;
      if (failures == 0) best = verdict;
    }
    return best;
  }

 private:
  static constexpr std::size_t batch_rows = 512;

  struct Batch {
    std::size_t trial;
    std::size_t first_row;
    std::size_t first_case;
  };

  /// What every `step`th tree, from `first` on, predicts for all cases.
  std::vector<double> predict(const std::vector<double>& levels, std::size_t first,
                              std::size_t step) {
    std::vector<Model> models;
    for (const Trial& trial : trials_) {
      ModelParts parts = trial.model;
      parts.members[0].softness.levels = levels;
      parts.output.calibration = {};
      parts.members[0].trees.clear();
      for (std::size_t t = first; t < trial.model.members[0].trees.size(); t += step)
        parts.members[0].trees.push_back(trial.model.members[0].trees[t]);
      models.emplace_back(std::move(parts));
    }
    std::vector<double> predictions(cases_.size() * shape_.width);
    predictors_.resize(crew_.threads);
    crew_.for_each(batches_.size(), [&](std::size_t b, std::size_t worker) {
      const Batch& batch = batches_[b];
      const Trial& trial = trials_[batch.trial];
      const Row* const rows = trial.held_out.rows.data() + batch.first_row;
      const std::size_t size = std::min(batch_rows, trial.held_out.rows.size() - batch.first_row);
      Predictor& predictor = predictors_[worker];
      predictor.block.load_rows(models[batch.trial], trial.x, size,
                                [&](std::size_t i) { return rows[i].index; });
      predictor.predict_block(models[batch.trial], &predictions[batch.first_case * shape_.width],
                              crew_.monitor);
    });
    return predictions;
  }

  double loss(const std::vector<double>& predictions, double exponent) const {
    if (shape_.task == Task::regression) return squared_error(predictions, cases_);
    return BrierScore(predictions, cases_)(exponent);
  }

  Verdict verdict(const std::vector<double>& levels, const std::vector<double>& predictions) const {
    if (shape_.task == Task::regression) return {levels, squared_error(predictions, cases_), 1};
    const BrierScore::Fit fit = BrierScore(predictions, cases_).best();
    return {levels, fit.loss, fit.exponent};
  }

  const std::vector<Trial>& trials_;
  Crew crew_;
  Shape shape_;
  std::vector<KnownCase> cases_;
  std::vector<Batch> batches_;

  std::vector<Predictor> predictors_;
};

inline bool wants_calibration(const Options& options) {
  return options.task == Task::classification &&
         options.calibrate.value.value_or(options.noise_level.is_auto());
}

/// Gives a model the level and the exponent that its options leave to be tuned.
inline void adopt(const Verdict& verdict, const Options& options, ModelParts& model) {
  if (!verdict.levels.empty()) model.members[0].softness.levels = verdict.levels;
  if (wants_calibration(options)) model.output.calibration.slope = verdict.exponent;
  if (options.noise_level.is_auto())
    model.provenance.tuned["noise_level"] = concat(model.members[0].softness.levels[0]);
}

}  // namespace stillwood::detail
