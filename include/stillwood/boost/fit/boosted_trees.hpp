// Gradient-boosted trees. Without a validation set, boosters on internal folds find the number of
// rounds, and the model then learns from every row.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/boost/fit/held_out.hpp"
#include "stillwood/boost/fit/output_checks.hpp"
#include "stillwood/boost/fit/preparation.hpp"
#include "stillwood/boost/fit/tree_settings.hpp"
#include "stillwood/boost/fit/warm_start.hpp"
#include "stillwood/learn/table_uncertainty.hpp"
#include "stillwood/validation/blend.hpp"

namespace stillwood::detail {

/// What a learner asks of the folds.
struct FoldNeeds {
  std::size_t rows = boosting_defaults::stopping_rows;
  bool predictions = false;  ///< Whether it reads `held_out`, whatever the rounds are.
  ScoringFunction scorer{};  ///< For a `scoring` that only it knows.
};

class BoostedTreesFit {
 public:
  BoostedTreesFit(TableFit& fit, const BoostingRows& rows, FoldNeeds needs = {})
      : model(fit.begin_model()),
        plan(needs.predictions || holds_rows_out(fit)
                 ? boosting_folds(fit, affordable_validation_rows(fit, needs.rows,
                                                                  boosting_defaults::usual_rounds))
                 : ValidationPlan()),
        fit_(fit),
        rows_(rows),
        needs_(std::move(needs)),
        setup_(fit, rows, plan) {
    const Options& options = fit.options;
    require(options.n_estimators <= round_limit(), "n_estimators must be at most ", round_limit(),
            " for so many classes");
    model.output.link = rows.objective().link();
    if (fit.extras.warm_start != nullptr) kept_ = kept_rounds(fit, rows, model);
    {
      const TimeBudget::Share share(fit.budget, options.uncertainty ? 0.45 : 0.9);
      plan.trials().empty() ? grow_unjudged() : grow_by_trials();
    }
    const double to_total = shift_to_total(fit, rows, model);
    shift_ += to_total;
    shift(model.members[0].as<SummedTrees>());
    keep_to_range(fit, rows, model);
    for (double& value : held_out) value = model.output.clip(value * exp(to_total));
    if (!held_out.empty()) deliver_held_out(fit, plan, held_out);
    keep_uncertainty(fit, model, {n_rounds_, [&](const Trial& trial, std::size_t index) {
                                    return regrow(trial, index);
                                  }});
    fit.tuned["n_estimators"] = concat(n_rounds_);
    fit.tuned["learning_rate"] = concat(setup_.settings.learning_rate);
    if (options.task == Task::classification && !fit.input().outcome)
      fit.tuned["multi_strategy"] =
          option_text(setup_.settings.vector_leaves ? MultiStrategy::multi_output_tree
                                                    : MultiStrategy::one_output_per_tree);
    fit.tuned["min_samples_leaf"] = concat(setup_.leaf_rows);
  }

  ModelParts model;
  const ValidationPlan plan;
  /// For the plan's rows. None if nobody asked, or if kept trees may have learned from them.
  std::vector<double> held_out;

 private:
  /// None if boosting is not to stop early.
  static std::optional<std::size_t> patience(const TableFit& fit) {
    const Options& options = fit.options;
    if (!options.n_iter_no_change.is_auto()) return *options.n_iter_no_change.value;
    const bool stops = options.n_estimators.is_auto() || fit.validation() != nullptr ||
                       options.scoring != Scoring::loss;
    if (!stops) return std::nullopt;
    return options.learner == Learner::boosted_ranker ? boosting_defaults::ranking_patience
                                                      : boosting_defaults::patience;
  }

  static bool holds_rows_out(const TableFit& fit) {
    require(patience(fit) || !fit.options.n_estimators.is_auto(),
            "n_iter_no_change=none never stops, and so needs a number as n_estimators");
    return patience(fit) || fit.validation() != nullptr || !fit.data.splits.empty() ||
           fit.options.scoring != Scoring::loss;
  }

  std::size_t trees_per_round() const { return setup_.settings.trees_per_round(rows_.n_scores()); }
  std::size_t round_limit() const { return limits::trees / trees_per_round(); }
  std::size_t n_kept() const { return kept_ ? kept_->trees.size() / trees_per_round() : 0; }

  void add_booster(Boosters& to, const Sample& learning, const Sample& validation,
                   std::size_t index, std::size_t n_shards, bool goes_on) const {
    to.emplace_back(rows_, ScoreTables{setup_.table}, fit_.data.x.columns(), setup_.settings,
                    learning, validation, tree_key(fit_.seed, index), n_shards,
                    goes_on && kept_ ? &*kept_ : nullptr, setup_.elsewhere.get());
  }

  /// One that no rows judge.
  Boosters lone_booster(const Sample& learning, std::size_t index, bool goes_on) const {
    Boosters one;
    add_booster(one, learning, {}, index, threads_for_tree(rows_, fit_.executor), goes_on);
    return one;
  }

  GrownRounds run(Boosters& boosters, RoundRules rules, double share) {
    rules.callback = fit_.extras.callback;
    rules.may_hurry = fit_.options.learning_rate.is_auto();
    GrownRounds grown = RoundLoop(boosters, rules, fit_.executor, fit_.budget).run(share);
    setup_.settings.learning_rate = boosters[0].learning_rate();
    return grown;
  }

  void adopt(const Booster& booster, std::size_t n_rounds) {
    model.members = {booster.member(n_rounds_ = n_rounds)};
    model.provenance.checkpoints = {booster.checkpoint()};
  }

