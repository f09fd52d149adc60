// The inner loop of the pattern matcher: the squared distance of one piecewise constant part at
// many positions, one position in each lane. With S and Q the running sums of a series and of its
// squares, a part of length L at position i costs
//
//     constant + Q[i + L] - Q[i] + sum over its borders of weight * S[i + offset].
#pragma once

#include <cstddef>

#include "stillwood/simd/pack.hpp"

namespace stillwood::detail {

/// The kernels over time read and write up to this many values past the last position.
inline constexpr std::size_t overrun = 32;

struct Border {
  std::size_t offset;
  double weight;  ///< Twice the step in level.
};

struct PartCosts {
  const double* sums;
  const double* squares;
  const Border* borders;  ///< The last one is the part's end.
  std::size_t n_borders;
  double constant;
};

/// The plain twin of the kernel.
inline double part_cost(const PartCosts& part, std::size_t at) {
  const std::size_t length = part.borders[part.n_borders - 1].offset;
  double cost = part.constant + (part.squares[at + length] - part.squares[at]);
  for (std::size_t b = 0; b < part.n_borders; ++b) {
    cost += part.borders[b].weight * part.sums[at + part.borders[b].offset];
  }
  return cost;
}

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/part_costs.inc"
#include "stillwood/simd/each_level.inc"
