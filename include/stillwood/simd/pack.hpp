// Pack<N>: N doubles in as many registers as a level needs, on the compilers' vector extensions.
// A kernel over packs has one source for all levels; the few steps that the extensions cannot say
// use intrinsics, under a test of STILLWOOD_WIDTH. The portable level is SSE2 on x86, NEON on Arm.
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

/// The same word, but the optimiser cannot fold it into others. Several columns of a row are then
/// read at offsets from one address, rather than from an address each.
template <class Word>
STILLWOOD_INLINE Word opaque(Word word) {
  asm("" : "+r"(word));
  return word;
}

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/pack.inc"
#include "stillwood/simd/each_level.inc"
