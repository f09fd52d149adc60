// The tests that a pattern forest's trees should meet more often than the others. Among thousands,
// a node's few random candidates would seldom include them, so their columns are repeated.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "stillwood/series/pattern_forest/standouts.hpp"
#include "stillwood/series/pattern_forest/test_selection.hpp"

namespace stillwood::detail {

/// Those that the rows outside each fold show, and last those that all rows do. A class mostly
/// shows in single tests. A number is a sum of effects, of which the lesser hide behind the first.
inline std::vector<std::vector<std::size_t>> favourites_by_fold(const PoolPart& part,
                                                                const PoolTable& table,
                                                                std::size_t n_features,
                                                                std::size_t n_candidates,
                                                                const Executor& executor) {
  constexpr std::size_t most_effects = 32;
  constexpr std::size_t n_folds = PoolSchedule::most_folds;
  std::vector<std::vector<std::size_t>> lists(n_folds + 1);
  if (4 * n_candidates >= n_features) return lists;
  if (table.sample().responses != nullptr)
    return TestSelection(table, n_features, part, n_folds, executor)
        .select_significant(most_effects);
  const Standouts standouts(table, n_features, part.folds, executor);
  for (std::size_t fold = 0; fold <= n_folds; ++fold) lists[fold] = standouts.without(fold);
  return lists;
}

/// A view of the sample's table, in which a node's candidates include a few of the favourites.
inline ColumnView view_favouring(const std::vector<std::size_t>& favourites, const Sample& sample,
                                 std::size_t n_candidates, Random& random) {
  const std::size_t met_per_node = sample.responses == nullptr ? 5 : 24;
  const std::size_t n_columns = sample.shape.n_features;
  const std::size_t room = PoolTable::room_for_copies(n_columns);
  const std::size_t wanted = met_per_node * n_columns / n_candidates;
  // Where that many have no room, the other columns are thinned instead.
  ColumnView view{wanted <= room || room < 4 * n_candidates};
  const std::size_t n_copies = view.has_originals
                                   ? std::min(wanted - std::min(wanted, favourites.size()), room)
                                   : room * wanted / (wanted + n_columns);
  for (std::size_t i = 0; i < n_copies; ++i)
    view.copies.push_back(favourites[i * favourites.size() / n_copies]);
  if (view.has_originals) return view;
  std::vector<std::size_t> others(n_columns);
  std::iota(others.begin(), others.end(), std::size_t{0});
  random.shuffle_front(others, room - n_copies);
  others.resize(room - n_copies);
  view.copies.insert(view.copies.end(), others.begin(), others.end());
  return view;
}

}  // namespace stillwood::detail
