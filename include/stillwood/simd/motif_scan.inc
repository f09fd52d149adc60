// See motif_scan.hpp.

using Places = Pack<STILLWOOD_WIDTH == 2 ? 4 : 8>;

/// Writes the windows that start at x[0] .. x[size - 1] as windows[point * window_stride + start].
/// Those past the last are made infinitely far from any pattern.
inline void make_windows(const WindowShape& shape, const double* x, std::size_t size,
                         double* windows) {
  const std::size_t n_points = shape.n_points;
  const bool centred = shape.invariance != Invariance::none;
  for (std::size_t at = 0; at < size; at += Places::size) {
    const Places first = centred ? Places::load(x + at) : Places::all(0);
    const auto point = [&](std::size_t j) { return x + at + j * shape.step; };
    Places mean = Places::all(0);
    Places scale = Places::all(1);
    for (std::size_t j = 0; centred && j < n_points; ++j)
      mean = mean + (Places::load(point(j)) - first);
    mean = mean / Places::all(static_cast<double>(n_points));
    if (shape.invariance == Invariance::level_and_scale) {
      Places squares = Places::all(shape.floor);
      for (std::size_t j = 0; j < n_points; ++j) {
        const Places deviation = Places::load(point(j)) - first - mean;
        squares = squares + deviation * deviation;
      }
      double roots[Places::size];
      squares.store(roots);
      for (double& root : roots) root = __builtin_sqrt(root);
      scale = scale / Places::load(roots);
    }
    for (std::size_t j = 0; j < n_points; ++j) {
      ((Places::load(point(j)) - first - mean) * scale).store(windows + j * window_stride + at);
    }
  }
  Places::all(infinity).store(windows + size);
}

/// Writes a pattern's squared distance to each window, and adds them to its scan.
inline void scan_windows(const double* windows, std::size_t size, const double* levels,
                         std::size_t n_points, const double* radii, double* distances, Scan& scan) {
  const Places one = Places::all(1);
  Places least = Places::all(scan.least);
  Places near = Places::all(0);
  Places wide = Places::all(0);
  for (std::size_t at = 0; at < size; at += Places::size) {
    Places sum = Places::all(0);
#pragma GCC unroll 2
    for (std::size_t j = 0; j < n_points; ++j) {
      const Places gap = Places::load(windows + j * window_stride + at) - Places::all(levels[j]);
      sum = sum + gap * gap;
    }
    sum.store(distances + at);
    least = min(sum, least);
    near = near + ((sum <= Places::all(radii[0])) & one);
    wide = wide + ((sum <= Places::all(radii[1])) & one);
  }
  Scan total{scan.least, {0, 0}};
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < Places::size; ++lane) {
    total.least = least[lane] < total.least ? least[lane] : total.least;
    total.counts[0] += near[lane];
    total.counts[1] += wide[lane];
  }
  scan = {total.least, {scan.counts[0] + total.counts[0], scan.counts[1] + total.counts[1]}};
}
