// See ranks.hpp.

#if STILLWOOD_HAS_MASKS
/// The entries at some places among `size`, a power of two. Only the places' low bits count.
template <std::size_t Size>
STILLWOOD_INLINE __m512 pick(const float* entries, __m512i places) {
  if constexpr (Size <= 32) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(entries), places, _mm512_loadu_ps(entries + 16));
  } else {
    return _mm512_mask_blend_ps(_mm512_test_epi32_mask(places, _mm512_set1_epi32(Size / 2)),
                                pick<Size / 2>(entries, places),
                                pick<Size / 2>(entries + Size / 2, places));
  }
}
inline constexpr std::size_t picked_at_once = 32;
#elif STILLWOOD_WIDTH == 4
template <std::size_t Size>
STILLWOOD_INLINE __m256 pick(const float* entries, __m256i places) {
  if constexpr (Size <= 8) {
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(entries), places);
  } else {
    return _mm256_blendv_ps(pick<Size / 2>(entries, places),
                            pick<Size / 2>(entries + Size / 2, places),
                            (__m256)_mm256_slli_epi32(places, __builtin_clz(Size / 2)));
  }
}
inline constexpr std::size_t picked_at_once = 8;
#endif

/// Writes the rank of each value; that of a gap is the lowest. It takes whole groups of 16.
inline void rank_values(const ThresholdTree& tree, const double* values, std::size_t size,
                        std::int8_t* ranks) {
#if STILLWOOD_WIDTH == 4 || STILLWOOD_HAS_MASKS
  constexpr std::size_t lanes = 2 * STILLWOOD_WIDTH;
  using Floats = VectorOf<float, lanes>::Type;
  using Places = VectorOf<std::int32_t, lanes>::Type;
  using Raw = VectorOf<long long, lanes / 2>::Type;  // NOLINT(google-runtime-int)
  float rounded[byte_rows];
  std::int32_t found[byte_rows];
  size = (size + 15) / 16 * 16;
  for (std::size_t i = 0; i < size; ++i) rounded[i] = static_cast<float>(values[i]);
  const float* const nodes = tree.rounded;
  const int depth = tree.depth;
  Places tied{};
  for (std::size_t first = 0; first < size; first += lanes) {
    Floats value;
    std::memcpy(&value, rounded + first, sizeof value);
    Places at = Places{} + 1;
#pragma GCC unroll 8
    for (int level = 0; level < 8; ++level) {
      if (level == depth) break;
      const std::size_t start = std::size_t{1} << level;
      const Floats node = start < picked_at_once ? pick<1>(nodes, (Raw)at)
                          : level == 3           ? pick<8>(nodes + start, (Raw)at)
                          : level == 4           ? pick<16>(nodes + start, (Raw)at)
                          : level == 5           ? pick<32>(nodes + start, (Raw)at)
                          : level == 6           ? pick<64>(nodes + start, (Raw)at)
                                                 : pick<128>(nodes + start, (Raw)at);
      tied |= node == value;
      at += at - (node < value);
    }
    std::memcpy(found + first, &at, sizeof at);
  }
  for (std::size_t i = 0; i < size; ++i)
    ranks[i] = static_cast<std::int8_t>(found[i] - (1 << depth) + lowest_rank);
  std::int32_t any_tied = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) any_tied |= tied[lane];
  if (any_tied == 0) return;
#endif
  constexpr std::size_t searches = 8;  // That advance together.
  for (std::size_t first = 0; first < size; first += searches) {
    std::size_t at[searches];
#pragma GCC unroll 8
    for (std::size_t& node : at) node = 1;
    for (int level = 0; level < tree.depth; ++level) {
#pragma GCC unroll 8
      for (std::size_t s = 0; s < searches; ++s)
        at[s] += at[s] + (tree.exact[at[s]] < values[first + s] ? 1 : 0);
    }
#pragma GCC unroll 8
    for (std::size_t s = 0; s < searches; ++s)
      ranks[first + s] =
          static_cast<std::int8_t>(static_cast<int>(at[s]) - (1 << tree.depth) + lowest_rank);
  }
}

/// Copies ranks, with the highest for each gap. It takes whole groups of 16.
inline void raise_gaps(const double* __restrict values, const std::int8_t* __restrict ranks,
                       std::size_t size, std::int8_t* __restrict raised) {
  for (std::size_t i = 0; i < (size + 15) / 16 * 16; ++i)
    raised[i] = static_cast<std::int8_t>(__builtin_isnan(values[i]) ? INT8_MAX : ranks[i]);
}
