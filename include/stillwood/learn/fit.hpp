// Fitting a model to a table.
#pragma once

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/learn/merge.hpp"
#include "stillwood/learn/table/adaboost_m1.hpp"
#include "stillwood/learn/table/auto_forest.hpp"
#include "stillwood/learn/table/boosted_trees.hpp"
#include "stillwood/learn/table/decision_tree.hpp"
#include "stillwood/learn/table/forest.hpp"
#include "stillwood/learn/table/soft_forest.hpp"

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
  require(extras.warm_start == nullptr || learners::forests.has(options),
          "warm_start applies only to random_forest and extra_trees");
}

}  // namespace detail

/// Fits a model. The same options, seed and data give the same bits for any number of threads.
inline Model fit(const Options& given, const Dataset& data, const FitExtras& extras = {}) {
  detail::check_fit(given, data, extras);
  const Options options = detail::with_constraints_placed(given, data);
  switch (options.learner) {
    case Learner::decision_tree:
      return detail::fit_decision_tree(options, data, extras);
    case Learner::adaboost_m1:
      return detail::fit_adaboost_m1(options, data, extras);
    case Learner::soft_forest:
      return detail::fit_soft_forest(options, data, extras);
    case Learner::boosted_trees:
      return detail::fit_boosted_trees(options, data, extras);
    case Learner::auto_forest:
      return detail::fit_auto_forest(options, data, extras);
    default:
      return detail::fit_forest(options, data, extras);
  }
}

/// A random forest or extra-trees that were grown apart and merged, with the noise level, cutoff
/// and calibration of `options`. What those leave open is tuned on `data`, as `fit` would.
inline Model tune(const Model& forest, const Options& options, const Dataset& data,
                  const FitExtras& extras = {}) {
  detail::check_fit(options, data, extras);
  detail::require(
      detail::learners::forests.has(options) &&
          forest.provenance().learner == detail::option_text(options.learner),
      "tune takes a random_forest or extra_trees model, and options of the same learner");
  detail::require(extras.warm_start == nullptr, "warm_start cannot apply to tune");
  return detail::tune_forest(forest, detail::with_constraints_placed(options, data), data, extras);
}

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
