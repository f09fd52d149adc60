// Sets of rows as bits, and vectors that hold one column's values for several rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "stillwood/core/math.hpp"
#include "stillwood/simd/intrinsics.hpp"
#include "stillwood/simd/pack.hpp"

/// The listed lanes of two vectors. `Bits` is the vector of whole numbers of their shape.
#ifdef __clang__
#define STILLWOOD_SHUFFLE(Bits, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define STILLWOOD_SHUFFLE(Bits, a, b, ...) __builtin_shuffle(a, b, Bits{__VA_ARGS__})
#endif

namespace stillwood::detail {

/// Some of 64 consecutive rows. A set of more rows is an array of these words.
using RowSet = std::uint64_t;
inline constexpr std::size_t word_rows = 64;

STILLWOOD_INLINE int size_of(RowSet set) { return __builtin_popcountll(set); }
STILLWOOD_INLINE std::size_t first_of(RowSet set) {
  return static_cast<unsigned>(__builtin_ctzll(set));
}

inline std::size_t words_for(std::size_t n_rows) { return (n_rows + word_rows - 1) / word_rows; }

/// The first 1 to 64 rows.
STILLWOOD_INLINE RowSet first_rows(std::size_t size) { return ~RowSet{0} >> (word_rows - size); }

/// Makes a set of all `n_rows` rows.
inline void fill_set(RowSet* set, std::size_t n_rows) {
  for (; n_rows > word_rows; n_rows -= word_rows) *set++ = ~RowSet{0};
  *set = first_rows(n_rows);
}

}  // namespace stillwood::detail

#define STILLWOOD_KERNEL_FILE "stillwood/simd/tree/row_sets.inc"
#include "stillwood/simd/each_level.inc"
