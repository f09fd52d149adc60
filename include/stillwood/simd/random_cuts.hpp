// The inner loops of extra-trees: four candidates, each cut at a random point between its extremes
// in the node. The plain twin is PlainCut (split/plain_cut.hpp).
#pragma once

#include <cstddef>
#include <cstdint>

#include "stillwood/core/math.hpp"
#include "stillwood/simd/lanes.hpp"

#ifdef STILLWOOD_X86
#include <immintrin.h>
#endif

namespace stillwood::detail {

/// The cut `fraction` of the way from `low` to `high`: at least `low`, and below `high`.
inline double cut_between(double low, double high, double fraction) {
  const double cut = low * (1 - fraction) + high * fraction;
  return low <= cut && cut < high ? cut : low;
}

/// The highest float that is at most `value`, which lies within the range of floats.
inline float float_at_most(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = bit_cast<std::int32_t>(nearest);
  return bit_cast<float>(bits - (nearest > value) * ((bits >> 31) | 1));
}

struct RandomCuts {
  // In.
  std::ptrdiff_t columns[n_lanes] = {};  ///< Each candidate's offset within a row.
  double fractions[n_lanes] = {};

  void* values = nullptr;  ///< Room for [row][lane]; receives the values, in the table's type.

  double* left = nullptr;  ///< Room for [sum][lane]; receives the left sides' sums.
  // Out.
  double lows[n_lanes] = {};
  double highs[n_lanes] = {};
  double thresholds[n_lanes] = {};

  double left_weights[n_lanes] = {};
  double scores[n_lanes] = {};
};

/// For each set of four rows, given as bits, the order that brings it to the front. A row is two
/// 32-bit halves.
struct RowShuffles {
  constexpr RowShuffles() {
    for (int set = 0; set < 16; ++set) {
      for (int row = 0; row < 4; ++row) {
        if (((set >> row) & 1) == 0) continue;
        halves[set][2 * sizes[set]] = 2 * row;
        halves[set][2 * sizes[set] + 1] = 2 * row + 1;
        ++sizes[set];
      }
    }
  }
  alignas(32) std::int32_t halves[16][8] = {};
  std::size_t sizes[16] = {};
};
inline constexpr RowShuffles row_shuffles;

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
