// A fitted model: immutable, cheap to copy, and safe to share between threads.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/error.hpp"
#include "stillwood/core/limits.hpp"
#include "stillwood/core/linkage.hpp"
#include "stillwood/model/member.hpp"
#include "stillwood/model/nodes.hpp"
#include "stillwood/model/output_rule.hpp"
#include "stillwood/model/provenance.hpp"
#include "stillwood/model/ready_member.hpp"
#include "stillwood/model/schema.hpp"
#include "stillwood/model/series_parts.hpp"
#include "stillwood/model/survival_curves.hpp"
#include "stillwood/model/tree.hpp"
#include "stillwood/model/uncertainty.hpp"

namespace stillwood {

struct ModelParts {
  std::shared_ptr<const Schema> schema;
  std::vector<Member> members;
  OutputRule output;
  Provenance provenance;
  std::shared_ptr<const SeriesParts> series;  ///< Null in a model of tables.
  /// Null if it was not asked for. Whatever changes the predictions must drop it.
  std::shared_ptr<const Uncertainty> uncertainty{};
  std::vector<HazardPeriod> survival{};  ///< None unless the prediction is a risk.
};

class Model {
 public:
  /// Checks that the parts fit together.
  explicit Model(ModelParts parts);

  const ModelParts& parts() const { return state_->parts; }
  const Schema& schema() const { return *parts().schema; }
  const std::vector<detail::ReadyMember>& members() const { return state_->members; }
  const OutputRule& output() const { return parts().output; }
  const Provenance& provenance() const { return parts().provenance; }
  /// How a model of series makes its features; null in a model of tables.
  const SeriesParts* series() const { return parts().series.get(); }
  /// Only for a model of series.
  const detail::ReadyPool& pool() const { return *state_->pool; }
  Task task() const { return schema().task; }
  /// The numbers in a row that it takes: one for each column, and some more for each of text.
  std::size_t n_features() const { return schema().n_inputs(); }
  /// Those of its table. Explanations and importances have a value for each.
  std::size_t n_columns() const { return schema().n_columns(); }
  /// The values in one prediction: a probability per class, or the outputs.
  std::size_t width() const { return schema().shape().width; }
  /// The labels that it gives a row: 0 in regression, and 1 unless it has Schema::output_classes.
  std::size_t n_labels() const {
    return task() == Task::classification ? 1 : schema().output_classes.size();
  }
  std::size_t n_nodes() const { return state_->n_nodes; }
  bool is_oblique() const { return state_->oblique; }
  const std::vector<std::size_t>& categorical_features() const { return state_->categorical; }
  const std::vector<std::size_t>& ordered_features() const { return state_->ordered; }

  /// Whether it is one mean or vote of trees, with no link: a tree or a forest.
  bool is_average() const { return is_average(parts()); }
  /// Whether it has no members, and only tells how unusual a series is.
  bool is_detector() const { return parts().members.empty(); }
  /// The one member of an average.
  const detail::ReadyTrees& forest() const { return *state_->tree_members[0]; }
  /// The members that are trees, for what concerns only those.
  const std::vector<const detail::ReadyTrees*>& tree_members() const {
    return state_->tree_members;
  }
  /// That of its last averaged member; crisp if it has none.
  const Softness& softness() const { return state_->softness; }
  /// Whether any member is.
  bool is_soft() const { return state_->soft; }

  /// Trees are numbered through all members.
  std::size_t n_trees() const { return state_->n_trees; }
  const Tree& tree(std::size_t t) const {
    const auto [owner, index] = locate(t);
    return owner.tree(index);
  }
  /// The factor on a tree's values in the blend. In an average, these sum to 1.
  double tree_share(std::size_t t) const {
    const auto [owner, index] = locate(t);
    return owner.weight() * owner.tree_weight(index) / owner.total_tree_weight();
  }

  /// One tree as a model of its own, with the same noise but no output rule. A tree of a sum is a
  /// regression tree, and takes any derived features as further columns.
  Model tree_model(std::size_t t) const;

