// Pack<N>: N doubles in as many registers as a level needs, on the compilers' vector extensions.
// Kernels are written once over packs. The portable level becomes SSE2 on x86 and NEON on Arm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "stillwood/simd/level.hpp"

#define STILLWOOD_INLINE [[gnu::always_inline]] inline

namespace stillwood::detail {

/// The compilers' vector of N values of type T.
template <class T, std::size_t N>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
};

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/pack.inc"
#include "stillwood/simd/each_level.inc"
