// One tree, which may follow a guide, and choose its own strength, pruning and softness.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/grow/wording.hpp"
#include "stillwood/learn/merge.hpp"
#include "stillwood/learn/table/table_fit.hpp"
#include "stillwood/learn/table/uncertainty.hpp"
#include "stillwood/tune/pruning_choice.hpp"

namespace stillwood::detail {

inline Guide read_guide(TableFit& fit, const Model& guide) {
  const Options& options = fit.options;
  require(options.feature_choice == FeatureChoice::best,
          "feature_choice cannot apply with a guide, which chooses the features");
  require(options.guide_mode == GuideMode::features || options.threshold == ThresholdRule::best,
          "threshold cannot apply with guide_mode='thresholds'");
  require(!guide.is_oblique(), "the guide has oblique tests");
  check_same_features(fit.schema(), guide.schema(), "the guide");
  return {only_tree(guide, "guide"), options.guide_mode};
}

/// The strengths to try: the one that is given, or from the usual one down to the plain search.
inline std::vector<double> strengths_to_try(const Options& options) {
  const double usual = options.chosen_threshold_strength();
  if (!options.tunes_threshold_strength()) return {usual};
  if (options.threshold == ThresholdRule::averaged) return {usual, 1, 0.5, 0};
  return {usual, 0.15, 0.05, 0};
}

/// A grown tree, and its judge if anything is left to choose.
struct TreeTrial {
  Recipe recipe;
  Member member;
  std::optional<SubtreeJudge> judge;
};

/// Grows a tree at each strength, and keeps the one that does best; the stronger in a tie.
inline TreeTrial grow_best_tree(TableFit& fit, const Guide* guide) {
  const bool judged = fit.options.tunes_pruning() || fit.options.tunes_threshold_strength();
  std::optional<Folds> folds;
  if (judged && fit.validation() == nullptr) folds.emplace(fit.folds(pruning_folds));
  const auto attempt = [&](double strength) {
    Options options = fit.options;
    options.threshold_strength = strength;
    TreeTrial trial{fit.recipe(options), {}, {}};
    trial.recipe.guide = guide;
    {
      const Monitor::Stage stage(fit.monitor, folds ? 1.0 / (pruning_folds + 1) : 1, 1);
      trial.member = grow_forest(trial.recipe, fit.sample(), fit.extras.first_tree, 1, fit.crew);
    }
    if (folds) {
      trial.judge.emplace(trial.recipe, fit.sample(), *folds, fit.crew);
    } else if (judged) {
      trial.judge.emplace(trial.recipe, fit.sample(), trial.member.trees[0], *fit.validation(),
                          fit.extras.validation->x, fit.crew);
    }
    return trial;
  };
  const std::vector<double> strengths = strengths_to_try(fit.options);
  const Monitor::Stage growth(fit.monitor, fit.growing_share());
  std::optional<TreeTrial> best;
  for (std::size_t i = 0; i < strengths.size(); ++i) {
    const Monitor::Stage stage(fit.monitor, 1 / static_cast<double>(strengths.size() - i));
    TreeTrial trial = attempt(strengths[i]);
    if (!best || trial.judge->loss() < best->judge->loss()) best = std::move(trial);
  }
  return std::move(*best);
}

inline Model fit_decision_tree(const Options& options, const Dataset& data,
                               const FitExtras& extras) {
  TableFit fit(options, data, extras);
  std::optional<Guide> guide;
  if (extras.guide != nullptr) guide = read_guide(fit, *extras.guide);
  ModelParts model = fit.begin_model();
  auto [recipe, member, judge] = grow_best_tree(fit, guide ? &*guide : nullptr);
  TextMap& tuned = model.provenance.tuned;
  if (options.tunes_threshold_strength())
    tuned["threshold_strength"] = option_text(recipe.options.threshold_strength);
  if (options.tunes_pruning()) {
    recipe.options.pruning = prune_as_judged(member.trees[0], *judge);
    tuned["pruning"] = option_text(recipe.options.pruning);
  }
  judge.reset();
  model.provenance.wordings = word_tests(*member.trees[0], recipe.features, fit.sample(), data.x);
  model.members = {std::move(member)};
  fit.tune_softness(recipe, model);
  keep_uncertainty(fit, model, recipe);
  return fit.finish(std::move(model));
}

}  // namespace stillwood::detail
