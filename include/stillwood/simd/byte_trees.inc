// See byte_trees.hpp.

#if STILLWOOD_HAS_MASKS
inline constexpr std::size_t byte_lanes = 64;
#else
inline constexpr std::size_t byte_lanes = STILLWOOD_WIDTH == 2 ? 16 : 32;
#endif
using SignedBytes = VectorOf<std::int8_t, byte_lanes>::Type;
using PlainBytes = VectorOf<std::uint8_t, byte_lanes>::Type;

template <class Vector>
STILLWOOD_INLINE Vector load_bytes(const void* from) {
  Vector lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

/// One test in each lane.
STILLWOOD_INLINE PlainBytes after_test(PlainBytes held, SignedBytes code, SignedBytes bound,
                                       PlainBytes advance, PlainBytes left_leaves) {
  held -= advance;
#if STILLWOOD_HAS_MASKS
  return (PlainBytes)_mm512_mask_max_epu8((__m512i)held,
                                          _mm512_cmpgt_epi8_mask((__m512i)code, (__m512i)bound),
                                          (__m512i)held, (__m512i)left_leaves);
#else
  const PlainBytes moved = (PlainBytes)(code > bound) & left_leaves;
  return held > moved ? held : moved;
#endif
}

/// Writes the leaf of each row, in columns of `Rows` codes.
template <std::size_t Rows>
void walk_byte_tree(const ByteTest* tests, std::size_t n_tests, const std::int8_t* codes,
                    std::uint8_t* leaves) {
  using Words = VectorOf<std::uint32_t, byte_lanes / 4>::Type;
  constexpr std::size_t n_vectors = Rows / byte_lanes < 8 ? Rows / byte_lanes : 8;
  for (std::size_t first = 0; first < Rows; first += n_vectors * byte_lanes) {
    PlainBytes held[n_vectors] = {};
    std::uint32_t first_leaf = 0;  // In its low byte.
    for (const ByteTest* test = tests; test != tests + n_tests; ++test) {
      const std::int8_t* const column = codes + test->column * Rows + first;
      const auto mask = (SignedBytes)(Words{} + test->mask);
      const auto bound = (SignedBytes)(Words{} + test->bound);
      const auto advance = (PlainBytes)(Words{} + test->advance);
      const auto left_leaves = (PlainBytes)(Words{} + test->left_leaves);
      first_leaf += test->advance;
#pragma GCC unroll 8
      for (std::size_t v = 0; v < n_vectors; ++v)
        held[v] = after_test(held[v], load_bytes<SignedBytes>(column + v * byte_lanes) & mask,
                             bound, advance, left_leaves);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < n_vectors; ++v) {
      held[v] += static_cast<std::uint8_t>(first_leaf);
      std::memcpy(leaves + first + v * byte_lanes, &held[v], byte_lanes);
    }
  }
}

/// Writes each tree's leaf. `codes` has room for whole groups of 16.
inline void walk_lanes(const LaneTests* tests, std::size_t n_tests, const std::int8_t* codes,
                       [[maybe_unused]] std::size_t n_codes, std::uint8_t* leaves) {
#if STILLWOOD_WIDTH >= 4
  // A shuffle picks among 16 codes, and gives 0 for a negative place. With each table taken against
  // the one before, those up to a column's own leave just its code.
  SignedBytes tables[lane_columns / 16];
  const std::size_t n_tables = (n_codes + 15) / 16;
  __m128i before = _mm_setzero_si128();
  for (std::size_t t = 0; t < n_tables; ++t) {
    __m128i own;
    std::memcpy(&own, codes + 16 * t, sizeof own);
#if STILLWOOD_HAS_MASKS
    tables[t] = (SignedBytes)_mm512_maskz_broadcast_i32x4(0xffff, own ^ before);
#else
    tables[t] = (SignedBytes)_mm256_broadcastsi128_si256(own ^ before);
#endif
    before = own;
  }
#endif
  constexpr std::size_t n_vectors = tree_lanes / byte_lanes;
  PlainBytes held[n_vectors] = {};
  PlainBytes first_leaves[n_vectors] = {};
  for (const LaneTests* test = tests; test != tests + n_tests; ++test) {
#if STILLWOOD_WIDTH == 2
    std::int8_t picked[tree_lanes];
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < tree_lanes; ++lane)
      picked[lane] = static_cast<std::int8_t>(opaque(int{codes[test->column[lane]]}));
#endif
#pragma GCC unroll 4
    for (std::size_t v = 0; v < n_vectors; ++v) {
      const std::size_t at = v * byte_lanes;
#if STILLWOOD_WIDTH == 2
      const auto code = load_bytes<SignedBytes>(picked + at);
#else
      SignedBytes code{};
      auto column = load_bytes<PlainBytes>(test->column + at);
      for (std::size_t t = 0; t < n_tables; ++t, column -= 16) {
#if STILLWOOD_HAS_MASKS
        code ^= (SignedBytes)_mm512_shuffle_epi8((__m512i)tables[t], (__m512i)column);
#else
        code ^= (SignedBytes)_mm256_shuffle_epi8((__m256i)tables[t], (__m256i)column);
#endif
      }
#endif
      const auto advance = load_bytes<PlainBytes>(test->advance + at);
      first_leaves[v] += advance;
      held[v] = after_test(held[v], code & load_bytes<SignedBytes>(test->mask + at),
                           load_bytes<SignedBytes>(test->bound + at), advance,
                           load_bytes<PlainBytes>(test->left_leaves + at));
    }
  }
  for (std::size_t v = 0; v < n_vectors; ++v) held[v] += first_leaves[v];
  std::memcpy(leaves, held, sizeof held);
}

/// Adds the `width` values of each row's leaf to its sums.
inline void add_vectors(const double* values, const std::uint8_t* leaves, std::size_t size,
                        std::size_t width, double* sums) {
  for (std::size_t i = 0; i < size; ++i, sums += width) {
    const double* const own = values + leaves[i] * width;
    std::size_t k = 0;
    for (; k + Wide::size <= width; k += Wide::size)
      (Wide::load(sums + k) + Wide::load(own + k)).store(sums + k);
    for (; k + 2 <= width; k += 2)
      (Pack<2>::load(sums + k) + Pack<2>::load(own + k)).store(sums + k);
    if (k < width) sums[k] += own[k];
  }
}
