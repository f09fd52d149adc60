// See random_cuts.hpp.

/// Cuts and scores the candidates whose values are in `cuts.values`.
STILLWOOD_INLINE void cut_and_score(const NodeView& node, const Quad& low, const Quad& high,
                                    RandomCuts& cuts) {
  const Quad one = Quad::all(1);
  const Quad fraction = Quad::load(cuts.fractions);
  const Quad cut = low * (one - fraction) + high * fraction;
  const Quad threshold = select((low <= cut) & (cut < high), cut, low);

  low.store(cuts.lows);
  high.store(cuts.highs);
  threshold.store(cuts.thresholds);
  if (node.targets == Targets::responses) return;  // The caller scores several outputs itself.

  const double* const values = cuts.values;
  const Term* const terms = node.terms;
  Quad n_left = Quad::all(0);
  Quad left_weight = Quad::all(0);
  if (node.targets == Targets::response) {
    Quad sum = Quad::all(0);
    for (std::size_t i = 0; i < node.size; ++i) {
      const Quad goes_left = Quad::load(values + i * n_lanes) <= threshold;
      n_left = n_left + (goes_left & one);
      left_weight = left_weight + (goes_left & Quad::all(terms[i].weight));
      sum = sum + (goes_left & Quad::all(terms[i].response));
    }
    sum.store(cuts.left);
  } else {
    for (std::size_t slot = 0, i = 0; slot < node.n_sums; ++slot) {
      Quad sum = Quad::all(0);
      for (const std::size_t end = node.run_ends[slot]; i < end; ++i) {
        const Quad goes_left = Quad::load(values + i * n_lanes) <= threshold;
        n_left = n_left + (goes_left & one);
        sum = sum + (goes_left & Quad::all(terms[i].weight));
      }
      sum.store(cuts.left + slot * n_lanes);
      left_weight = left_weight + sum;
    }
  }

  const Sides sides(left_weight, Quad::all(node.weight));
  Quad squares = Quad::all(0);
  for (std::size_t s = node.targets == Targets::two_classes ? 1 : 0; s < node.n_sums; ++s) {
    squares = squares +
              sides.squared_excess(Quad::load(cuts.left + s * n_lanes), Quad::all(node.totals[s]));
  }
  const Quad allowed =
      rows_allowed(node, n_left) & sides.heavy_enough(Quad::all(node.min_side_weight));
  select(allowed, sides.gain(squares), Quad::all(no_score)).store(cuts.scores);
  left_weight.store(cuts.left_weights);
}

/// Tries four columns of a table that have no gaps.
template <class T>
void cut_columns(const NodeView& node, const void* table, std::ptrdiff_t row_stride,
                 RandomCuts& cuts) {
  const T* const a = static_cast<const T*>(table) + cuts.columns[0];
  const T* const b = static_cast<const T*>(table) + cuts.columns[1];
  const T* const c = static_cast<const T*>(table) + cuts.columns[2];
  const T* const d = static_cast<const T*>(table) + cuts.columns[3];
  double* const values = cuts.values;
  const Row* const rows = node.rows;
  Quad low = Quad::all(infinity);
  Quad high = Quad::all(-infinity);
  for (std::size_t i = 0, size = node.size; i < size; ++i) {
    const std::ptrdiff_t at = rows[i].index * row_stride;
    const Quad value = quad(a[at], b[at], c[at], d[at]);
    value.store(values + i * n_lanes);
    low = min(value, low);
    high = max(value, high);
  }
  cut_and_score(node, low, high, cuts);
}

/// Tries four combinations of the columns of a row-major table.
inline void cut_combinations(const NodeView& node, const float* table, std::size_t row_stride,
                             const Combinations& combinations, RandomCuts& cuts) {
  double* const values = cuts.values;
  const std::size_t n_terms = combinations.n_terms;
  Quad low = Quad::all(infinity);
  Quad high = Quad::all(-infinity);
  for (std::size_t i = 0, size = node.size; i < size; ++i) {
    const float* const row = table + node.rows[i].index * row_stride;
    Quad value = Quad::all(0);
    for (std::size_t j = 0; j < n_terms; ++j) {
      value = value + Quad::load(combinations.weights[j]) * Quad::all(row[combinations.columns[j]]);
    }
    value.store(values + i * n_lanes);
    low = min(value, low);
    high = max(value, high);
  }
  cut_and_score(node, low, high, cuts);
}
