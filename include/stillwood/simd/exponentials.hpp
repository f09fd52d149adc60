// The exponential and the logarithm of many numbers, one in each lane, to about 1e-15. Their plain
// twins are those of core/math.hpp, which they follow but for the extremes and the last bit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stillwood/simd/pack.hpp"

namespace stillwood::detail {

/// The kernels work in place, on whole blocks of this many values.
inline constexpr std::size_t exponential_block = 16;

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/exponentials.inc"
#include "stillwood/simd/each_level.inc"
