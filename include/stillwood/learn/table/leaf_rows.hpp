// Sorting a regression forest's training rows into its leaves. See model/leaf_rows.hpp.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/predict/predictor.hpp"
#include "stillwood/split/sample.hpp"

namespace stillwood::detail {

/// Loads each block of some rows of a table, and calls `task(predictor, place of its first row)`.
template <class Task>
void for_each_block_of(const Model& model, const Table& x, const std::vector<Row>& rows,
                       const Crew& crew, Task task) {
  const std::size_t size = std::min(block_rows(model), 1 + rows.size() / crew.threads);
  std::vector<Predictor> predictors(crew.threads);
  crew.for_each((rows.size() + size - 1) / size, [&](std::size_t b, std::size_t worker) {
    predictors[worker].block.load_rows(model, x, std::min(size, rows.size() - b * size),
                                       [&](std::size_t i) { return rows[b * size + i].index; });
    task(predictors[worker], b * size);
  });
}

/// The sample's rows by rank.
inline std::vector<Row> rank_rows(const Sample& sample) {
  std::vector<Row> rows = sample.rows;
  std::stable_sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) {
    return sample.responses_of(a)[0] < sample.responses_of(b)[0];
  });
  return rows;
}

/// Turns `tree.ranks` from the leaf of each rank into the ranks of each leaf. Returns false if a
/// leaf has none.
inline bool group_by_leaf(LeafRows::OfTree& tree, std::size_t n_leaves) {
  const std::vector<std::uint32_t> leaves = tree.ranks;
  std::vector<std::uint32_t>& starts = tree.starts;
  starts.assign(n_leaves + 1, 0);
  for (const std::uint32_t leaf : leaves) ++starts[leaf];
  if (std::count(starts.begin(), starts.end(), 0U) > 1) return false;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (auto rank = static_cast<std::uint32_t>(leaves.size()); rank-- > 0;)
    tree.ranks[--starts[leaves[rank]]] = rank;
  return true;
}

/// Every row counts in every tree, whether or not the tree drew it. There are no trees in the
/// result if some leaf has no row, as where trees learned from other data.
inline LeafRows list_leaf_rows(const Model& forest, const Table& x, const Sample& sample,
                               const Crew& crew) {
  const std::vector<Row> rows = rank_rows(sample);
  LeafRows found;
  double heaviest = 0;
  for (const Row& row : rows) heaviest = std::max(heaviest, sample.weight_of(row));
  for (const Row& row : rows) {
    found.targets.push_back(sample.responses_of(row)[0]);
    found.weights.push_back(std::max(sample.weight_of(row) / heaviest, 0x1p-1000));
  }
  if (*std::min_element(found.weights.begin(), found.weights.end()) == 1)
    found.weights = std::vector<double>();
  found.trees.assign(forest.n_trees(), {std::vector<std::uint32_t>(rows.size()), {}, {}});
  for_each_block_of(forest, x, rows, crew, [&](Predictor& predictor, std::size_t first) {
    for (std::size_t t = 0; t < forest.n_trees(); ++t) {
      const NodeRef* const reached = predictor.crisp.leaves(forest.tree(t), predictor.block);
      for (std::size_t i = 0; i < predictor.block.size(); ++i)
        found.trees[t].ranks[first + i] = static_cast<std::uint32_t>(leaf_index(reached[i]));
    }
  });
  std::atomic<bool> whole{true};
  crew.for_each(forest.n_trees(), [&](std::size_t t, std::size_t) {
    if (group_by_leaf(found.trees[t], forest.tree(t).leaves().size())) {
      sum_weights(found.trees[t], found.weights);
    } else {
      whole = false;
    }
  });
  if (!whole) return {};
  return found;
}

}  // namespace stillwood::detail
