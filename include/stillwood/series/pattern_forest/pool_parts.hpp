// A pattern forest's pool: as it is drawn for a fit, and as the model keeps it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/model/renumbering.hpp"
#include "stillwood/series/pattern_forest/pool_drawer.hpp"
#include "stillwood/series/training/training_series.hpp"

namespace stillwood::detail {

/// A test for each number, and for each of a column's categories that several cases have.
inline std::vector<CaseTest> list_case_tests(const TrainingSeries& training) {
  const std::vector<Feature>& features = training.case_schema().features;
  std::vector<CaseTest> tests;
  for (std::size_t column = 0; column < features.size(); ++column) {
    if (!features[column].categorical) {
      tests.push_back({column});
      continue;
    }
    std::map<std::size_t, std::size_t> counts;
    for (const Row& row : training.sample().rows) {
      const double code = training.signal(row).case_values()[column];
      if (code >= 0 && code < real(limits::categories)) ++counts[static_cast<std::size_t>(code)];
    }
    std::vector<std::pair<std::size_t, std::size_t>> common(counts.begin(), counts.end());
    std::stable_sort(common.begin(), common.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    for (const auto& [code, count] : common) {
      if (count > 1) tests.push_back({column, code});
    }
  }
  return tests;
}

inline TestPool draw_pool(const SeriesFit& fit, const std::vector<double>& magnitudes) {
  std::vector<const Signal*> signals;
  for (const Row& row : fit.training.sample().rows) signals.push_back(&fit.training.signal(row));
  TestPool pool = PoolDrawer(std::move(signals), magnitudes, subkey(fit.seed, Stream::structure))
                      .draw(fit.options.n_patterns, fit.options.n_intervals, fit.executor);
  pool.case_tests = list_case_tests(fit.training);
  return pool;
}

/// For a model of trees alone, which then computes only what they test.
inline void drop_unused_tests(TestPool& pool, std::size_t n_channels, AveragedTrees& forest,
                              std::optional<Novelty>& novelty, Schema& schema, Monitor& monitor) {
  const FeatureRenumbering renumbering(forest.trees);
  const std::vector<std::size_t>& kept = renumbering.kept();
  pool = pool.subset(kept, n_channels);
  for (std::size_t i = 0; novelty && i < novelty->tests.size(); ++i) {
    std::size_t& feature = novelty->tests[i].feature;
    feature = static_cast<std::size_t>(std::lower_bound(kept.begin(), kept.end(), feature) -
                                       kept.begin());
  }
  // A model has at least one feature, even if its trees are single leaves.
  if (pool.size() == 0) pool.interval_tests.emplace_back();
  schema.features.resize(pool.size());
  for (auto& tree : forest.trees) {
    monitor.poll();
    tree = renumbering.apply(*tree, schema.shape());
  }
}

inline SeriesParts pool_parts(const TrainingSeries& training, TestPool pool,
                              std::optional<Novelty> novelty) {
  SeriesParts series = training.begin_parts(SeriesKind::pool);
  series.pool = std::move(pool);
  series.novelty = std::move(novelty);
  // Only a forest that has met series of several lengths knows what to do with a short one.
  for (const Motif& motif : series.pool.motifs) {
    if (training.equal_lengths())
      series.min_length = std::max(series.min_length, motif.frame.span());
  }
  return series;
}

}  // namespace stillwood::detail
