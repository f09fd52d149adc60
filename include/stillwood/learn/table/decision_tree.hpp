// One tree, which may follow a guide, and choose its own pruning and softness.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "stillwood/learn/merge.hpp"
#include "stillwood/learn/table/table_fit.hpp"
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

inline Model fit_decision_tree(const Options& options, const Dataset& data,
                               const FitExtras& extras) {
  TableFit fit(options, data, extras);
  std::optional<Guide> guide;
  if (extras.guide != nullptr) guide = read_guide(fit, *extras.guide);
  fit.monitor.expect(1);
  Recipe recipe = fit.recipe(options);
  recipe.guide = guide ? &*guide : nullptr;
  ModelParts model = fit.begin_model();
  {
    const Monitor::Stage stage(fit.monitor, fit.growing_share(), 1);
    model.members = {grow_forest(recipe, fit.sample(), extras.first_tree, 1, fit.crew)};
  }
  if (options.tunes_pruning()) {
    std::shared_ptr<const Tree>& tree = model.members[0].trees[0];
    const double beta = fit.validation() != nullptr
                            ? choose_beta(*tree, recipe, *fit.validation(), extras.validation->x)
                            : choose_beta(*tree, recipe, fit.folds(pruning_folds), fit.crew);
    tree = std::make_shared<const Tree>(Pruner::by_information(*tree).prune(beta));
    model.provenance.tuned["pruning"] = concat(beta);
    recipe.options.pruning = beta;
  }
  fit.tune_softness(recipe, model);
  return fit.finish(std::move(model));
}

}  // namespace stillwood::detail
