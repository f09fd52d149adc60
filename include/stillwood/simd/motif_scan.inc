// See motif_scan.hpp.

using Floats = VectorOf<float, 2 * register_width>::Type;
using Counts = VectorOf<std::int32_t, 2 * register_width>::Type;
inline constexpr std::size_t n_floats = 2 * register_width;

STILLWOOD_INLINE Floats load_floats(const float* from) {
  Floats values;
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

/// Writes the windows that start at x[0] .. x[size - 1] as windows[point * window_stride + start].
/// Those past the last are made infinitely far from any pattern.
inline void make_windows(const WindowShape& shape, const double* x, std::size_t size,
                         float* windows) {
  using Run = Pack<8>;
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
      double roots[Run::size];
      squares.store(roots);
      for (double& root : roots) root = __builtin_sqrt(root);
      scale = scale / Run::load(roots);
    }
    for (std::size_t j = 0; j < n_points; ++j) {
      store_floats((Run::load(points + j * step) - first - mean) * scale,
                   windows + j * window_stride + at);
    }
  }
  store_floats(Pack<2 * n_floats>::all(infinity), windows + size);
}

/// Writes a pattern's squared distance to each window, and adds them to its scan.
inline void scan_windows(const float* windows, std::size_t size, const float* levels,
                         std::size_t n_points, float radius, float* distances, Scan& scan) {
  Floats least = scan.least - Floats{};
  Counts matches = {};
  for (std::size_t at = 0; at < size; at += 2 * n_floats) {
    Floats sums[2] = {};
    for (std::size_t j = 0; j < n_points; ++j) {
      const float* const points = windows + j * window_stride + at;
      const Floats low = load_floats(points) - levels[j];
      const Floats high = load_floats(points + n_floats) - levels[j];
      sums[0] += unfused(low * low);
      sums[1] += unfused(high * high);
    }
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      const Floats sum = sums[half];
      std::memcpy(distances + at + half * n_floats, &sum, sizeof sum);
      least = sum < least ? sum : least;
      matches -= sum <= radius;
    }
  }
  Scan total = scan;
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < n_floats; ++lane) {
    total.least = least[lane] < total.least ? least[lane] : total.least;
    total.n_matches += matches[lane];
  }
  scan = total;
}
