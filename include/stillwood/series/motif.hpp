// The short patterns of a pattern forest. Unlike a Pattern, a motif has one part, of a few equally
// spaced points, and may be matched whatever the level and scale of the series around it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <tuple>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/series/views.hpp"
#include "stillwood/simd/motif_scan.hpp"

namespace stillwood {

namespace limits {
inline constexpr std::size_t motif_points = 32;
}

inline const char* name_of(Invariance invariance) {
  constexpr const char* names[] = {"none", "level", "level and scale"};
  return names[static_cast<int>(invariance)];
}

/// How windows are taken from a series: `n_points` points, `step` apart, each the mean of `width`
/// values of a view. In a view too short for them, the step and the width shrink until they fit.
struct Frame {
  View view = View::values;
  std::size_t channel = 0;
  std::size_t n_points = 1;
  std::size_t step = 1;
  std::size_t width = 1;
  Invariance invariance = Invariance::none;

  std::size_t span() const { return (n_points - 1) * step + width; }

  Frame fitted_to(std::size_t length) const {
    if (span() <= length) return *this;
    Frame fitted = *this;
    fitted.step = std::min(step, length / n_points);
    fitted.width = std::min(width, std::max<std::size_t>(fitted.step, 1));
    return fitted;
  }

  auto key() const { return std::tie(view, channel, width, step, n_points, invariance); }
};

/// A stretch of a series, in shares of its length.
struct Stretch {
  double begin = 0;
  double end = 1;
};

struct Motif {
  Frame frame;
  std::vector<double> levels;        ///< One per point, centred and scaled as a window is.
  std::array<double, 2> radii = {};  ///< The squared distances of a close and of a loose match.
  Stretch origin;                    ///< Where it was cut from its training series.
};

namespace detail {

/// One view of one channel, ready for frames. One per thread.
class MotifScanner {
 public:
  struct Result : Scan {
    std::size_t start = 0;  ///< Of the first nearest window.
  };

  /// The view must stay as it is until the next call.
  void load(Span<const double> view) {
    view_ = view;
    width_ = 0;
    means_.load(view);
    const auto [low, high] = std::minmax_element(view.begin(), view.end());
    // Without a floor, scaling would blow the rounding of a flat stretch up into a shape.
    shape_.floor = std::max(square(0x1p-20 * (*high - *low)), std::numeric_limits<double>::min());
  }

  /// Returns the number of windows.
  std::size_t set_frame(const Frame& asked) {
    frame_ = asked.fitted_to(view_.size());
    shape_ = {frame_.n_points, frame_.step, frame_.invariance, shape_.floor};
    if (frame_.width != width_) {
      width_ = frame_.width;
      double* const points = room(points_, view_.size() + overrun);
      if (width_ == 1) std::copy(view_.begin(), view_.end(), points);
      for (std::size_t t = 0; width_ > 1 && t + width_ <= view_.size(); ++t)
        points[t] = means_(t, width_);
    }
    return n_windows();
  }

  /// As it fits the view.
  const Frame& frame() const { return frame_; }
  std::size_t n_windows() const { return view_.size() - frame_.span() + 1; }

  std::vector<double> window(std::size_t start) const {
    std::vector<double> levels(frame_.n_points);
    make_window(shape_, &points_[start], levels.data());
    return levels;
  }

  /// Scans motifs of the frame, and calls `take(motif, first, distances)` on each chunk of squared
  /// distances after it has been added to the motif's result.
  template <class Take>
  void scan(Span<const Motif> motifs, Result* results, Monitor& monitor, Take take) {
    const auto make = STILLWOOD_KERNEL(make_windows);
    const auto compare = STILLWOOD_KERNEL(scan_windows);
    double* const windows = room(windows_, (limits::motif_points + 1) * window_stride);
    double* const distances = windows + limits::motif_points * window_stride;
    std::fill_n(results, motifs.size(), Result());
    for (std::size_t first = 0; first < n_windows(); first += window_chunk) {
      const std::size_t size = std::min(window_chunk, n_windows() - first);
      make(shape_, &points_[first], size, windows);
      for (std::size_t m = 0; m < motifs.size(); ++m) {
        const Motif& motif = motifs[m];
        compare(windows, size, motif.levels.data(), frame_.n_points, motif.radii.data(), distances,
                results[m]);
        take(m, first, Span<const double>(distances, size));
      }
      if ((unpolled_ += motifs.size()) < 4096) continue;
      unpolled_ = 0;
      monitor.poll();
    }
  }

  /// The same, finding the start of the nearest window for the motifs for which `wants_start`.
  template <class WantsStart>
  void scan_with_starts(Span<const Motif> motifs, Result* results, Monitor& monitor,
                        WantsStart wants_start) {
    double* const least = room(least_, motifs.size());
    std::fill_n(least, motifs.size(), infinity);
    scan(motifs, results, monitor,
         [&](std::size_t m, std::size_t first, Span<const double> distances) {
           if (!wants_start(m) || !(results[m].least < least[m])) return;
           least[m] = results[m].least;
           const double* const found = std::find(distances.begin(), distances.end(), least[m]);
           results[m].start = first + static_cast<std::size_t>(found - distances.begin());
         });
  }

 private:
  Span<const double> view_;
  StretchMeans means_;
  Frame frame_;
  WindowShape shape_;
  std::size_t width_ = 0;  // That of points_.
  std::vector<double> points_;
  std::vector<double> windows_;
  std::vector<double> least_;
  std::size_t unpolled_ = 0;
};

}  // namespace detail
}  // namespace stillwood
