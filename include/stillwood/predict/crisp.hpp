// Crisp traversal. One walk is a chain of dependent loads and unpredictable branches, so many
// walks advance together, a level at a time and without branches: many rows down one tree, or one
// row down many trees. Finished walks drop out of the list as it is rewritten.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/sort.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/predict/block.hpp"

namespace stillwood::detail {

/// One step of any kind of test, for a row of a Block.
inline NodeRef step(const Tree& tree, const Test& test, const double* row) {
  const bool right =
      test.kind == TestKind::oblique
          ? combine(tree.terms_of(test), row + tree.shape().n_features) > test.threshold
          : tree.sends_right(test, row[tree.feature_of(test)]);
  return test.child[right ? 1 : 0];
}

/// The plain walk, which the tests hold the others to.
inline std::size_t leaf_of(const Tree& tree, const double* row) {
  NodeRef node = tree.root();
  while (!is_leaf(node)) node = step(tree, tree.tests()[test_index(node)], row);
  return leaf_index(node);
}

class CrispWalker {
 public:
  /// The leaf that each row of the block reaches. Valid until the next call.
  const NodeRef* leaves(const Tree& tree, const Block& block) {
    NodeRef* const reached = room(reached_, block.size());
    if (is_leaf(tree.root())) {
      std::fill_n(reached, block.size(), tree.root());
    } else if (!tree.all_numeric()) {
      walk_rows(tree, block,
                [&](const Test& test, const double* row) { return step(tree, test, row); });
    } else if (block.has_gaps()) {
      walk_rows(tree, block, [](const Test& test, const double* row) {
        const double value = row[test.source];
        return test.child[!(value <= test.threshold) & !(test.missing_left & std::isnan(value))];
      });
    } else {
      walk_rows(tree, block, [](const Test& test, const double* row) {
        return test.child[row[test.source] > test.threshold];
      });
    }
    return reached;
  }

  /// Adds every tree's prediction for every row to `sums`.
  void add_trees(const Model& model, const Block& block, double* sums) {
    const std::size_t width = model.width();
    if (block.size() < few_rows) {
      for (std::size_t i = 0; i < block.size(); ++i) add_row(model, block, i, sums + i * width);
      return;
    }
    for (std::size_t t = 0; t < model.n_trees(); ++t) add_tree(model, t, block, sums);
  }

  void add_tree(const Model& model, std::size_t t, const Block& block, double* sums) {
    const Tree& tree = model.tree(t);
    const NodeRef* const reached = leaves(tree, block);
    const std::size_t size = block.size();
    const std::size_t width = model.width();
    const double weight = model.tree_weight(t);
    const Voting voting = model.parts().voting;
    if (model.task() == Task::regression && width == 1) {
      const double* const values = tree.values().data();
      for (std::size_t i = 0; i < size; ++i) sums[i] += values[leaf_index(reached[i])];
      return;
    }
    const Leaf* const leaves = tree.leaves().data();
    const std::size_t n_classes = model.schema().classes.size();
    for (std::size_t i = 0; i < size; ++i, sums += width) {
      const std::size_t leaf = leaf_index(reached[i]);
      if (leaves[leaf].value < n_classes) {
        sums[leaves[leaf].value] += weight;
      } else {
        add_leaf(tree, leaf, voting, weight, sums);
      }
    }
  }

 private:
  static constexpr std::size_t few_rows = 8;

  template <class Step>
  void walk_rows(const Tree& tree, const Block& block, Step next) {
    const Test* const tests = tree.tests().data();
    const double* const rows = block.row(0);
    const std::size_t stride = block.stride();
    NodeRef* const at = reached_.data();
    std::uint32_t* const walking = room(walking_, block.size());
    std::size_t n_walking = 0;
    for (std::size_t i = 0, size = block.size(); i < size; ++i) {
      const NodeRef node = next(tests[0], rows + i * stride);
      at[i] = node;
      walking[n_walking] = static_cast<std::uint32_t>(i);
      n_walking += !is_leaf(node);
    }
    while (n_walking > 0) {
      std::size_t kept = 0;
#pragma GCC unroll 4
      for (std::size_t w = 0; w < n_walking; ++w) {
        const std::uint32_t i = walking[w];
        const NodeRef node = next(tests[test_index(at[i])], rows + i * stride);
        at[i] = node;
        walking[kept] = i;
        kept += !is_leaf(node);
      }
      n_walking = kept;
    }
  }

  static void add_row(const Model& model, const Block& block, std::size_t i, double* sums) {
    constexpr std::size_t chunk = 64;
    const double* const row = block.row(i);
    for (std::size_t first = 0; first < model.n_trees(); first += chunk) {
      const std::size_t size = std::min(chunk, model.n_trees() - first);
      const Tree* trees[chunk];
      NodeRef at[chunk];
      std::size_t walking[chunk];
      std::size_t n_walking = 0;
      for (std::size_t t = 0; t < size; ++t) {
        trees[t] = &model.tree(first + t);
        at[t] = trees[t]->root();
        walking[n_walking] = t;
        n_walking += !is_leaf(at[t]);
      }
      while (n_walking > 0) {
        std::size_t kept = 0;
        for (std::size_t w = 0; w < n_walking; ++w) {
          const std::size_t t = walking[w];
          const Test& test = trees[t]->tests()[test_index(at[t])];
          const bool plain = test.kind == TestKind::numeric && !block.has_gaps();
          at[t] =
              plain ? test.child[row[test.source] > test.threshold] : step(*trees[t], test, row);
          walking[kept] = t;
          kept += !is_leaf(at[t]);
        }
        n_walking = kept;
      }
      for (std::size_t t = 0; t < size; ++t) {
        add_leaf(*trees[t], leaf_index(at[t]), model.parts().voting, model.tree_weight(first + t),
                 sums);
      }
    }
  }

  std::vector<NodeRef> reached_;
  std::vector<std::uint32_t> walking_;
};

}  // namespace stillwood::detail
