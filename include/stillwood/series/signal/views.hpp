// The views of a channel that a pattern forest's tests look at. Each has at least one value.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/math.hpp"
#include "stillwood/core/scratch.hpp"
#include "stillwood/series/signal/spectra.hpp"

namespace stillwood {

enum class View : std::uint8_t {
  values,
  difference,
  smoothed_difference,  ///< The mean of five differences.
  second_difference,
  absolute_difference,
  spectrum,          ///< The amplitude at 0, 1, 2 ... cycles per series, up to half its length.
  tapered_spectrum,  ///< It shows a weak tone beside a strong one.
  /// The spectra of the power in four bands, which show how often a resonance is struck.
  envelope_spectrum,
  high_envelope_spectrum,
  middle_envelope_spectrum,
  low_envelope_spectrum
};

inline const char* name_of(View view) {
  constexpr const char* names[] = {"values",
                                   "difference",
                                   "smoothed difference",
                                   "second difference",
                                   "absolute difference",
                                   "spectrum",
                                   "tapered spectrum",
                                   "envelope spectrum",
                                   "high band's envelope spectrum",
                                   "middle band's envelope spectrum",
                                   "low band's envelope spectrum"};
  return names[static_cast<int>(view)];
}

namespace detail {

inline constexpr View spectral_views[] = {View::spectrum,
                                          View::tapered_spectrum,
                                          View::envelope_spectrum,
                                          View::high_envelope_spectrum,
                                          View::middle_envelope_spectrum,
                                          View::low_envelope_spectrum};

inline bool is_spectral(View view) { return view >= View::spectrum; }
inline bool is_tapered(View view) { return view >= View::tapered_spectrum; }
inline bool is_envelope(View view) { return view >= View::envelope_spectrum; }

inline Carrier carrier_of(View envelope) {
  constexpr Carrier carriers[] = {{1, 16, 16}, {8, 16, 8}, {4, 8, 4}, {1, 4, 4}};
  return carriers[static_cast<int>(envelope) - static_cast<int>(View::envelope_spectrum)];
}

/// Where a spectral view ends, as a share of the sample rate.
inline double top_frequency(View view) {
  return is_envelope(view) ? real(carrier_of(view).rate) / 64 : 0.5;
}

/// One per thread.
class ViewMaker {
 public:
  /// Valid until the next call. `again` says that the last call was for the same values.
  Span<const double> make(View view, Span<const double> x, bool again = false) {
    has_tapered_ &= again;
    if (view == View::values) return x;
    const std::size_t n = x.size();
    double* const out = room(values_, Spectra::tapered_size(n));
    if (view == View::spectrum) return {out, spectra_.plain(x, out)};
    if (is_tapered(view)) {
      if (!std::exchange(has_tapered_, true)) spectra_.load_tapered(x);
      return {out,
              is_envelope(view) ? spectra_.envelope(carrier_of(view), out) : spectra_.tapered(out)};
    }
    const std::size_t lost = view == View::second_difference ? 2 : 1;
    out[0] = 0;
    for (std::size_t t = 0; t + lost < n; ++t) {
      if (view == View::smoothed_difference) {
        const std::size_t first = t - std::min<std::size_t>(t, 2);
        const std::size_t last = std::min(t + 3, n - 1);
        out[t] = (x[last] - x[first]) / real(last - first);
        continue;
      }
      const double step = x[t + 1] - x[t];
      out[t] = view == View::difference            ? step
               : view == View::absolute_difference ? std::abs(step)
                                                   : x[t + 2] - x[t + 1] - step;
    }
    return {out, n > lost ? n - lost : 1};
  }

 private:
  std::vector<double> values_;
  Spectra spectra_;
  bool has_tapered_ = false;
};

/// The means of a view's stretches, from running sums about its first value.
class RangeMeans {
 public:
  void load(Span<const double> values) {
    first_ = values[0];
    double* const sums = room(sums_, values.size() + 1);
    sums[0] = 0;
    for (std::size_t t = 0; t < values.size(); ++t) sums[t + 1] = sums[t] + (values[t] - first_);
  }

  double operator()(std::size_t begin, std::size_t size) const {
    return first_ + (sums_[begin + size] - sums_[begin]) / real(size);
  }

 private:
  double first_ = 0;
  std::vector<double> sums_;
};

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
