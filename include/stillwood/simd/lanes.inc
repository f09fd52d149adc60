// See lanes.hpp.

/// The weights of the two sides of four candidates.
struct Sides {
  Quad left;
  Quad right;

  STILLWOOD_INLINE Sides(const Quad& left_weight, const Quad& total)
      : left(left_weight), right(total - left_weight) {}

  STILLWOOD_INLINE Quad squared_excess(const Quad& left_sum, const Quad& total) const {
    const Quad excess = left_sum * right - (total - left_sum) * left;
    return excess * excess;
  }

  STILLWOOD_INLINE Quad gain(const Quad& squared_excesses) const {
    return squared_excesses / (left * right);
  }

  STILLWOOD_INLINE Quad heavy_enough(const Quad& least) const { return least <= min(left, right); }
};

STILLWOOD_INLINE Quad rows_allowed(const NodeView& node, const Quad& n_left) {
  const auto least = static_cast<std::int64_t>(node.min_side_rows);
  const auto most = static_cast<std::int64_t>(node.size) - least;
  return (Quad::all(static_cast<double>(least)) <= n_left) &
         (n_left <= Quad::all(static_cast<double>(most)));
}

template <class T, class Offset>
STILLWOOD_INLINE void prefetch_four(const T* base, Offset a, Offset b, Offset c, Offset d) {
  __builtin_prefetch(base + a);
  __builtin_prefetch(base + b);
  __builtin_prefetch(base + c);
  __builtin_prefetch(base + d);
}
