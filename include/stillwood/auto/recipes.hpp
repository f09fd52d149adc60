// The boosted recipes of an auto forest, each grown on every trial and stopped by them all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/auto/fold_tables.hpp"
#include "stillwood/cluster/remote_boosters.hpp"
#include "stillwood/validation/blend.hpp"

namespace stillwood::detail {

/// A recipe, as it was tried.
struct TriedRecipe {
  const char* name;
  Candidate candidate;
  std::vector<Member> members;  ///< They share its weight equally.
  /// Grows one more on all the rows, if there is a table for that. It refers to the RecipeGrower.
  std::function<Member()> grow_on_all{};
};

class RecipeGrower {
 public:
  RecipeGrower(TableFit& fit, const BoostingRows& rows, const ValidationPlan& plan,
               const ModelParts& model, BoostingSettings shared, std::uint64_t key)
      : fit_(fit), rows_(rows), plan_(plan), model_(model), shared_(std::move(shared)), key_(key) {}

  /// On a cluster, a recipe that is sure or likely to be asked for starts to grow now.
  void foresee(const auto_defaults::BoostedRecipe& recipe, std::size_t number,
               const std::vector<FoldTable>& tables) {
    if (fit_.extras.cluster == nullptr || groups_.count(number) != 0) return;
    auto& link = fit_.input().cluster_link;
    if (!link) link = std::make_shared<ClusterLink>(*fit_.extras.cluster);
    if (!remote_) remote_.emplace(*link, rows_);
    groups_[number] = remote_->add(plans(recipe, number, tables), stopping(recipe.care));
  }

  /// As a stage that takes `share` of the work that is left. Each recipe needs another `number`.
  TriedRecipe grow(const auto_defaults::BoostedRecipe& recipe, std::size_t number,
                   const std::vector<FoldTable>& tables, double share) {
    const std::size_t n_trials = plan_.trials().size();
    const std::uint64_t key = subkey(key_, number);
    double rate = settings(recipe, tables[0]).learning_rate;
    foresee(recipe, number, tables);
    std::vector<SummedTrees> grown;
    if (remote_) {
      const Monitor::Stage stage(fit_.monitor, share);
      grown = remote_->finish(groups_.at(number), fit_.monitor);
    } else {
      grown = grow_here(plans(recipe, number, tables), stopping(recipe.care), share, rate);
    }
    const std::size_t n_rounds = grown[0].trees.size() / trees_per_round();
    TriedRecipe tried{recipe.name, {}, {}};
    std::vector<Model> models;
    for (std::size_t t = 0; t < n_trials; ++t) {
      fit_.monitor.poll();
      tried.members.emplace_back(with_derived(std::move(grown[t]), tables[t]));
      models.emplace_back(
          ModelParts{model_.schema, {tried.members[t]}, {rows_.objective().link()}, {}, nullptr});
    }
    tried.candidate.predictions.whole = predict_validation_rows(plan_, models, fit_.executor);
    if (tables.size() == n_trials) return tried;
    tried.grow_on_all = [this, recipe, table = tables.back(), n_rounds, key, n_trials, rate] {
      Booster booster(rows_, score_tables(pack(table.columns), table.by_score, fit_.executor),
                      n_features(table), settings(recipe, table), fit_.sample(), {},
                      subkey(key, n_trials), threads_for_tree(rows_, fit_.executor));
      booster.learning_rate() = rate;
      grow_to(n_rounds, booster, fit_.monitor, 0.5);
      return Member(with_derived(booster.member(n_rounds), table));
    };
    return tried;
  }

 private:
  std::size_t trees_per_round() const { return shared_.trees_per_round(rows_.n_scores()); }

  std::size_t n_features(const FoldTable& table) const {
    return fit_.data.x.columns() + table.derived.size();
  }

  std::shared_ptr<const BinnedTable> pack(const BinnedColumns& columns) const {
    return std::make_shared<const BinnedTable>(columns, rows_.size(), fit_.executor);
  }

  /// One for each trial.
  std::vector<BoosterPlan> plans(const auto_defaults::BoostedRecipe& recipe, std::size_t number,
                                 const std::vector<FoldTable>& tables) const {
    std::vector<BoosterPlan> made;
    for (const Trial& trial : plan_.trials()) {
      const FoldTable& table = tables[made.size()];
      made.push_back({table.columns, table.by_score, n_features(table), settings(recipe, table),
                      trial.learning, trial.validation, subkey(subkey(key_, number), made.size())});
    }
    return made;
  }

  /// Where time is short, the rate may rise.
  std::vector<SummedTrees> grow_here(const std::vector<BoosterPlan>& plans,
                                     const StoppingRule& rule, double share, double& rate) {
    const std::size_t n_shards = threads_per_booster(rows_, plans.size(), fit_.executor);
    Boosters boosters;
    std::shared_ptr<const BinnedTable> packed;
    for (const BoosterPlan& plan : plans) {
      if (!packed || plan.columns != plans[0].columns) packed = pack(plan.columns);
      boosters.emplace_back(rows_, score_tables(packed, plan.by_score, fit_.executor),
                            plan.n_features, plan.settings, plan.learning, plan.validation,
                            plan.key, n_shards);
    }
    const RoundRules rules{rule};
    const std::size_t n_rounds =
        RoundLoop(boosters, rules, fit_.executor, fit_.budget).run(share).best;
    rate = boosters[0].learning_rate();
    std::vector<SummedTrees> members;
    for (const Booster& booster : boosters) members.push_back(booster.member(n_rounds));
    return members;
  }

