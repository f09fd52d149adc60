// See motif_scan.hpp.

using Floats = VectorOf<float, 2 * register_width>::Type;
using Counts = VectorOf<std::int32_t, 2 * register_width>::Type;
inline constexpr std::size_t n_floats = 2 * register_width;

template <class Vector, class T>
STILLWOOD_INLINE Vector load_lanes(const T* from) {
  Vector values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

template <std::size_t N>
STILLWOOD_INLINE void store_floats(const Pack<N>& pack, float* to) {
  using Narrow = typename VectorOf<float, Pack<N>::width>::Type;
#pragma GCC unroll 8
  for (std::size_t p = 0; p < Pack<N>::n_parts; ++p) {
    const Narrow narrow = __builtin_convertvector(pack.part[p], Narrow);
    std::memcpy(to + p * Pack<N>::width, &narrow, sizeof narrow);
  }
}

/// The compilers leave square roots scalar, for the sake of errno.
template <std::size_t N>
STILLWOOD_INLINE Pack<N> square_roots(const Pack<N>& pack) {
  double values[N];
  pack.store(values);
#if STILLWOOD_WIDTH >= 4
  for (std::size_t i = 0; i < N; i += 4)
    _mm256_storeu_pd(values + i, _mm256_sqrt_pd(_mm256_loadu_pd(values + i)));
#else
  for (double& value : values) value = __builtin_sqrt(value);
#endif
  return Pack<N>::load(values);
}

/// Writes the windows that start at x[0] .. x[size - 1] as windows[point * window_stride + start].
/// Those past the last are made infinitely far from any pattern.
inline void make_windows(const WindowShape& shape, const double* x, std::size_t size,
                         float* windows) {
  using Run = Pack<register_width == 2 ? 8 : 16>;  // Several sums are under way at once.
  const std::size_t n_points = shape.n_points;
  const std::size_t step = shape.step;
  const bool centred = shape.invariance != Invariance::none;
  for (std::size_t at = 0; at < size; at += Run::size) {
    const double* const points = x + at;
    const Run first = centred ? Run::load(points) : Run::all(shape.centre);
    Run mean = Run::all(0);
    Run scale = Run::all(shape.unit);
    for (std::size_t j = 0; centred && j < n_points; ++j)
      mean = mean + (Run::load(points + j * step) - first);
    mean = mean / Run::all(static_cast<double>(n_points));
    if (shape.invariance == Invariance::level_and_scale) {
      Run squares = Run::all(shape.floor);
      for (std::size_t j = 0; j < n_points; ++j) {
        const Run deviation = Run::load(points + j * step) - first - mean;
        squares = squares + deviation * deviation;
      }
      scale = scale / square_roots(squares);
    }
    for (std::size_t j = 0; j < n_points; ++j) {
      store_floats((Run::load(points + j * step) - first - mean) * scale,
                   windows + j * window_stride + at);
    }
  }
  store_floats(Run::all(infinity), windows + size);
}

/// Adds windows `first` .. `first + size - 1` to a bank's scan. `bank` has a row of bank_size
/// radii, and then one of levels for each point. Unless it is null, `distances` gets a row for each
/// window.
inline void scan_windows(const float* windows, std::size_t first, std::size_t size,
                         const float* bank, std::size_t n_points, float* distances,
                         BankScan& scan) {
  constexpr std::size_t run = 8;  // No more than make_windows puts past the last.
  for (std::size_t lane = 0; lane < bank_size; lane += n_floats) {
    const auto radii = load_lanes<Floats>(bank + lane);
    auto least = load_lanes<Floats>(scan.least + lane);
    auto nearest = load_lanes<Counts>(scan.nearest + lane);
    auto matches = load_lanes<Counts>(scan.n_matches + lane);
    Counts number = Counts{} + static_cast<std::int32_t>(first);
    for (std::size_t at = 0; at < size; at += run) {
      Floats sums[run] = {};
      for (std::size_t j = 0; j < n_points; ++j) {
        const auto levels = load_lanes<Floats>(bank + (j + 1) * bank_size + lane);
#pragma GCC unroll 8
        for (std::size_t w = 0; w < run; ++w) {
          const Floats gaps = levels - windows[j * window_stride + at + w];
          sums[w] += unfused(gaps * gaps);
        }
      }
#pragma GCC unroll 8
      for (std::size_t w = 0; w < run; ++w) {
        const Floats sum = sums[w];
        if (distances != nullptr)
          std::memcpy(distances + (at + w) * bank_size + lane, &sum, sizeof sum);
        nearest = sum < least ? number : nearest;
        least = sum < least ? sum : least;
        matches = sum <= radii ? matches + 1 : matches;
        number += 1;
      }
    }
    std::memcpy(scan.least + lane, &least, sizeof least);
    std::memcpy(scan.nearest + lane, &nearest, sizeof nearest);
    std::memcpy(scan.n_matches + lane, &matches, sizeof matches);
  }
}
