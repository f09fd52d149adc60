// See histograms.hpp.

inline void subtract_bins(std::int64_t* from, const std::int64_t* other, std::size_t size) {
  for (std::size_t at = 0; at < size; at += Wide::size) {
    Wide::Bits a;
    Wide::Bits b;
    std::memcpy(&a, from + at, sizeof a);
    std::memcpy(&b, other + at, sizeof b);
    a -= b;
    std::memcpy(from + at, &a, sizeof a);
  }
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