  /// The same trees, predicted at another noise level (one, or one per feature). The result is
  /// the plain expectation: a calibration fitted for another level is dropped.
  Model with_noise_level(const std::vector<double>& levels) const {
    detail::require(is_average(), "noise_level applies to trees and forests, not to ",
                    provenance().learner);
    detail::require(levels.size() == 1 || levels.size() == n_columns(), "noise_level has ",
                    levels.size(), " values; give one, or one for each of ", n_columns(),
                    " features");
    for (const double level : levels) {
      detail::require(level >= 0 && std::isfinite(level),
                      "noise_level must be finite and at least 0; got ", level);
    }
    ModelParts next = parts();
    next.members[0].as<AveragedTrees>().softness.levels =
        levels.size() == 1 ? levels : detail::by_feature(levels, schema().extracted);
    next.output.calibration = {};
    next.uncertainty = nullptr;
    next.provenance.tuned.erase("noise_level");
    next.provenance.options["noise_level"] =
        levels.size() == 1 ? detail::concat(levels[0]) : detail::list_text(levels);
    if (next.provenance.options.count("calibrate") != 0)
      next.provenance.options["calibrate"] = "auto";
    return Model(std::move(next));
  }

 private:
  struct State {
    ModelParts parts;
    std::vector<detail::ReadyMember> members;
    std::optional<detail::ReadyPool> pool;
    std::vector<const detail::ReadyTrees*> tree_members;
    std::vector<std::size_t> first_trees;  // By member that is trees.
    Softness softness;
    std::vector<std::size_t> categorical;
    std::vector<std::size_t> ordered;
    std::size_t n_trees = 0;
    std::size_t n_nodes = 0;
    bool oblique = false;
    bool soft = false;
  };

  /// A tree's member, and its index there.
  std::pair<const detail::ReadyTrees&, std::size_t> locate(std::size_t t) const {
    const std::vector<std::size_t>& firsts = state_->first_trees;
    const auto m = static_cast<std::size_t>(std::upper_bound(firsts.begin(), firsts.end(), t) -
                                            firsts.begin() - 1);
    return {*tree_members()[m], t - firsts[m]};
  }

  static bool is_average(const ModelParts& parts) {
    if (parts.members.size() != 1) return false;
    const Member& first = parts.members[0];
    return std::holds_alternative<AveragedTrees>(first.kind) && first.weight == 1 &&
           !first.outcome && parts.output.link == Link::identity;
  }

  static void validate_display_thresholds(const ModelParts& parts) {
    const std::vector<DisplayThreshold>& display_thresholds = parts.provenance.display_thresholds;
    if (display_thresholds.empty()) return;
    const char* const mismatch = "the display thresholds do not match the tests";
    detail::require_valid(is_average(parts), mismatch);
    const Trees& trees = parts.members[0].as<AveragedTrees>().trees;
    detail::require_valid(
        trees.size() == 1 && trees[0]->n_terms() == 0 &&
            display_thresholds.size() == trees[0]->tests().size() &&
            std::all_of(display_thresholds.begin(), display_thresholds.end(),
                        [](const DisplayThreshold& one) { return std::isfinite(one.threshold); }),
        mismatch);
  }

  static void validate_series_members(const ModelParts& parts) {
    using detail::require_valid;
    const SeriesKind kind = parts.series->kind;
    const bool classes = parts.schema->task == Task::classification;
    require_valid(classes || kind == SeriesKind::pool,
                  "only a pattern forest is a regression model of series");
    require_valid(classes || parts.output.link == Link::identity,
                  "a regression on series has no link");
    if (kind == SeriesKind::pool) {
      for (const Member& member : parts.members) {
        member.visit([](const AveragedTrees&) {},
                     [](const SummedTrees&) {
                       require_valid(false, "a pattern forest's trees must be averaged");
                     },
                     [](const LinearTerms&) {});
      }
    }
    if (kind != SeriesKind::patterns) return;
    require_valid(is_average(parts), "a model of patterns must be an average of trees");
    const auto& only = parts.members[0].as<AveragedTrees>();
    require_valid(
        only.trees.size() == 1 && only.trees[0]->all_numeric() && !only.softness.is_soft(),
        "a pattern tree must be one crisp tree");
  }

