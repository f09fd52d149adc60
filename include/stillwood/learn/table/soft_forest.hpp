// The soft forest: extra-trees with oblique tests, robust scales and soft prediction, all tuned.
#pragma once

#include <optional>
#include <utility>

#include "stillwood/learn/table/robust_scales.hpp"
#include "stillwood/learn/table/table_fit.hpp"
#include "stillwood/learn/table/uncertainty.hpp"
#include "stillwood/tune/forest_choice.hpp"

namespace stillwood::detail {

/// A soft forest's recipe with all that its options leave open chosen, and the pilots that chose.
struct SoftForestPlan {
  /// The schema's scales must be robust by now.
  SoftForestPlan(TableFit& fit, const Options& options, const HeldOut& held_out,
                 const ModelParts& model)
      : recipe(fit.recipe(options)) {
    const SplitterFactory plain = recipe.splitters;
    if (options.oblique.value.value_or(true)) {
      const SplitOptions split = split_options(options, fit.data.x.columns());
      if (auto found = fit.table().oblique_splitters(fit.schema(), split, fit.monitor)) {
        recipe.splitters = std::move(found);
        oblique = true;
      }
    }
    if (held_out.trials().empty()) return;
    choice.emplace(held_out, model.schema, recipe, fit.crew);
    if (options.min_samples_leaf.is_auto()) choice->choose_leaf_size();
    // The oblique forest has the other's candidates too, so a near tie goes to it.
    if (oblique && options.oblique.is_auto()) oblique = !choice->prefers(plain);
    choice->settle();
    recipe = choice->recipe();
  }

  Recipe recipe;
  bool oblique = false;
  std::optional<ForestChoice> choice;
};

inline Model fit_soft_forest(const Options& options, const Dataset& data, const FitExtras& extras) {
  TableFit fit(options, data, extras, ClassWeights::on_probabilities);
  make_scales_robust(data.x, fit.sample(), fit.schema(), fit.monitor);
  ModelParts model = fit.begin_model();
  const bool open =
      tunes_softness(options) || options.min_samples_leaf.is_auto() || options.oblique.is_auto();
  const HeldOut held_out = open ? fit.held_out() : HeldOut();
  const SoftForestPlan plan(fit, options, held_out, model);
  TextMap& tuned = model.provenance.tuned;
  if (options.oblique.is_auto()) tuned["oblique"] = option_text(plan.oblique);
  if (options.min_samples_leaf.is_auto())
    tuned["min_samples_leaf"] = option_text(plan.recipe.options.min_samples_leaf.value.value_or(1));
  {
    const Monitor::Stage stage(fit.monitor, options.uncertainty ? 0.4 : 1, options.n_estimators);
    model.members = {
        grow_forest(plan.recipe, fit.sample(), extras.first_tree, options.n_estimators, fit.crew)};
  }
  if (fit.validation() != nullptr) {
    fit.tune_softness(plan.recipe, model);
  } else if (plan.choice) {
    adopt(plan.choice->pilots(), plan.choice->verdict(), options, model);
  }
  keep_uncertainty(fit, model, plan.recipe);
  return fit.finish(std::move(model));
}

}  // namespace stillwood::detail
