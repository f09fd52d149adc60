// Fitting a model to series.
#pragma once

#include <optional>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/options/option_table.hpp"
#include "stillwood/predict/predict.hpp"
#include "stillwood/series/training/dataset.hpp"

namespace stillwood {

/// What a fit can use besides its options and data. All of it is optional.
struct SeriesFitExtras {
  /// Judges each "auto" option in place of internal folds. No tree learns from it.
  const SeriesDataset* validation = nullptr;
  Progress progress;
  /// For a pattern forest: receives the model's width() values for each training series, from the
  /// members that did not learn from its fold. They are NaN where there are none, or no weight.
  Span<double> out_of_bag{};
};

/// Fits a model. The same options, seed and data give the same bits for any number of threads.
Model fit_series(const Options& options, const SeriesDataset& data,
                 const SeriesFitExtras& extras = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(series)
#include "stillwood/series/pattern_forest/novelty_detector.hpp"
#include "stillwood/series/pattern_forest/pattern_forest.hpp"
#include "stillwood/series/pattern_tree/pattern_tree.hpp"
#include "stillwood/series/windows/segment_and_combine.hpp"

namespace stillwood {

namespace detail {

/// Only a pattern forest is given room for out-of-bag predictions.
using SeriesLearner = Model (*)(SeriesFit&, Span<double> out_of_bag);

/// Null for a learner of tables. There is no `default`, so the compiler names one that is
/// forgotten.
constexpr SeriesLearner series_learner(Learner learner) {
  switch (learner) {
    case Learner::pattern_forest:
      return fit_pattern_forest;
    case Learner::novelty_detector:
      return [](SeriesFit& fit, Span<double>) { return fit_novelty_detector(fit); };
    case Learner::pattern_tree:
      return [](SeriesFit& fit, Span<double>) { return fit_pattern_tree(fit); };
    case Learner::segment_and_combine:
      return [](SeriesFit& fit, Span<double>) { return fit_segment_and_combine(fit); };
    case Learner::decision_tree:
    case Learner::random_forest:
    case Learner::extra_trees:
    case Learner::adaboost_m1:
    case Learner::soft_forest:
    case Learner::boosted_trees:
    case Learner::auto_forest:
    case Learner::boosted_ranker:
    case Learner::boosted_survival:
      break;
  }
  return nullptr;
}

inline Model fit_with(SeriesLearner learn, const Options& options, const SeriesDataset& data,
                      const SeriesFitExtras& extras) {
  validate(options);
  check_data_kind(options, true);
  require(learn != nullptr, "no learner of series is named ", option_text(options.learner));
  std::optional<SeriesDataset> unlabelled;
  std::vector<double> zeros;
  if (options.learner == Learner::novelty_detector) {
    require(data.labels.empty() && data.targets.rows() == 0,
            "a novelty detector takes no labels or targets; give it the normal series alone");
    zeros.resize(data.x.size());
    unlabelled.emplace(data).targets = Table(zeros.data(), zeros.size(), 1);
  }
  SeriesFit fit(options, unlabelled ? *unlabelled : data, extras.validation, extras.progress);
  if (!extras.out_of_bag.empty()) {
    require(options.learner == Learner::pattern_forest,
            "only a pattern forest makes out-of-bag predictions of series");
    check_room(extras.out_of_bag.size(), data.x.size(), fit.training.sample().shape.width);
  }
  Model model = learn(fit, extras.out_of_bag);
  fit.monitor.finish();
  return model;
}

}  // namespace detail

STILLWOOD_FUNC Model fit_series(const Options& options, const SeriesDataset& data,
                                const SeriesFitExtras& extras) {
  return detail::fit_with(detail::series_learner(options.learner), options, data, extras);
}

}  // namespace stillwood
#endif

namespace stillwood {

/// The same as `fit_series`, for the one learner that `options` must name. With the headers alone,
/// the program then compiles no other.
template <Learner Kind>
Model fit_series(const Options& options, const SeriesDataset& data,
                 const SeriesFitExtras& extras = {}) {
  detail::check_learner(options, Kind);
#ifdef STILLWOOD_COMPILED
  return fit_series(options, data, extras);
#else
  constexpr detail::SeriesLearner learn = detail::series_learner(Kind);
  return detail::fit_with(learn, options, data, extras);
#endif
}

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
