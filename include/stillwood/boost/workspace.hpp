// What boosted trees are grown by, and with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "stillwood/boost/bin_cut.hpp"
#include "stillwood/boost/cell_tally.hpp"
#include "stillwood/boost/shared_scan.hpp"
#include "stillwood/core/monitor.hpp"
#include "stillwood/core/thread_pool.hpp"

namespace stillwood::detail {

/// What the trees of each score learn from: one table for all, or one for each.
using ScoreTables = std::vector<std::shared_ptr<const BinnedTable>>;

/// `own` has, for each score, the further columns that its trees have; or it is empty.
inline ScoreTables score_tables(const std::shared_ptr<const BinnedTable>& shared,
                                const std::vector<BinnedColumns>& own, const Executor& executor) {
  ScoreTables by_score;
  for (const BinnedColumns& more : own)
    by_score.push_back(
        std::make_shared<const BinnedTable>(*shared, more, shared->n_rows(), executor));
  return by_score.empty() ? ScoreTables{shared} : by_score;
}

struct BoostingSettings {
  double learning_rate = 0.1;
  std::optional<std::size_t> max_leaves;
  std::size_t max_depth = SIZE_MAX;
  std::vector<std::size_t> min_leaf_rows{20};  ///< One for all scores, or one for each.
  /// Whether that limit is lifted while trees explain nearly all, and so have no noise to average.
  bool lifts_leaf_limit = false;
  double ridge = 0;
  double min_leaf_hessian = 1e-3;  ///< A leaf with less has nothing left to learn.
  double row_share = 1;            ///< The chance of each row to be drawn for a tree.
  double copies_per_row = 1;  ///< Itself included. Copies agree by chance as much as one row does.
  /// Whether a round grows one tree, with a step for each class in its leaves.
  bool vector_leaves = false;
  BinSearchOptions search{};
  std::size_t kept_bins = 1 << 23;  ///< Of histograms, at 16 bytes each. It changes no result.

  std::size_t trees_per_round(std::size_t n_scores) const { return vector_leaves ? 1 : n_scores; }
};

/// The threads and the memory that one tree at a time is grown with.
struct BoostingWorkspace {
  BoostingWorkspace(std::size_t threads, Monitor& watcher)
      : thread_pool(threads), scan(thread_pool), monitor(watcher), tallies(threads) {}

  ThreadPool thread_pool;
  SharedScan scan;
  Monitor& monitor;
  std::vector<CellTally> tallies;  ///< One per thread.
  std::vector<Histogram> histograms;
};

}  // namespace stillwood::detail
