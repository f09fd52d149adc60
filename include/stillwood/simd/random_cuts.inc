// See random_cuts.hpp.

/// Counts the rows that go left, from `i` on in steps of four while that many are before `end`.
STILLWOOD_INLINE Quad count_many(const double* values, std::size_t& i, std::size_t end,
                                 const Quad& threshold) {
  Quad count = Quad::all(0x1p52);
  for (; i + 4 <= end; i += 4) {
#pragma GCC unroll 4
    for (std::size_t k = i; k < i + 4; ++k)
      count = count_set(count, Quad::load(values + k * n_lanes) <= threshold);
  }
  return count - Quad::all(0x1p52);
}

STILLWOOD_INLINE Quad count_many(const float* values, std::size_t& i, std::size_t end,
                                 const Quad& threshold) {
  constexpr std::size_t n_rows = register_width / 2;  // In one register.
  using Floats = VectorOf<float, n_rows * n_lanes>::Type;
  using Counts = VectorOf<std::int32_t, n_rows * n_lanes>::Type;
  // A float is at most a threshold exactly if it is at most the threshold rounded down.
  Floats bound = {};
  for (std::size_t lane = 0; lane < n_lanes; ++lane) {
    const float below = float_at_most(threshold[lane]);
    for (std::size_t row = 0; row < n_rows; ++row) bound[row * n_lanes + lane] = below;
  }
  Counts counts = {};
  for (; i + 4 <= end; i += 4) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; k += n_rows) {
      Floats some;
      std::memcpy(&some, values + (i + k) * n_lanes, sizeof some);
      counts -= some <= bound;
    }
  }
  Quad sum = Quad::all(0);
  for (std::size_t at = 0; at < n_rows * n_lanes; at += n_lanes) {
    sum = sum + quad(counts[at], counts[at + 1], counts[at + 2], counts[at + 3]);
  }
  return sum;
}

/// Sums the rows that go left into `cuts.left`. Returns their weight, and counts them in `n_left`.
template <class T>
STILLWOOD_INLINE Quad sum_left(const NodeView& node, const Quad& threshold, RandomCuts& cuts,
                               Quad& n_left) {
  const T* const values = static_cast<const T*>(cuts.values);
  const Term* const terms = node.terms;
  const Quad none = Quad::all(0x1p52);
  Quad count = none;
  Quad weight = Quad::all(0);
  if (node.layout == Layout::response) {
    Quad sum = Quad::all(0);
    for (std::size_t i = 0; i < node.size; ++i) {
      const Quad goes_left = Quad::load(values + i * n_lanes) <= threshold;
      count = count_set(count, goes_left);
      weight = weight + (goes_left & Quad::all(terms[i].weight));
      sum = sum + (goes_left & Quad::all(terms[i].response));
    }
    sum.store(cuts.left);
  }
  for (std::size_t slot = 0, i = 0; node.layout != Layout::response && slot < node.n_sums; ++slot) {
    const std::size_t end = node.run_ends[slot];
    Quad sum = Quad::all(0);
    if (terms == nullptr) {
      const Quad before = count;
      if (end - i >= 32) count = count + count_many(values, i, end, threshold);
      for (; i < end; ++i) count = count_set(count, Quad::load(values + i * n_lanes) <= threshold);
      sum = count - before;
    }
    for (; i < end; ++i) {
      const Quad goes_left = Quad::load(values + i * n_lanes) <= threshold;
      count = count_set(count, goes_left);
      sum = sum + (goes_left & Quad::all(terms[i].weight));
    }
    sum.store(cuts.left + slot * n_lanes);
    weight = weight + sum;
  }
  n_left = count - none;
  return weight;
}

/// Cuts and scores the candidates whose values are in `cuts.values`.
template <class T>
STILLWOOD_INLINE void cut_and_score(const NodeView& node, const Quad& low, const Quad& high,
                                    RandomCuts& cuts) {
  const Quad fraction = Quad::load(cuts.fractions);
  const Quad cut = low * (Quad::all(1) - fraction) + high * fraction;
  const Quad threshold = select((low <= cut) & (cut < high), cut, low);
  low.store(cuts.lows);
  high.store(cuts.highs);
  threshold.store(cuts.thresholds);
  if (node.layout == Layout::responses) return;  // The caller scores several outputs itself.

  Quad n_left;
  const Sides sides(sum_left<T>(node, threshold, cuts, n_left), Quad::all(node.weight));
  Quad squares = Quad::all(0);
  for (std::size_t s = node.layout == Layout::two_classes ? 1 : 0; s < node.n_sums; ++s) {
    squares = squares +
              sides.squared_excess(Quad::load(cuts.left + s * n_lanes), Quad::all(node.totals[s]));
  }
  const Quad allowed =
      rows_allowed(node, n_left) & sides.heavy_enough(Quad::all(node.min_side_weight));
  select(allowed, sides.gain(squares), Quad::all(no_score)).store(cuts.scores);

  sides.left.store(cuts.left_weights);
}

