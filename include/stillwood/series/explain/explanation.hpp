// Why a pattern forest gives one series its prediction: a share for each channel and instant.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/series/explain/frequencies.hpp"
#include "stillwood/series/explain/importances.hpp"
#include "stillwood/series/predict/predict.hpp"

namespace stillwood {

/// For each of the model's width() outputs, the base and all shares add up to the prediction.
struct SeriesExplanation {
  std::size_t length = 0;  ///< Of the series as the model reads it.
  /// By channel, then by instant, then by output.
  std::vector<double> values;
  std::vector<double> case_values;  ///< The shares of those, by column and then by output.
  std::vector<double> base;         ///< The prediction when no test has been made.
  std::vector<double> output;       ///< The prediction.
  /// The parts of `values` that come from tests on spectra, once more by frequency.
  FrequencyShares spectrum{};
  FrequencyShares envelope{};
};

/// `case_values` is the series' row of them, if the model takes any.
SeriesExplanation explain_series(const Model& model, const Table& series,
                                 const Table& case_values = {}, const Progress& progress = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(series)
#include "stillwood/series/explain/attribution.hpp"
#include "stillwood/series/explain/footprints.hpp"

namespace stillwood {

namespace detail {

/// Spreads the shares of a feature that no one stretch moves evenly over what it reads.
inline void spread_evenly(const SeriesParts& parts, std::size_t feature, const Attribution& found,
                          SeriesExplanation& explanation) {
  const std::size_t length = explanation.length;
  const std::size_t width = found.width();
  const auto index = [&](double share) { return static_cast<std::size_t>(share * real(length)); };
  for_each_place(parts, feature, {}, [&](std::size_t channel, Stretch stretch, double part) {
    const std::size_t begin = std::min(index(stretch.begin), length - 1);
    const std::size_t size = std::max(index(stretch.end), begin + 1) - begin;
    double* const values = &explanation.values[(channel * length + begin) * width];
    for (std::size_t i = 0; i < size * width; ++i)
      values[i] += part / real(size) * found.shares[feature * width + i % width];
  });
}

}  // namespace detail

STILLWOOD_FUNC SeriesExplanation explain_series(const Model& model, const Table& series,
                                                const Table& case_values,
                                                const Progress& progress) {
  using namespace detail;
  const SeriesParts& parts = series_parts(model, SeriesKind::pool, "explain_series");
  require(!model.is_detector(), "a novelty detector has no shares to explain; use unusual_tests");
  check_case_values(parts, case_values, 1, "the series");
  const TestPool& pool = parts.pool;
  Monitor monitor(progress);
  SeriesPredictor predictor;
  const Signal& signal = predictor.load(parts, series, {}, case_values, 0);
  std::vector<double> row(pool.size());
  predictor.evaluator.evaluate(model.pool(), signal, row.data(), monitor);
  const Attribution found = attribute_prediction(model, row, monitor);

  const std::size_t width = model.width();
  const std::size_t length = signal.length();
  SeriesExplanation explanation{length, std::vector<double>(parts.n_channels * length * width),
                                std::vector<double>(parts.n_case_values() * width), found.base,
                                std::vector<double>(width)};
  predictor.predict(model, signal, explanation.output.data(), monitor);
  const Footprints footprints(model.pool(), signal, row, monitor);
  footprints.spread(found.shares, width, explanation.values);
  for (std::size_t f = 0; f < pool.first_case_test(); ++f, monitor.poll_after(length)) {
    if (!footprints.has(f)) spread_evenly(parts, f, found, explanation);
  }
  for (std::size_t i = 0; i < pool.case_tests.size() * width; ++i) {
    explanation.case_values[pool.case_tests[i / width].column * width + i % width] +=
        found.shares[pool.first_case_test() * width + i];
  }
  explanation.spectrum = frequency_shares(pool, signal, found.shares, width, false);
  explanation.envelope = frequency_shares(pool, signal, found.shares, width, true);
  return explanation;
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
