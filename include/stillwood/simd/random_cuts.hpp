// The inner loops of extra-trees: four candidates, each cut at a random point between its extremes
// in the node. The plain twin is RandomSplitter's own search (split/random_splitter.hpp).
#pragma once

#include <cstddef>
#include <cstdint>

#include "stillwood/core/math.hpp"
#include "stillwood/simd/lanes.hpp"

namespace stillwood::detail {

/// The cut `fraction` of the way from `low` to `high`: at least `low`, and below `high`.
inline double cut_between(double low, double high, double fraction) {
  const double cut = low * (1 - fraction) + high * fraction;
  return low <= cut && cut < high ? cut : low;
}

struct RandomCuts {
  // In.
  std::ptrdiff_t columns[n_lanes] = {};  ///< Each candidate's offset within a row.
  double fractions[n_lanes] = {};
  double* values = nullptr;  ///< Room for [row][lane]; receives the candidates' values.
  double* left = nullptr;    ///< Room for [sum][lane]; receives the left sides' sums.
  // Out.
  double lows[n_lanes] = {};
  double highs[n_lanes] = {};
  double thresholds[n_lanes] = {};
  double left_weights[n_lanes] = {};
  double scores[n_lanes] = {};
};

inline constexpr std::size_t max_terms = 8;

/// Four weighted sums of the same columns.
struct Combinations {
  std::size_t n_terms = 0;
  std::uint32_t columns[max_terms] = {};
  double weights[max_terms][n_lanes] = {};
};

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/random_cuts.inc"
#include "stillwood/simd/each_level.inc"
