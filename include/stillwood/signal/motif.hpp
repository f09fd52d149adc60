// The short patterns of a pattern forest. Unlike a Pattern, a motif has one part, of a few equally
// long segments. It is compared with the series' means over them, and may be matched whatever the
// level and scale of the series around it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <tuple>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/signal/views.hpp"
#include "stillwood/simd/motif_scan.hpp"

namespace stillwood {

namespace limits {
inline constexpr std::size_t motif_points = 32;
}

inline const char* name_of(Invariance invariance) {
  constexpr const char* names[] = {"none", "level", "level and scale"};
  return names[static_cast<int>(invariance)];
}

/// How windows are taken from a view: the means of `n_points` segments of `width` values each. A
/// view that is shorter than that is one window, cut into as many segments.
struct Frame {
  View view = View::values;
  std::size_t channel = 0;
  std::size_t n_points = 1;
  std::size_t width = 1;
  Invariance invariance = Invariance::none;
  /// Windows are compared as floats: less `centre`, if their level counts, and times `unit`.
  double centre = 0;
  double unit = 1;

  std::size_t span() const { return n_points * width; }
  auto key() const { return std::tie(view, channel, width, n_points, invariance, centre, unit); }
};

/// A stretch of a series, in shares of its length.
struct Stretch {
  double begin = 0;
  double end = 1;
};

struct Motif {
  Frame frame;
  std::vector<double> levels;  ///< One per segment, centred and scaled as a window is.
  double radius = 0;           ///< The squared distance within which a window is a match.
  Stretch origin;              ///< Where it was cut from its training series.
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
    double low = view[0];
    double high = view[0];
    for (const double value : view) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    // Without a floor, scaling would blow the rounding of a flat stretch up into a shape.
    shape_.floor = std::max(square(0x1p-20 * (high - low)), std::numeric_limits<double>::min());
  }

  /// Returns the number of windows.
  std::size_t set_frame(const Frame& frame) {
    const bool squeezed = frame.span() > view_.size();
    span_ = std::min(frame.span(), view_.size());
    shape_ = {frame.n_points,   squeezed ? 1 : frame.width,
              frame.invariance, shape_.floor,
              frame.centre,     frame.unit};
    double* const points = room(points_, view_.size() + limits::motif_points + overrun);
    if (squeezed) {
      average_segments(view_, {points, frame.n_points});
    } else if (frame.width == 1) {
      std::copy(view_.begin(), view_.end(), points);
    } else if (frame.width != width_) {
      for (std::size_t t = 0; t + frame.width <= view_.size(); ++t)
        points[t] = means_(t, frame.width);
    }
    width_ = squeezed ? 0 : frame.width;
    return n_windows();
  }

  /// The values of the view that a window covers.
  std::size_t span() const { return span_; }
  std::size_t n_windows() const { return view_.size() - span_ + 1; }

  Stretch stretch_of(std::size_t start) const {
    return {real(start) / real(view_.size()), real(start + span_) / real(view_.size())};
  }

  std::vector<double> window(std::size_t start) const {
    std::vector<double> levels(shape_.n_points);
    make_window(shape_, &points_[start], levels.data());
    return levels;
  }

  /// A squared distance of a scan, in the series' units.
  double unscaled(float distance) const {
    return std::min(distance, std::numeric_limits<float>::max()) / shape_.unit / shape_.unit;
  }

  /// Scans motifs of the frame, and calls `take(motif, first, distances)` on each chunk of squared
  /// distances after it has been added to the motif's result.
  template <class Take>
  void scan(Span<const Motif> motifs, Result* results, Monitor& monitor, Take take) {
    const auto make = STILLWOOD_KERNEL(make_windows);
    const auto compare = STILLWOOD_KERNEL(scan_windows);
    float* const windows = aligned_room((limits::motif_points + 1) * window_stride);
    float* const distances = windows + limits::motif_points * window_stride;
    std::fill_n(results, motifs.size(), Result());
    for (std::size_t first = 0; first < n_windows(); first += window_chunk) {
      const std::size_t size = std::min(window_chunk, n_windows() - first);
      make(shape_, &points_[first], size, windows);
      for (std::size_t m = 0; m < motifs.size(); ++m) {
        float levels[limits::motif_points];
        for (std::size_t j = 0; j < shape_.n_points; ++j) {
          levels[j] = static_cast<float>((motifs[m].levels[j] - shape_.centre) * shape_.unit);
        }
        const auto radius = static_cast<float>(motifs[m].radius * shape_.unit * shape_.unit);
        compare(windows, size, levels, shape_.n_points, radius, distances, results[m]);
        take(m, first, Span<const float>(distances, size));
      }
      unpolled_ += motifs.size();
      if (unpolled_ < 4096) continue;
      unpolled_ = 0;
      monitor.poll();
    }
  }

  /// The same, finding the start of the nearest window for each motif that `is_placed`.
  template <class IsPlaced>
  void scan_and_place(Span<const Motif> motifs, Result* results, Monitor& monitor,
                      IsPlaced is_placed) {
    float* const least = room(least_, motifs.size());
    std::fill_n(least, motifs.size(), Scan().least);
    scan(motifs, results, monitor,
         [&](std::size_t m, std::size_t first, Span<const float> distances) {
           if (!is_placed(m) || !(results[m].least < least[m])) return;
           least[m] = results[m].least;
           const float* const found = std::find(distances.begin(), distances.end(), least[m]);
           results[m].start = first + static_cast<std::size_t>(found - distances.begin());
         });
  }

 private:
  /// Starts on a cache line, so that no load straddles two.
  float* aligned_room(std::size_t size) {
    void* start = room(windows_, size + 16);
    std::size_t space = windows_.size() * sizeof(float);
    return static_cast<float*>(std::align(64, size * sizeof(float), start, space));
  }

  Span<const double> view_;
  StretchMeans means_;
  WindowShape shape_;
  std::size_t span_ = 0;
  std::size_t width_ = 0;  // That of the means in points_.
  std::vector<double> points_;
  std::vector<float> windows_;
  std::vector<float> least_;
  std::size_t unpolled_ = 0;
};

}  // namespace detail
}  // namespace stillwood
