// See histograms.hpp.

inline void subtract_bins(std::int64_t* __restrict from, const std::int64_t* __restrict other,
                          std::size_t size) {
  for (std::size_t at = 0; at < size; ++at)  // What lies between columns may wrap round.
    from[at] = static_cast<std::int64_t>(static_cast<std::uint64_t>(from[at]) -
                                         static_cast<std::uint64_t>(other[at]));
}

/// Writes the running sums of some cells, and leaves those 0.
inline void accumulate_cells(GradientPair* cells, std::size_t size, std::int64_t* gradients,
                             std::int64_t* masses) {
  GradientPair sum{};
  std::size_t at = 0;
#if STILLWOOD_HAS_MASKS
  const __m512i zero = _mm512_setzero_si512();
  const __m512i evens = _mm512_set_epi64(14, 12, 10, 8, 6, 4, 2, 0);
  __m512i before = zero;  // The sum so far, in each pair of lanes.
  for (; at + 8 <= size; at += 8) {
    __m512i fours[2];
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      __m512i four = _mm512_loadu_si512(cells + at + 4 * half);
      _mm512_storeu_si512(cells + at + 4 * half, zero);
      four += _mm512_maskz_alignr_epi64(0xff, four, zero, 6);
      four += _mm512_maskz_alignr_epi64(0xff, four, zero, 4);
      fours[half] = four + before;
      before += _mm512_maskz_shuffle_i64x2(0xff, four, four, 0xff);
    }
    _mm512_storeu_si512(gradients + at, _mm512_permutex2var_epi64(fours[0], evens, fours[1]));
    _mm512_storeu_si512(masses + at, _mm512_permutex2var_epi64(fours[0], evens + 1, fours[1]));
  }
  sum = GradientPair{before[0], before[1]};
#endif
  for (; at < size; ++at) {
    sum += cells[at];
    cells[at] = GradientPair{};
    gradients[at] = sum[0];
    masses[at] = sum[1];
  }
}

/// Copies the rows whose side is 1 to `left`, and the others to `right`, and counts the former.
/// Each needs room for all of them. `left` may be `rows`, or lie before it.
inline std::size_t part_rows(const std::uint32_t* rows, const std::uint8_t* sides, std::size_t size,
                             std::uint32_t* left, std::uint32_t* right) {
  std::size_t n_left = 0;
  std::size_t done = 0;
#if STILLWOOD_HAS_MASKS
  for (; done + 16 <= size; done += 16) {
    const __m512i some = _mm512_loadu_si512(rows + done);
    __m128i bytes;
    std::memcpy(&bytes, sides + done, sizeof bytes);
    const __mmask16 set = _mm_test_epi8_mask(bytes, bytes);
    _mm512_storeu_si512(left + n_left, _mm512_mask_compress_epi32(some, set, some));
    _mm512_storeu_si512(right + (done - n_left),
                        _mm512_mask_compress_epi32(some, _knot_mask16(set), some));
    n_left += static_cast<std::size_t>(__builtin_popcount(set));
  }
#endif
  in_batches<8>(
      size - done, [&](std::size_t i) -> std::size_t { return sides[done + i]; },
      [&](std::size_t i, std::size_t side) {
        const std::uint32_t row = rows[done + i];
        left[n_left] = right[done + i - n_left] = row;
        n_left += side;
      });
  return n_left;
}

/// The best cut of all ranges, one bin in each lane. Among equal scores it is the first.
inline BestBin scan_bins(const GradientNode& node, const BinRange* ranges, std::size_t n_ranges) {
  using Bits = VectorOf<std::uint64_t, Wide::size>::Type;
  constexpr std::uint64_t magic = 0x4338000000000000U;  // The bits of 1.5 * 2^52.
  const Wide zero_of_magic = Wide::all(0x1.8p52);
  const std::uint64_t count_mask = (std::uint64_t{1} << node.count_bits) - 1;
  const Wide gradient = Wide::all(node.gradient);
  const Wide hessian = Wide::all(node.hessian);
  const Wide ridge = Wide::all(node.ridge);
  const Wide least_hessian = Wide::all(node.least_hessian);
  const Wide least_rows = Wide::all(0x1.8p52 + node.least_rows);
  const Wide most_rows = Wide::all(0x1.8p52 + (node.rows - node.least_rows));
  constexpr double lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
  Wide best = Wide::all(-1);
  Wide best_place = Wide::all(0);
  for (std::size_t r = 0; r < n_ranges; ++r) {
    const BinRange range = ranges[r];
    const auto start = static_cast<double>(static_cast<std::int64_t>(most_in_range * r));
    const Wide end = Wide::all(start + range.size);
    Wide place = Wide::load(lanes) + Wide::all(start);
    for (std::size_t at = range.first; at < range.first + range.size; at += Wide::size) {
      Bits gradients;
      Bits masses;
      std::memcpy(&gradients, node.gradients + at, sizeof gradients);
      std::memcpy(&masses, node.masses + at, sizeof masses);
      masses -= static_cast<std::uint64_t>(range.mass);
      gradients += magic - static_cast<std::uint64_t>(range.gradient);
      const Wide g = Wide{{(Wide::Part)gradients}} - zero_of_magic;
      const Wide h = Wide{{(Wide::Part)((masses >> node.count_bits) | magic)}} - zero_of_magic;
      const Wide n{{(Wide::Part)((masses & count_mask) | magic)}};
      const Wide other_g = gradient - g;
      const Wide other_h = hessian - h;
      const Wide left = h + ridge;
      const Wide right = other_h + ridge;
      const Wide score = (g * g * right + other_g * other_g * left) / (left * right);
      const auto allowed = (place.part[0] < end.part[0]) & (least_rows.part[0] <= n.part[0]) &
                           (n.part[0] <= most_rows.part[0]) &
                           (least_hessian.part[0] <= min(h, other_h).part[0]);
      const Wide::Part offered = allowed ? score.part[0] : Wide::all(-1).part[0];
      best_place.part[0] = offered > best.part[0] ? place.part[0] : best_place.part[0];
      best = max(Wide{{offered}}, best);
      place = place + Wide::all(Wide::size);
    }
  }
  std::size_t top = 0;
  for (std::size_t lane = 1; lane < Wide::size; ++lane) {
    if (best[lane] > best[top] || (best[lane] == best[top] && best_place[lane] < best_place[top]))
      top = lane;
  }
  const auto place = static_cast<std::size_t>(best_place[top]);
  return {best[top], place / most_in_range, place % most_in_range};
}
