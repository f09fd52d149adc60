// How unusual a series is to a pattern forest or a novelty detector, and in what. `case_values` is
// as in predict_series. A detector's prediction, from predict_series, is its limit less the series'
// score: negative for a series that it flags.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/series/predict/predict.hpp"

namespace stillwood {

/// Writes, for each series, the share of held-out training series that are less unusual.
void series_novelty(const Model& model, SeriesList x, const Table& case_values, Span<double> out,
                    const Execution& execution = {});

struct UnusualTest {
  std::size_t feature = 0;  ///< feature_name describes it.
  double value = 0;         ///< NaN if its channel has no values.
  /// What is usual in the training series that are most like this one.
  double low = 0;
  double high = 0;
  double share = 0;  ///< Of the series' novelty. Those of all tests sum to 1, or are all 0.
};

/// The tests that the model watches, from the most unusual on one series to the least.
std::vector<UnusualTest> unusual_tests(const Model& model, const Table& series,
                                       const Table& case_values = {},
                                       const Progress& progress = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(series)

namespace stillwood {

STILLWOOD_FUNC void series_novelty(const Model& model, SeriesList x, const Table& case_values,
                                   Span<double> out, const Execution& execution) {
  using namespace detail;
  const Novelty& novelty = novelty_of(model);
  check_room(out.size(), x.size(), 1);
  for_each_series(
      model, x, case_values, execution,
      [&](SeriesPredictor& predictor, const Signal& signal, std::size_t i, Monitor& monitor) {
        predictor.evaluate(model, signal, monitor);
        out[i] = novelty.share_below(predictor.novelty_score(novelty));
      });
}

STILLWOOD_FUNC std::vector<UnusualTest> unusual_tests(const Model& model, const Table& series,
                                                      const Table& case_values,
                                                      const Progress& progress) {
  using namespace detail;
  const Novelty& novelty = novelty_of(model);
  check_case_values(*model.series(), case_values, 1, "the series");
  Monitor monitor(progress);
  SeriesPredictor predictor;
  predictor.evaluate(model, predictor.load(*model.series(), series, {}, case_values, 0), monitor);
  predictor.novelty_score(novelty);
  const Regime& regime = predictor.scorer().nearest();
  const auto reach = [](float inverse) {
    return inverse == Regime::no_reach ? 0 : inverse > 0 ? 1 / double{inverse} : infinity;
  };
  std::vector<UnusualTest> found;
  double total = 0;
  for (const WatchedTest& test : novelty.tests) {
    const std::size_t i = found.size();
    found.push_back({test.feature, predictor.feature(test.feature),
                     test.unpack(regime.usual[i] - reach(regime.per_below[i])),
                     test.unpack(regime.usual[i] + reach(regime.per_above[i])),
                     predictor.scorer().term(i)});
    total += found.back().share;
  }
  for (UnusualTest& test : found) test.share /= total > 0 ? total : 1;
  std::stable_sort(found.begin(), found.end(),
                   [](const UnusualTest& a, const UnusualTest& b) { return a.share > b.share; });
  return found;
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
