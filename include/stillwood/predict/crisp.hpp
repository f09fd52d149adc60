// Crisp traversal. One walk is a chain of dependent loads and unpredictable branches, so many
// walks advance together without branches: many rows down one tree, or one row down many trees.
// Every few levels, the finished walks are dropped.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <utility>
#include <vector>

#include "stillwood/core/batches.hpp"
#include "stillwood/core/scratch.hpp"
#include "stillwood/model/member.hpp"
#include "stillwood/predict/block.hpp"

namespace stillwood::detail {

/// One step of any kind of test, for a row of a Block.
[[gnu::noinline]] inline NodeRef step(const Tree& tree, const Test& test, const double* row) {
  return test.child[sends_right(tree, test, row, row + tree.shape().n_features) ? 1 : 0];
}

class CrispWalker {
 public:
  /// The leaf that each row of the block reaches. Valid until the next call.
  [[gnu::noinline]] const NodeRef* leaves(const Tree& tree, const Block& block) {
    NodeRef* const reached = room(reached_, block.size());

    if (is_leaf(tree.root())) {
      std::fill_n(reached, block.size(), tree.root());
    } else if (!tree.all_numeric()) {
      walk_rows<4>(tree, block,
                   [&](const Test& test, const double* row) { return step(tree, test, row); });
    } else if (block.has_gaps()) {
      walk_rows<8>(tree, block, [](const Test& test, const double* row) {
        const double value = row[test.source];
        return test.child[!(value <= test.threshold) & !(test.missing_left & std::isnan(value))];
      });
    } else {
      walk_rows<12>(tree, block, [](const Test& test, const double* row) {
        return test.child[row[test.source] > test.threshold];
      });
    }
    return reached;
  }

  /// Adds every tree's prediction for every row to `sums`.
  void add_trees(const ReadyMember& member, const Block& block, double* sums) {
    const std::size_t width = member.width();
    if (block.size() < few_rows) {
      for (std::size_t i = 0; i < block.size(); ++i) add_row(member, block, i, sums + i * width);
      return;
    }
    for (std::size_t t = 0; t < member.n_trees(); ++t) add_tree(member, t, block, sums);
  }

  void add_tree(const ReadyMember& member, std::size_t t, const Block& block, double* sums) {
    const Tree& tree = member.tree(t);
    const NodeRef* const reached = leaves(tree, block);
    const std::size_t size = block.size();
    const std::size_t width = member.width();
    const double weight = member.tree_weight(t);
    const bool votes = member.votes();
    if (member.task() == Task::regression && tree.shape().width == 1) {
      const double* const values = tree.values().data();
      sums += member.first_sum(t);
      for (std::size_t i = 0; i < size; ++i) sums[i * width] += values[leaf_index(reached[i])];
      return;
    }
    const Leaf* const leaves = tree.leaves().data();
    const std::size_t n_classes = member.n_classes();
    in_batches<8>(
        size, [&](std::size_t i) -> std::size_t { return leaves[leaf_index(reached[i])].value; },
        [&](std::size_t i, std::size_t value) {
          if (value < n_classes) {
            sums[i * width + value] += weight;
          } else {
            add_leaf(tree, leaf_index(reached[i]), votes, weight, sums + i * width);
          }
        });
  }

 private:
  static constexpr std::size_t few_rows = 8;

  static constexpr std::size_t chunk_rows = 384;  // Rows that stay in the nearest cache together.

  struct Walk {
    std::uint32_t row;
    NodeRef node;
  };

  /// Takes `Size` walks some levels down. One that ends early repeats its last test, which costs
  /// less than asking: a child test's index is above its parent's, and a leaf's is below.
  template <std::size_t Size, class Step>
  static void descend(Walk* walks, int levels, const Test* tests, const Block& block, Step next) {
    NodeRef at[Size];
    const double* rows[Size];
#pragma GCC unroll 16
    for (std::size_t w = 0; w < Size; ++w) {
      at[w] = walks[w].node;
      rows[w] = block.row(walks[w].row);
    }
    for (; levels > 1; --levels) {
#pragma GCC unroll 16
      for (std::size_t w = 0; w < Size; ++w)
        at[w] = std::max(next(tests[test_index(at[w])], rows[w]), at[w]);
    }
#pragma GCC unroll 16
    for (std::size_t w = 0; w < Size; ++w) walks[w].node = next(tests[test_index(at[w])], rows[w]);
  }

  /// `Group` walks are held in registers together.
  template <std::size_t Group, class Step>
  void walk_rows(const Tree& tree, const Block& block, Step next) {
    const Test* const tests = tree.tests().data();
    prefetch(tree.tests(), block.size());
    prefetch(tree.leaves(), block.size());
    NodeRef* const reached = reached_.data();
    const int first_levels = std::min(8, bit_width(tree.tests().size()));
    constexpr std::size_t small = 4;  // For the last few.
    Walk walks[chunk_rows + Group];
    for (std::size_t first = 0; first < block.size(); first += chunk_rows) {
      std::size_t size = std::min(chunk_rows, block.size() - first);
      for (std::size_t w = 0; w < size; ++w) walks[w] = {static_cast<std::uint32_t>(first + w), 0};
      for (int levels = first_levels; size > 0; levels = 4) {
        std::fill_n(walks + size, Group, walks[size - 1]);
        std::size_t w = 0;
        for (; w + small < size; w += Group) descend<Group>(walks + w, levels, tests, block, next);
        if (w < size) descend<small>(walks + w, levels, tests, block, next);
        in_batches<8>(
            std::exchange(size, 0),
            [&](std::size_t i) { return bit_cast<std::uint64_t>(walks[i]); },
            [&](std::size_t, std::uint64_t bits) {
              const auto walk = bit_cast<Walk>(bits);
              reached[walk.row] = walk.node;
              walks[size] = walk;
              size += !is_leaf(walk.node);
            });
      }
    }
  }

  static void add_row(const ReadyMember& member, const Block& block, std::size_t i, double* sums) {
    constexpr std::size_t chunk = 64;
    const double* const row = block.row(i);
    for (std::size_t first = 0; first < member.n_trees(); first += chunk) {
      const std::size_t size = std::min(chunk, member.n_trees() - first);
      const Tree* trees[chunk];
      NodeRef at[chunk];
      std::size_t walking[chunk];
      std::size_t n_walking = 0;
      for (std::size_t t = 0; t < size; ++t) {
        trees[t] = &member.tree(first + t);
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
        add_leaf(*trees[t], leaf_index(at[t]), member.votes(), member.tree_weight(first + t),
                 sums + member.first_sum(first + t));
      }
    }
  }

  std::vector<NodeRef> reached_;
};

}  // namespace stillwood::detail
