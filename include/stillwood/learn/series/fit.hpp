// Fitting a model to series.
#pragma once

#include "stillwood/learn/series/pattern_forest.hpp"
#include "stillwood/learn/series/pattern_tree.hpp"
#include "stillwood/learn/series/segment_and_combine.hpp"

namespace stillwood {

/// What a fit can use besides its options and data. All of it is optional.
struct SeriesFitExtras {
  /// Judges each "auto" option in place of internal folds. No tree learns from it.
  const SeriesDataset* validation = nullptr;
  Progress progress;
};

/// Fits a model. The same options, seed and data give the same bits for any number of threads.
inline Model fit_series(const Options& options, const SeriesDataset& data,
                        const SeriesFitExtras& extras = {}) {
  validate(options);
  detail::check_data_kind(options, true);
  detail::SeriesFit fit(options, data, extras.validation, extras.progress);
  Model model = options.learner == Learner::pattern_forest ? fit_pattern_forest(fit)
                : options.learner == Learner::pattern_tree ? fit_pattern_tree(fit)
                                                           : fit_segment_and_combine(fit);
  fit.monitor.finish();
  return model;
}

}  // namespace stillwood
