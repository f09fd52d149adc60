// A subset of a node's categories, written as a rule. The rule must also place the categories that
// the node lacks. They go with its missing values, and this file says where if it has none.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stillwood/core/random.hpp"
#include "stillwood/split/columns.hpp"
#include "stillwood/split/node.hpp"
#include "stillwood/split/splitter.hpp"

namespace stillwood::detail {

inline bool left_is_heavier(const NodeView& node, double left_weight) {
  return 2 * left_weight > node.weight;
}

/// A subset of codes that fit the bits of a word.
struct SmallSubset {
  std::uint64_t left = 0;
  std::uint64_t right = 0;
  std::uint64_t gap = 0;  ///< The bit that stands for missing values.
  double left_weight = 0;

  void write(const NodeView& node, std::size_t feature, Split& split) const {
    const bool missing_left =
        ((left & gap) != 0) | (((right & gap) == 0) & left_is_heavier(node, left_weight));
    split.set_categorical(feature, missing_left);
    for (std::uint64_t bits = missing_left ? right : left; bits != 0; bits &= bits - 1)
      split.rule.categories.push_back(static_cast<std::uint32_t>(__builtin_ctzll(bits)));
  }
};

}  // namespace stillwood::detail
