// The account of usual series that a part of a pool's table gives.
#pragma once

#include <cstddef>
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

/// More would add little.
inline constexpr std::size_t blocks_for_novelty = 8;

inline std::optional<Novelty> novelty_of_part(const std::vector<std::size_t>& watched,
                                              const PoolPacking& packing, const PoolTable& table,
                                              const PoolPart& part, const SeriesFit& fit) {
  NoveltySettings settings;
  if (fit.options.learner == Learner::novelty_detector)
    settings.contamination = fit.options.contamination;
  if (fit.options.max_tests) settings = {8, 200};  // For a small device.
  std::vector<WatchedTest> tests;
  tests.reserve(watched.size());
  for (const std::size_t feature : watched) tests.push_back(packing.watched(feature));
  return learn_novelty(
      std::move(tests), [&](std::size_t feature) { return table.column(feature); },
      {part.folds.data(), part.rows_in(blocks_for_novelty)}, settings,
      subkey(fit.seed, Stream::regimes), fit.executor);
}

}  // namespace stillwood::detail