/// Four of a row's values, and their extremes over the rows so far.
template <class T>
struct Extremes {
  Quad low = Quad::all(infinity);
  Quad high = Quad::all(-infinity);

  STILLWOOD_INLINE Extremes() {
  }  // NOLINT(modernize-use-equals-default): it needs this level's target.
  STILLWOOD_INLINE void add(const Quad& value, double* to) {
    value.store(to);
    low = min(value, low);
    high = max(value, high);
  }
  STILLWOOD_INLINE void add(double a, double b, double c, double d, double* to) {
    add(quad(a, b, c, d), to);
  }
  STILLWOOD_INLINE Quad lows() const { return low; }
  STILLWOOD_INLINE Quad highs() const { return high; }
};

template <>
struct Extremes<float> {
  using Floats = VectorOf<float, n_lanes>::Type;
  Floats low = Floats{} + HUGE_VALF;
  Floats high = Floats{} - HUGE_VALF;

  STILLWOOD_INLINE void add(float a, float b, float c, float d, float* to) {
    const Floats value = {a, b, c, d};
    std::memcpy(to, &value, sizeof value);
    low = low < value ? low : value;
    high = high > value ? high : value;
  }
  STILLWOOD_INLINE Quad lows() const { return quad(low[0], low[1], low[2], low[3]); }
  STILLWOOD_INLINE Quad highs() const { return quad(high[0], high[1], high[2], high[3]); }
};

/// Tries four columns of a table that have no gaps.
template <class T>
void cut_columns(const NodeView& node, const void* table, std::ptrdiff_t row_stride,
                 RandomCuts& cuts) {
  const auto [a, b, c, d] = cuts.columns;
  T* const values = static_cast<T*>(cuts.values);
  const Row* const rows = node.rows;

  Extremes<T> extremes;
  for (std::size_t i = 0, size = node.size; i < size; ++i) {
    const T* const row = opaque(static_cast<const T*>(table) + rows[i].index * row_stride);
    extremes.add(row[a], row[b], row[c], row[d], values + i * n_lanes);
  }
  cut_and_score<T>(node, extremes.lows(), extremes.highs(), cuts);
}

/// Tries four combinations of the columns of a row-major table. Their values are doubles.
inline void cut_combinations(const NodeView& node, const float* table, std::size_t row_stride,
                             const Combinations& combinations, RandomCuts& cuts) {
  auto* const values = static_cast<double*>(cuts.values);
  const std::size_t n_terms = combinations.n_terms;
  Extremes<double> extremes;
  for (std::size_t i = 0, size = node.size; i < size; ++i) {
    const float* const row = table + node.rows[i].index * row_stride;
    Quad value = Quad::all(0);
    for (std::size_t j = 0; j < n_terms; ++j) {
      value = value + Quad::load(combinations.weights[j]) * Quad::all(row[combinations.columns[j]]);
    }
    extremes.add(value, values + i * n_lanes);
  }
  cut_and_score<double>(node, extremes.lows(), extremes.highs(), cuts);
}

/// Moves the rows whose value is at most `threshold` to the front, keeping the order within each
/// side, and counts them. `lane` points at the first row's value; `spare` has room for the node.
template <class T>
std::size_t partition_lane(const NodeView& node, const void* lane, double threshold, Row* spare) {
  const T* const values = static_cast<const T*>(lane);
  Row* const rows = node.rows;
  const std::size_t size = node.size;
  std::size_t n_left = 0;
  std::size_t i = 0;
#if STILLWOOD_WIDTH >= 4
  for (; i + 8 <= size; i += 8) {
    __m256i fours[2];
    int sets[2];
#pragma GCC unroll 2
    for (std::size_t k = 0; k < 2; ++k) {
      const T* const at = values + (i + 4 * k) * n_lanes;
      const Quad left =
          quad(at[0], at[n_lanes], at[2 * n_lanes], at[3 * n_lanes]) <= Quad::all(threshold);
      sets[k] = _mm256_movemask_pd(left.part[0]);
      std::memcpy(&fours[k], rows + i + 4 * k, sizeof fours[k]);
    }
#pragma GCC unroll 2
    for (std::size_t k = 0; k < 2; ++k) {
      Row* const targets[] = {rows + n_left, spare + (i + 4 * k - n_left)};
#pragma GCC unroll 2
      for (int side = 0; side < 2; ++side) {
        __m256i order;
        std::memcpy(&order, row_shuffles.halves[sets[k] ^ (15 * side)], sizeof order);
        const __m256i packed = _mm256_permutevar8x32_epi32(fours[k], order);
        std::memcpy(targets[side], &packed, sizeof packed);
      }
      n_left += row_shuffles.sizes[sets[k]];
    }
  }
#endif
  for (; i < size; ++i) {
    const Row row = rows[i];
    std::memcpy(rows + n_left, &row, sizeof row);
    std::memcpy(spare + (i - n_left), &row, sizeof row);
    n_left += values[i * n_lanes] <= threshold;
  }
  std::memcpy(rows + n_left, spare, (size - n_left) * sizeof(Row));
  return n_left;
}