  static void validate(const ModelParts& parts) {
    using detail::require_valid;
    require_valid(parts.schema != nullptr, "it has no schema");
    const Schema& schema = *parts.schema;
    detail::validate(schema);
    if (parts.series) detail::validate(*parts.series, schema);
    const bool can_detect = parts.series && parts.series->novelty && !parts.uncertainty &&
                            schema.task == Task::regression && schema.n_outputs == 1;
    require_valid(!parts.members.empty() || can_detect, "bad number of trees");
    for (const Member& member : parts.members) detail::validate(member, schema);
    detail::validate(parts.output, schema);
    validate_display_thresholds(parts);
    if (parts.uncertainty)
      detail::validate(*parts.uncertainty, schema,
                       is_average(parts) ? &parts.members[0].as<AveragedTrees>() : nullptr);
    for (const HazardPeriod& period : parts.survival) detail::validate(period);
    require_valid(parts.survival.empty() || schema.shape() == schema.shape_of(0),
                  "only a model of one output has survival curves");
    const bool classes = schema.task == Task::classification;
    require_valid(
        is_average(parts) || !schema.shape().has_classes() || parts.output.link == Link::log,
        "a blend of classes must have the log link");
    require_valid(
        !parts.output.clips() || (!is_average(parts) && parts.output.link == Link::identity &&
                                  (schema.n_outputs == 1 || parts.series)),
        "only a sum or a blend of one output is clipped");
    require_valid(!is_average(parts) || classes || parts.output.calibration.is_neutral(),
                  "a regression forest cannot be calibrated");
    require_valid(schema.output_classes.empty() || (!parts.series && !parts.uncertainty),
                  "a model of several labels has neither series nor uncertainty");
    for (const Member& member : parts.members) {
      require_valid(
          member.outcome ? !parts.series : schema.output_classes.empty() || is_average(parts),
          "a member does not match the model's outputs");
    }
    if (parts.series) validate_series_members(parts);
  }

  std::shared_ptr<const State> state_;
};

}  // namespace stillwood

#if STILLWOOD_DEFINES(predict)

namespace stillwood {

STILLWOOD_FUNC Model::Model(ModelParts parts) {
  validate(parts);
  auto state = std::make_shared<State>();
  state->parts = std::move(parts);
  const Schema& schema = *state->parts.schema;
  state->members.reserve(state->parts.members.size());  // So that they stay where they are.
  for (const Member& member : state->parts.members) {
    if (const auto* mean = std::get_if<AveragedTrees>(&member.kind))
      state->softness = mean->softness;
    state->members.emplace_back(member, schema)
        .visit([&](const detail::ReadyTrees& trees) { state->tree_members.push_back(&trees); },
               [](const detail::ReadyLinear&) {});
  }
  for (const detail::ReadyTrees* const member : state->tree_members) {
    state->first_trees.push_back(state->n_trees);
    state->n_trees += member->n_trees();
    state->soft |= member->is_soft();
    for (const auto& tree : member->trees()) {
      state->n_nodes += tree->n_nodes();
      state->oblique |= tree->n_terms() > 0;
    }
  }
  for (std::size_t f = 0; f < schema.features.size(); ++f) {
    if (schema.features[f].categorical) state->categorical.push_back(f);
    if (schema.features[f].is_ordered()) state->ordered.push_back(f);
  }
  if (state->parts.series) state->pool.emplace(state->parts.series->pool);
  state_ = std::move(state);
}

STILLWOOD_FUNC Model Model::tree_model(std::size_t t) const {
  detail::require(t < n_trees(), "tree ", t, " is out of range: the model has ", n_trees());
  ModelParts one{parts().schema, {}, {}, {}, parts().series};
  // Counts `t` down through the members, and tells whether the tree is among these.
  const auto take = [&](const Trees& trees, const Softness& softness) {
    if (t < trees.size()) one.members = {AveragedTrees{{trees[t]}, {}, false, softness}};
    t -= std::min(t, trees.size());
    return !one.members.empty();
  };
  for (const Member& member : parts().members) {
    member.visit(
        [&](const AveragedTrees& mean) {
          if (take(mean.trees, mean.softness) && member.outcome)
            one.schema = std::make_shared<const Schema>(
                detail::schema_of_outcome(schema(), *member.outcome));
        },
        [&](const SummedTrees& sum) {
          if (take(sum.trees, {}))
            one.schema = std::make_shared<const Schema>(detail::schema_of_trees(sum, schema()));
        },
        [](const LinearTerms&) {});
    if (!one.members.empty()) break;
  }
  one.provenance.learner = "decision_tree";
  one.provenance.impurity = provenance().impurity;
  one.provenance.display_thresholds = provenance().display_thresholds;
  return Model(std::move(one));
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
