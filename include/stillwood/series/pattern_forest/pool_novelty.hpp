// The account of usual series that a part of a pool's table gives.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/series/novelty/learn_novelty.hpp"
#include "stillwood/series/pattern_forest/pool_schedule.hpp"
#include "stillwood/series/pattern_forest/pool_table.hpp"

namespace stillwood::detail {

inline std::vector<std::size_t> all_features(const TestPool& pool) {
  std::vector<std::size_t> features(pool.size());
  std::iota(features.begin(), features.end(), std::size_t{0});
  return features;
}

/// Of some features in ascending order: every summary test, as a new tone or a click may show in
/// just one, and a sample of the distances and quantiles, which are much alike. A quantile of a few
/// values or of the plain spectrum is left out, as it jumps when a series of about this `length`
/// loses a sample.
inline std::vector<std::size_t> tests_to_watch(const TestPool& pool,
                                               const std::vector<std::size_t>& features,
                                               std::size_t length) {
  constexpr std::size_t most_others = 256;
  constexpr std::size_t least_values = 8;
  std::vector<std::size_t> others;
  std::vector<std::size_t> summaries;
  std::vector<std::size_t> last_resort;
  for (const std::size_t feature : features) {
    if (const IntervalTest* const test = pool.interval_test(feature)) {
      const bool is_steady =
          test->view != View::spectrum && IndexRange(test->stretch, length).size >= least_values;
      (!test->is_quantile() ? summaries : is_steady ? others : last_resort).push_back(feature);
    } else if (feature < pool.motif_tests.size()) {
      const bool is_distance = pool.motif_tests[feature].statistic == MotifStatistic::distance;
      (is_distance ? others : last_resort).push_back(feature);
    }
  }
  if (others.empty() && summaries.empty()) others = last_resort;
  std::vector<std::size_t> watched(std::min(others.size(), most_others));
  for (std::size_t i = 0; i < watched.size(); ++i)
    watched[i] = others[i * others.size() / watched.size()];
  watched.insert(watched.end(), summaries.begin(), summaries.end());
  return watched;
}

/// Whether the test is 0 on a flat channel, and hardly otherwise.
inline bool tells_flatness(const IntervalTest& test) {
  const bool is_whole = test.stretch.begin == 0 && test.stretch.end == 1;
  return is_tapered(test.view) ||
         (is_whole && (test.statistic == IntervalStatistic::deviation || is_ratio(test.statistic)));
}

/// A motif lies at no distance from the series that it was cut from, as it will from no new one.
/// That would make those series seem unusual, so their distances become gaps.
inline void hide_sources(const WatchedTest& distance, std::vector<float>& values) {
  const double least = 1e-4 * distance.unpack(moments_of(values).first);
  const auto is_source = [&](float value) { return distance.unpack(value) < least; };
  const auto count =
      static_cast<std::size_t>(std::count_if(values.begin(), values.end(), is_source));
  if (4 * count <= values.size())
    std::replace_if(values.begin(), values.end(), is_source,
                    std::numeric_limits<float>::quiet_NaN());
}

/// More would add little.
inline constexpr std::size_t blocks_for_novelty = 8;

inline std::optional<Novelty> novelty_of_part(const TestPool& pool,
                                              const std::vector<std::size_t>& watched,
                                              const PoolPacking& packing, const PoolTable& table,
                                              const PoolPart& part, const SeriesFit& fit) {
  NoveltySettings settings;
  if (fit.options.learner == Learner::novelty_detector)
    settings.contamination = fit.options.contamination;
  if (fit.options.max_tests) settings = {8, 200};  // For a small device.
  const std::size_t n_rows = part.rows_in(blocks_for_novelty);
  WatchedValues values{watched.size(), std::vector<float>(n_rows * watched.size())};
  std::vector<WatchedTest> tests;
  std::vector<float> column;
  for (const std::size_t feature : watched) {
    fit.executor.monitor.poll_after(n_rows);
    column.assign(table.column(feature), table.column(feature) + n_rows);
    WatchedTest test = packing.watched(feature);
    test.has_gaps =
        std::any_of(column.begin(), column.end(), [](float v) { return std::isnan(v); });
    const IntervalTest* const interval = pool.interval_test(feature);
    test.never_zero = interval != nullptr && tells_flatness(*interval) &&
                      std::count(column.begin(), column.end(), test.pack(0)) == 0;
    if (feature < pool.motif_tests.size() &&
        pool.motif_tests[feature].statistic == MotifStatistic::distance)
      hide_sources(test, column);
    for (std::size_t row = 0; row < n_rows; ++row)
      values.values[row * values.width + tests.size()] = column[row];
    tests.push_back(test);
  }
  return learn_novelty(std::move(tests), values, {part.folds.data(), n_rows}, settings,
                       subkey(fit.seed, Stream::regimes), fit.executor);
}

}  // namespace stillwood::detail
