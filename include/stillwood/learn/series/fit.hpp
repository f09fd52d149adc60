// Fitting a model to series.
#pragma once

#include "stillwood/learn/series/pattern_forest.hpp"
#include "stillwood/learn/series/pattern_tree.hpp"
#include "stillwood/learn/series/segment_and_combine.hpp"
#include "stillwood/predict/predict.hpp"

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
inline Model fit_series(const Options& options, const SeriesDataset& data,
                        const SeriesFitExtras& extras = {}) {
  validate(options);
  detail::check_data_kind(options, true);
  detail::SeriesFit fit(options, data, extras.validation, extras.progress);
  const bool pooled = options.learner == Learner::pattern_forest;
  if (!extras.out_of_bag.empty()) {
    detail::require(pooled, "only a pattern forest makes out-of-bag predictions of series");
    detail::check_room(extras.out_of_bag.size(), data.x.size(), fit.training.sample().shape.width);
  }
  Model model = pooled ? fit_pattern_forest(fit, extras.out_of_bag)
                : options.learner == Learner::pattern_tree ? fit_pattern_tree(fit)
                                                           : fit_segment_and_combine(fit);
  fit.monitor.finish();
  return model;
}

}  // namespace stillwood
