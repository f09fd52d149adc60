// A pattern forest under `max_tests`. Tests that were chosen by a series' own target would flatter
// it. So its held-out predictions come from pilots, each of which chooses tests for itself.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/series/pattern_forest/pool_members.hpp"
#include "stillwood/series/pattern_forest/test_selection.hpp"

namespace stillwood::detail {

/// The deviation of each whole channel, by which novelty tells a dead sensor; none if those would
/// be over an eighth of `most` tests.
inline std::vector<std::size_t> deviations_of_channels(const TestPool& pool, std::size_t most) {
  std::vector<std::size_t> features;
  for (std::size_t f = pool.motif_tests.size(); f < pool.first_case_test(); ++f) {
    const IntervalTest& test = *pool.interval_test(f);
    if (test.statistic == IntervalStatistic::deviation && test.view == View::values &&
        test.stretch.begin == 0 && test.stretch.end == 1)
      features.push_back(f);
  }
  if (8 * features.size() > most) features.clear();
  return features;
}

/// Replaces the pool by its most useful tests. Returns the pilots' predictions, which are left out
/// unless `with_pilots`.
inline HeldOut keep_few_tests(SeriesFit& fit, TestPool& pool, std::size_t most,
                              const std::vector<double>& magnitudes, bool with_pilots) {
  constexpr std::size_t n_pilots = 5;
  const TrainingSeries& training = fit.training;
  const Sample& sample = training.sample();
  const Folds folds = training.any_folds(sample, n_pilots, fit.seed);
  const PoolSchedule schedule(sample, folds, pool.size(), subkey(fit.seed, Stream::rows));
  const std::size_t n_folds = with_pilots ? folds.size() : 0;
  const std::vector<std::vector<std::size_t>> lists = [&] {
    const ReadyPool ready(pool);
    const PoolPacking packing(ready, training, magnitudes, fit.monitor);
    const PoolPart& part = schedule.parts()[0];
    const Span<const Row> rows(part.rows.data(), TestSelection::n_rows(part));
    const Monitor::Stage stage(fit.monitor, 0.6, rows.size());
    const PoolTable table(ready, packing, training, rows, fit.executor);
    return TestSelection(table, pool.size(), part, n_folds, fit.executor)
        .select(most, deviations_of_channels(pool, most));
  }();

  HeldOut held_out{{training.signals().size(), sample.shape.width},
                   {sample, schedule.validation_rows(sample.shape.width)}};
  for (std::size_t fold = 0; fold < n_folds; ++fold) {
    const Sample others = folds.without(fold);
    const Sample own = folds.inside(fold);
    const TestPool few = pool.subset(lists[fold], training.n_channels());
    PoolMembers pilot(fit, others, few, magnitudes, false);
    const Monitor::Stage stage(fit.monitor, 1 / real(n_folds + 1 - fold),
                               pilot.n_steps() + own.rows.size());
    pilot.learn(nullptr);
    pilot.predict(training, own.rows, held_out.predictions);
  }
  pool = pool.subset(lists.back(), training.n_channels());
  return held_out;
}

}  // namespace stillwood::detail
