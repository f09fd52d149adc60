// The auto forest: a few boosted recipes and a soft forest, judged on the same held-out rows and
// blended by them. Every fold's booster is kept; the soft forest grows again on all the rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/learn/table/auto_recipes.hpp"
#include "stillwood/learn/table/soft_forest.hpp"
#include "stillwood/learn/table/typical_values.hpp"

namespace stillwood::detail {

/// With fewer rows, folds cannot tell recipes apart, and a forest alone is the sound choice.
inline constexpr std::size_t least_boosted_rows = 40;
/// With more, a forest takes most of the time and adds little to boosting.
inline constexpr std::size_t most_forest_rows = 40000;

/// Neither oblique tests nor the cutoff of soft prediction keep a monotonic constraint.
inline bool may_soften(const Options& options) { return options.soft && !options.is_constrained(); }

/// A soft forest's options, or else those of plain extra-trees.
inline Options forest_options(const Options& options) {
  Options forest(Learner::soft_forest, options.task);
  forest.monotonic_cst = options.monotonic_cst;
  if (!may_soften(options)) {
    forest.noise_level = 0.0;
    forest.oblique = false;
  }
  return forest;
}

/// Gives the model the candidates that have weight, and records what became of each.
inline void adopt_blend(std::vector<Candidate>& candidates, const Blender& blender,
                        const Blender::Blend& blend, ModelParts& model) {
  std::string list;
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    const double loss = blender.loss_of(candidates[c]);
    std::size_t size = 0;
    for (std::size_t m = 0; blend.weights[c] > 0 && m < candidates[c].members.size(); ++m) {
      Member& member = model.members.emplace_back(std::move(candidates[c].members[m]));
      member.weight = blend.weights[c] / static_cast<double>(candidates[c].members.size());
      size += member.trees.size();
    }
    list += concat(c == 0 ? "[" : ", ", R"({"recipe": ")", candidates[c].recipe, R"(", "size": )",
                   size, R"(, "weight": )", blend.weights[c], R"(, "held_out_loss": )", loss, "}");
  }
  model.output.calibration = blend.calibration;
  model.provenance.tuned = {{"members", list + "]"}, {"held_out_loss", concat(blend.loss)}};
}

inline Model fit_auto_forest(const Options& options, const Dataset& data, const FitExtras& extras) {
  TableFit fit(options, data, extras, ClassWeights::on_probabilities);
  const BoostingRows rows = boosting_rows(fit);
  const std::size_t n_rows = rows.n_training();
  // A forest predicts means, and may predict 0.
  const bool forest_suits = options.loss == Loss::squared_error;
  const bool boosts = n_rows >= least_boosted_rows || !forest_suits;
  const bool has_forest =
      !boosts || (forest_suits && may_soften(options) && n_rows <= most_forest_rows);
  if (has_forest) make_scales_robust(data.x, fit.sample(), fit.schema(), fit.monitor);
  ModelParts model = fit.begin_model();
  model.output.link = rows.loss().link();
  HeldOut held_out = boosting_folds(fit, 20000);
  // Rows that cannot be parted are all alike, and may as well judge themselves.
  if (held_out.trials().empty())
    held_out = {fit.sample(), data.x, fit.sample(), SIZE_MAX, fit.seed};
  std::vector<std::uint32_t> places;
  for (const Trial& trial : held_out.trials()) {
    for (const std::uint32_t row : judges_of(rows, trial)) places.push_back(row);
  }
  const Blender blender(held_out, rows, std::move(places));

  std::optional<SoftForestPlan> plan;
  Candidate forest{may_soften(options) ? "soft forest" : "extra-trees", {}, {}, 0, true};
  if (has_forest) {
    const Monitor::Stage stage(fit.monitor, 0.3);
    plan.emplace(fit, forest_options(options), held_out, model);
    forest.predictions = plan->choice->verdict().predictions;
    forest.shortfall = plan->choice->pilots().shortfall();
  }
  std::vector<Candidate> candidates;
  if (boosts)
    candidates = grow_boosted_recipes(fit, rows, held_out, model, blender,
                                      has_forest ? blender.loss_of(forest) : infinity);
  if (has_forest) candidates.push_back(std::move(forest));
  const Blender::Blend blend = blender.blend(candidates);
  if (has_forest && blend.weights.back() > 0) {
    // Its variance counts in the blend by the square of its weight, so less weight needs fewer
    // trees.
    const auto size = count_of(std::clamp(140 * blend.weights.back(), 20.0, 100.0));
    const Monitor::Stage stage(fit.monitor, 1, size);
    candidates.back().members = {grow_forest(plan->recipe, fit.sample(), 0, size, fit.crew)};
    candidates.back().members[0].softness.levels = plan->choice->verdict().levels;
  }
  adopt_blend(candidates, blender, blend, model);
  keep_blend_uncertainty(fit, model, held_out, candidates, blend.weights);
  keep_typical_values(data.x, fit.sample(), model);
  return fit.finish(std::move(model));
}

}  // namespace stillwood::detail