  static SummedTrees with_derived(SummedTrees member, const FoldTable& table) {
    member.derived = table.derived;
    forget_unused(member);
    return member;
  }

  BoostingSettings settings(const auto_defaults::BoostedRecipe& recipe,
                            const FoldTable& source) const {
    const auto n_varied = [](const BinnedColumns& some) {
      return static_cast<double>(
          std::count_if(some.begin(), some.end(), [](auto& one) { return one->n_bins() > 1; }));
    };
    const double n_columns =
        n_varied(source.columns) + (source.by_score.empty() ? 0 : n_varied(source.by_score[0]));
    BoostingSettings made = shared_;
    if (auto& rule = made.search.interactions)
      rule = std::make_shared<const InteractionRule>(rule->with(source.derived));
    made.learning_rate =
        std::min(
            recipe.learning_rate *
                (made.vector_leaves ? auto_defaults::vector_pace * growth(rows_) : pace(rows_)),
            auto_defaults::most_learning_rate) /
        recipe.care;
    made.max_leaves = std::min(count_of(recipe.leaves * growth(rows_)), auto_defaults::most_leaves);
    // No ridge steadies a leaf that is fitted again to its few rows.
    const std::size_t leaf_rows =
        rows_.objective().refits_leaves() ? SIZE_MAX : recipe.min_leaf_rows;
    made.min_leaf_rows =
        leaf_rows_by_score(fit_.sample(), std::min(leaf_rows, usual_leaf_rows(rows_)));
    if (made.vector_leaves) made.min_leaf_rows = {least_of(made.min_leaf_rows)};
    made.lifts_leaf_limit = !rows_.objective().refits_leaves();
    regularise(made, rows_, recipe.ridge, recipe.row_share);
    made.search.max_columns =
        std::max<std::size_t>(count_of(recipe.column_share * n_columns + 0.5), 1);
    made.search.random_thresholds = recipe.random_thresholds;
    if (recipe.random_thresholds)
      made.search.most_single_categories = auto_defaults::few_categories;
    return made;
  }

  /// With a tree for each of several classes, a round does more, and half the patience will do.
  StoppingRule stopping(double care) const {
    using namespace auto_defaults;
    const std::size_t n_trials = plan_.trials().size();
    const std::size_t per_round = trees_per_round();
    const std::size_t trees =
        std::clamp(tree_row_budget / (rows_.n_training() * n_trials), least_trees, most_trees);
    const auto with_care = [&](std::size_t rounds) {
      return count_of(static_cast<double>(rounds) * care);
    };
    StoppingRule rule =
        stopping_rule(rows_, with_care(std::max(trees / per_round, least_rounds)),
                      with_care(boosting_defaults::patience / (per_round > 2 ? 2 : 1)), per_round);
    if (shared_.vector_leaves) rule.tolerance = boosting_defaults::vector_tolerance;
    return rule;
  }

  /// A table of means that no tree tests need not be kept.
  static void forget_unused(SummedTrees& member) {
    std::vector<bool> used(member.trees[0]->shape().n_features);
    for (const auto& tree : member.trees) {
      for (const Test& test : tree->tests()) used[tree->feature_of(test)] = true;
    }
    for (std::size_t d = 0; d < member.derived.size(); ++d) {
      DerivedFeature& feature = member.derived[d];
      if (!used[used.size() - member.derived.size() + d] && !feature.values.empty())
        feature = DerivedFeature{feature.kind, feature.first, feature.second, 0, {0.0}};
    }
  }

  TableFit& fit_;
  const BoostingRows& rows_;
  const ValidationPlan& plan_;
  const ModelParts& model_;
  BoostingSettings shared_;
  std::uint64_t key_;
  std::optional<RemoteBoosters> remote_;
  std::map<std::size_t, std::size_t> groups_;  // There, by the recipe's number.
};

/// Screens pairs by the mean scores of the boosted recipes, and adds those that stand out.
inline bool add_pairs(const TableFit& fit, const BoostingRows& rows, const ValidationPlan& plan,
                      const std::vector<TriedRecipe>& boosted, const FoldTables& source,
                      std::vector<FoldTable>& tables) {
  PlacedRows held_out;
  for (const Trial& trial : plan.trials()) {
    const PlacedRows own = rows.place_validation(trial.validation);
    held_out.places.insert(held_out.places.end(), own.places.begin(), own.places.end());
    held_out.targets.insert(held_out.targets.end(), own.targets.begin(), own.targets.end());
  }
  std::vector<double> scores(held_out.places.size() * rows.n_scores());
  std::vector<double> usage(fit.data.x.columns());
  for (const TriedRecipe& tried : boosted) {
    fit.executor.monitor.poll();
    const std::vector<double> own = scores_of(
        rows.objective(), rows.scale(), tried.candidate.predictions.whole, plan.shape().width);
    for (std::size_t i = 0; i < own.size(); ++i)
      scores[i] += own[i] / static_cast<double>(boosted.size());
    const auto& member = tried.members[0].as<SummedTrees>();
    for (const auto& tree : member.trees) {
      for (const Test& test : tree->tests()) {
        const std::size_t f = tree->feature_of(test);
        ++usage[f < usage.size() ? f : member.derived[f - usage.size()].first];
      }
    }
  }
  return source.add_pairs(PairScreen(rows, held_out, scores, fit.executor), usage, tables);
}

}  // namespace stillwood::detail
