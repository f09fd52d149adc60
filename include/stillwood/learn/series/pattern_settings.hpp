// What a pattern tree takes from its options, and the price that pruning="auto" chooses for it.
#pragma once

#include <cstddef>

#include "stillwood/learn/series/training_series.hpp"
#include "stillwood/split/pattern_search.hpp"
#include "stillwood/tune/pruning_choice.hpp"

namespace stillwood::detail {

inline PiecewiseOptions piecewise_options(const Options& options) {
  return {options.n_segments.value, options.max_segments};
}

inline double choose_pattern_beta(SeriesFit& fit, const Tree& tree, const Recipe& recipe,
                                  const PatternSplitter& splitter) {
  if (!fit.validation) {
    return choose_beta(tree, recipe, fit.training.folds(pruning_folds, fit.seed), fit.crew);
  }
  const PatternData data(fit.validation->signals(), fit.training.n_channels(), fit.monitor);
  Matcher matcher;
  return choose_beta(
      tree, recipe, fit.validation->sample(), [&](std::size_t row, std::size_t feature) {
        const PatternTest& test = splitter.tests()[feature];
        return matcher.distance(test.pattern, data.at(row, test.channel), fit.monitor);
      });
}

}  // namespace stillwood::detail
