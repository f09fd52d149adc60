// Fitting a model to a table.
#pragma once

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/forest/merge.hpp"
#include "stillwood/learn/fit_extras.hpp"
#include "stillwood/options/option_table.hpp"

namespace stillwood {

/// Fits a model. The same options, seed and data give the same bits for any number of threads.
Model fit(const Options& options, const Dataset& data, const FitExtras& extras = {});

/// A random forest or extra-trees that were grown apart and merged, with the noise level, cutoff
/// and calibration of `options`. What those leave open is tuned on `data`, as `fit` would.
Model tune(const Model& forest, const Options& options, const Dataset& data,
           const FitExtras& extras = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(learners)
#include "stillwood/auto/auto_forest.hpp"
#include "stillwood/boost/fit/boosted_trees.hpp"
#include "stillwood/boost/fit/ranker.hpp"
#include "stillwood/boost/fit/survival.hpp"
#include "stillwood/forest/fit/adaboost_m1.hpp"
#include "stillwood/forest/fit/forest.hpp"
#include "stillwood/soft/soft_forest.hpp"
#include "stillwood/tree/fit/decision_tree.hpp"

namespace stillwood {

namespace detail {

inline void check_fit(const Options& options, const Dataset& data, const FitExtras& extras) {
  validate(options);
  check_data_kind(options, false);
  check_description(data);
  require(extras.guide != nullptr || options.guide_mode == GuideMode::features,
          "guide_mode applies only with a guide");
  require(extras.guide == nullptr || learners::tree.has(options),
          "only a decision tree can have a guide");
  const auto only_for = [&](bool given, const char* name, Learners some, const char* learners) {
    require(!given || some.has(options), name, " applies only to ", learners, ", not to ",
            option_text(options.learner));
  };
  only_for(extras.warm_start != nullptr, "warm_start", learners::forests | learners::boosted,
           "random_forest, extra_trees and boosted trees");
  only_for(extras.loss || options.loss == Loss::custom, "a function as loss", learners::booster,
           "boosted_trees");
  only_for(extras.scorer != nullptr, "a function as scoring", learners::boosted, "boosted trees");
  only_for(extras.callback != nullptr, "callback", learners::boosted, "boosted trees");
  only_for(extras.held_out != nullptr, "held_out", learners::of_text,
           "boosted trees and auto_forest");
  only_for(!data.x.score_offsets().empty(), "offset", learners::of_text,
           "boosted trees and auto_forest");
  only_for(extras.cluster != nullptr, "a cluster", learners::booster | learners::blended,
           "boosted_trees and auto_forest");
  const auto only_here = [&](bool given, const char* name) {
    require(!given || extras.cluster == nullptr, name, " cannot apply on a cluster");
  };
  only_here(TimeBudget(options.max_time, 0).is_limited(), "max_time");
  only_here(extras.warm_start != nullptr, "warm_start");
  only_here(extras.loss != nullptr, "a function as loss");
  only_here(!data.x.score_offsets().empty(), "offset");
  only_here(learners::blended.has(options) && extras.cluster && extras.cluster->n_rows() > 0,
            "an auto forest whose rows the workers hold");
}

/// The options, with "custom" for what a function is given for.
inline Options with_functions(Options options, const FitExtras& extras) {
  if (extras.loss) {
    require(options.loss == Loss::squared_error || options.loss == Loss::custom, "loss is '",
            option_text(options.loss), "', and is also given as a function");
    set_option(options, "loss", "custom");
  }
  if (extras.scorer) {
    require(options.scoring == Scoring::loss || options.scoring == Scoring::custom, "scoring is '",
            option_text(options.scoring), "', and is also given as a function");
    options.scoring = Scoring::custom;
  }
  return options;
}

using TableLearner = Model (*)(FitInput&);

/// Null for a learner of series. There is no `default`, so the compiler names one that is
/// forgotten.
constexpr TableLearner table_learner(Learner learner) {
  switch (learner) {
    case Learner::decision_tree:
      return fit_decision_tree;
    case Learner::random_forest:
    case Learner::extra_trees:
      return fit_forest;
    case Learner::adaboost_m1:
      return fit_adaboost_m1;
    case Learner::soft_forest:
      return fit_soft_forest;
    case Learner::boosted_trees:
      return fit_boosted_trees;
    case Learner::auto_forest:
      return fit_auto_forest;
    case Learner::boosted_ranker:
      return fit_boosted_ranker;
    case Learner::boosted_survival:
      return fit_boosted_survival;
    case Learner::segment_and_combine:
    case Learner::pattern_tree:
    case Learner::pattern_forest:
    case Learner::novelty_detector:
      break;
  }
  return nullptr;
}

inline Model fit_with(TableLearner learn, const Options& options, const Dataset& data,
                      const FitExtras& extras) {
  check_fit(options, data, extras);
  require(learn != nullptr, "no learner of tables is named ", option_text(options.learner));
  FitInput input(with_functions(options, extras), data, extras,
                 extras.guide != nullptr ? extras.guide : extras.warm_start);
  return learn(input);
}

inline Model fit_on_workers(const Options& options, const Dataset& data, const FitExtras& extras) {
  require(data.x.score_offsets().empty(), "offset cannot apply on a cluster");
  const SpreadTable table(std::make_shared<ClusterLink>(*extras.cluster), data.x.columns(), false);
  Dataset spread = data;
  spread.x = table;
  return fit_with(fit_boosted_trees, options, spread, extras);
}

}  // namespace detail

STILLWOOD_FUNC Model fit(const Options& options, const Dataset& data, const FitExtras& extras) {
  if (extras.cluster != nullptr && options.learner == Learner::boosted_trees)
    return detail::fit_on_workers(options, data, extras);
  return detail::fit_with(detail::table_learner(options.learner), options, data, extras);
}

STILLWOOD_FUNC Model tune(const Model& forest, const Options& options, const Dataset& data,
                          const FitExtras& extras) {
  detail::check_fit(options, data, extras);
  detail::require(
      detail::learners::forests.has(options) &&
          forest.provenance().learner == detail::option_text(options.learner),
      "tune takes a random_forest or extra_trees model, and options of the same learner");
  detail::require(extras.warm_start == nullptr, "warm_start cannot apply to tune");
  Options whole = options;
  whole.n_estimators = forest.n_trees();
  whole.random_state = forest.provenance().seed;
  detail::FitInput input(whole, data, extras, &forest);
  return detail::tune_forest(forest, input);
}

}  // namespace stillwood
#endif

namespace stillwood {

/// The same as `fit`, for the one learner that `options` must name. With the headers alone, the
/// program then compiles no other.
template <Learner Kind>
Model fit(const Options& options, const Dataset& data, const FitExtras& extras = {}) {
  detail::check_learner(options, Kind);
#ifdef STILLWOOD_COMPILED
  return fit(options, data, extras);
#else
  if constexpr (Kind == Learner::boosted_trees) {
    if (extras.cluster != nullptr) return detail::fit_on_workers(options, data, extras);
  }
  constexpr detail::TableLearner learn = detail::table_learner(Kind);
  return detail::fit_with(learn, options, data, extras);
#endif
}

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
