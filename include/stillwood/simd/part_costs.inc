// See part_costs.hpp.

/// Writes `before[i]` plus the part's cost at position i, for i from `begin` up to `end`.
inline void add_part_costs(const PartCosts& part, std::size_t begin, std::size_t end,
                           const double* before, double* after) {
  using Run = Pack<16>;
  const std::size_t length = part.borders[part.n_borders - 1].offset;
  for (std::size_t at = begin; at < end; at += Run::size) {
    Run cost = Run::all(part.constant) +
               (Run::load(part.squares + at + length) - Run::load(part.squares + at));
    for (std::size_t b = 0; b < part.n_borders; ++b) {
      const Border border = part.borders[b];
      cost = cost + Run::all(border.weight) * Run::load(part.sums + at + border.offset);
    }
    (Run::load(before + at) + cost).store(after + at);
  }
}
