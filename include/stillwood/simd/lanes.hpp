// What the split kernels share. They try four candidates at once, one in each lane, so that even a
// node of two rows fills the vector and nothing is ever summed across lanes.
//
// Their score is the gain in Gini impurity or squared error, times the node's weight. With L and R
// the weights of the two sides, and l and r their sums of one class indicator or response,
//
//     gain = sum over classes or responses of (l R - r L)^2 / (L R).
//
// Weights and responses are whole numbers whose sums are exact (see split/node.hpp), so the order
// of the rows cannot change a score, and a partition ties exactly with its mirror image.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stillwood/simd/pack.hpp"

namespace stillwood::detail {

inline constexpr std::size_t n_lanes = 4;

/// The score of a candidate that is not allowed. Real scores are never negative.
inline constexpr double no_score = -1;

/// One row of a tree's sample. `count` is how often it was drawn.
struct Row {
  std::uint32_t index;
  std::uint16_t label;
  std::uint16_t count;
};

/// What a row adds to a side. `response` is its weighted target or, in classification, the slot of
/// its class among those present in the node.
struct Term {
  double weight;
  double response;
};

enum class Targets : std::uint8_t { response, two_classes, classes, responses };

/// A node as the kernels see it. Its rows are grouped by class, in the order of their slots.
struct NodeView {
  Row* rows = nullptr;
  const Term* terms = nullptr;  ///< May be null in classification, if every row weighs 1.
  std::size_t size = 0;
  Targets targets = Targets::response;
  std::size_t n_sums = 0;                   ///< Classes present, or responses.
  const double* totals = nullptr;           ///< The node's sums.
  const std::uint32_t* run_ends = nullptr;  ///< Where each class's rows end.
  double weight = 0;
  std::size_t min_side_rows = 1;
  double min_side_weight = 0;
};

/// The plain twin of the kernels' score. Of two classes, one is enough.
inline double quadratic_gain(const NodeView& node, const double* left, double left_weight) {
  const double right_weight = node.weight - left_weight;
  double sum = 0;
  for (std::size_t s = node.targets == Targets::two_classes ? 1 : 0; s < node.n_sums; ++s) {
    const double excess = left[s] * right_weight - (node.totals[s] - left[s]) * left_weight;
    sum += excess * excess;
  }
  return sum / (left_weight * right_weight);
}

inline bool sides_allowed(const NodeView& node, std::size_t n_left, double left_weight) {
  return n_left >= node.min_side_rows && node.size - n_left >= node.min_side_rows &&
         left_weight >= node.min_side_weight && node.weight - left_weight >= node.min_side_weight;
}

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/lanes.inc"
#include "stillwood/simd/each_level.inc"