  void grow_unjudged() {
    Boosters one = lone_booster(fit_.sample(), 0, true);
    const std::size_t n_rounds = fit_.options.n_estimators.value.value_or(n_kept() + 1);
    adopt(one[0], run(one, {{n_rounds, n_rounds}, false}, fit_.growing_share()).best);
  }

  void grow_by_trials() {
    using namespace boosting_defaults;
    const bool validated = fit_.validation() != nullptr;
    // Kept trees have learned from every fold of their own data, so there the folds start afresh.
    const bool goes_on = kept_ && (validated || !fit_.repeats_data());
    const std::size_t n_shards = threads_per_booster(rows_, plan.trials().size(), fit_.executor);
    Boosters boosters;
    for (const Trial& trial : plan.trials())
      add_booster(boosters, trial.learning, trial.validation, boosters.size(), n_shards, goes_on);
    // The tests of one fold suit all the rows only if it lacks no group and no period.
    if (setup_.settings.vector_leaves && !validated && !kept_ && fit_.data.splits.empty() &&
        fit_.scheme().groups.empty())
      boosters[0].keep_outlines();
    const std::size_t n_before = boosters[0].n_rounds();
    const std::size_t cap = fit_.options.n_estimators.value.value_or(round_limit());
    RoundRules rules{
        stopping_rule(rows_, fit_.options.n_estimators.value.value_or(n_before + most_rounds),
                      patience(fit_).value_or(cap), trees_per_round()),
        patience(fit_).has_value()};
    if (setup_.settings.vector_leaves && fit_.options.learning_rate.is_auto())
      rules.stopping.tolerance = vector_tolerance;
    if (fit_.options.scoring != Scoring::loss)
      rules.score = RoundScorer(plan, fit_.options.scoring,
                                needs_.scorer ? needs_.scorer : fit_.extras.scorer);
    const GrownRounds grown = run(boosters, std::move(rules), validated ? 1 : 0.6);
    keep_curve(n_before, grown.scores);
    if (validated || !goes_on) predict_held_out(boosters, grown.best);
    adopt(boosters[0], grown.best);
    if (validated) return;
    const std::size_t n_rounds =
        std::clamp(grown.best + (grown.best - n_before) / rounds_per_extra_round, n_kept(),
                   std::max(grown.halted ? boosters[0].n_rounds() : cap, n_kept()));
    const std::vector<TreeOutline> outlines = boosters[0].take_outlines();
    boosters.clear();
    // If there is no time for this, the first fold's booster stays.
    const bool finished = fit_.budget.attempt(fit_.monitor, [&] {
      Boosters one = lone_booster(fit_.sample(), 0, true);
      if (outlines.empty()) {
        grow_to(n_rounds, one[0], fit_.monitor, fit_.growing_share());
      } else {
        refit_leaves(model.members[0].as<SummedTrees>().trees, outlines, one[0], fit_.monitor,
                     fit_.growing_share());
      }
      adopt(one[0], one[0].n_rounds());
    });
    if (!finished && kept_ && !goes_on) adopt(lone_booster(fit_.sample(), 0, true)[0], n_kept());
  }

  /// The rounds before have the scores that the earlier model gave them, if it gave any.
  void keep_curve(std::size_t n_before, const std::vector<double>& scores) {
    std::vector<double> curve;
    if (n_before > 0) curve = curve_of(*fit_.extras.warm_start);
    curve.resize(n_before, not_a_number);
    curve.insert(curve.end(), scores.begin(), scores.end());
    fit_.tuned["validation_score"] = curve_text(curve);
  }

  /// Also finds what the objective would add to the scores.
  void predict_held_out(const Boosters& boosters, std::size_t n_rounds) {
    if (!rows_.objective().quantile() && !needs_.predictions && fit_.extras.held_out == nullptr)
      return;
    std::vector<Model> models;
    models.reserve(boosters.size());
    for (const Booster& booster : boosters)
      models.emplace_back(
          ModelParts{model.schema, {booster.member(n_rounds)}, {model.output.link}, {}, nullptr});
    held_out = predict_validation_rows(plan, models, fit_.executor);
    if (!rows_.objective().quantile()) return;
    shift_ = shift_by_errors(rows_.objective(), plan, held_out);
    for (double& value : held_out) value += shift_;
  }

  void shift(SummedTrees& member) const {
    member.base[0] = std::clamp(member.base[0] + shift_, -limits::target, limits::target);
  }

  /// It keeps no earlier tree, as that may have learned from the trial's validation rows.
  Member regrow(const Trial& trial, std::size_t index) {
    const TimeBudget::Share share(fit_.budget, 0.3);
    Boosters one = lone_booster(trial.learning, index, false);
    const RoundRules rules{{n_rounds_, n_rounds_}, false};
    SummedTrees member =
        one[0].member(RoundLoop(one, rules, fit_.executor, fit_.budget).run(0.3).best);
    shift(member);
    return member;
  }

  TableFit& fit_;
  const BoostingRows& rows_;
  FoldNeeds needs_;
  BoostedTreesSetup setup_;
  std::optional<KeptRounds> kept_;
  std::size_t n_rounds_ = 0;
  double shift_ = 0;
};

inline Model fit_boosted_trees(FitInput& input) {
  return fit_by_boosting(input, [](FitInput& one) {
    TableFit fit(one);
    const BoostingRows rows = boosting_rows(fit);
    return fit.finish(std::move(BoostedTreesFit(fit, rows).model));
  });
}

}  // namespace stillwood::detail
