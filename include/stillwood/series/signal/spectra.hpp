// The spectra of a channel: plain, tapered, and of its envelope.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "stillwood/series/signal/fourier.hpp"
#include "stillwood/series/signal/signal.hpp"

namespace stillwood::detail {

/// Frequencies that carry an envelope, in 32nds of the sample rate.
struct Carrier {
  std::size_t low;
  std::size_t high;
  std::size_t rate;  ///< At which the envelope is sampled: a power of two, at least high - low.
};

/// One per thread. Each function returns the number of amplitudes that it has written.
class Spectra {
 public:
  /// The points of the transform of a tapered series. Bin k is k / size of the sample rate.
  static std::size_t tapered_size(std::size_t length) {
    return padded_size(std::max<std::size_t>(length, 32));
  }

  /// The amplitudes at 0, 1, 2 ... cycles per series. The series is first interpolated, as one
  /// period, to a power of two; unlike padding, that keeps a bin at each whole frequency.
  std::size_t plain(Span<const double> values, double* amplitudes) {
    const std::size_t n = values.size();
    const std::size_t size = padded_size(n);
    const int bits = bit_width(size - 1);
    const double step = 1 / real(size);
    other_.transform(size, [&](std::size_t i) {
      const std::size_t at = i * n >> bits;
      const double share = real(i * n & (size - 1)) * step;
      const double next = values[at + 1 == n ? 0 : at + 1];
      return Fourier::Point{values[at] - values[0] + (next - values[at]) * share, 0};
    });
    amplitudes[0] = std::abs(values[0] + other_[0].x * step);
    for (std::size_t k = 1; k <= n / 2; ++k) amplitudes[k] = std::sqrt(other_[k].power()) * step;
    return n / 2 + 1;
  }

  /// Transforms a series for `tapered` and `envelope`: less its mean, tapered, and padded with
  /// zeros. The taper is (1 - u^2)^2, whose leakage falls as fast as that of Hann's window, and
  /// which needs no cosine.
  void load_tapered(Span<const double> values) {
    const std::size_t n = values.size();
    const double step = 1 / real(n);
    const auto taper = [&](std::size_t t) {
      return square(1 - square(real(2 * t + 1) * step - 1));
    };
    double total = 0;
    double mean = 0;
    for (std::size_t t = 0; t < n; ++t) {
      total += taper(t);
      mean += taper(t) * (values[t] - values[0]);
    }
    mean /= total;
    const double scale = 2 / total;
    size_ = tapered_size(n);
    tapered_.transform(size_, [&](std::size_t t) {
      return Fourier::Point{t < n ? taper(t) * scale * (values[t] - values[0] - mean) : 0, 0};
    });
  }

  /// A sine that lies on a bin shows as its own amplitude.
  std::size_t tapered(double* amplitudes) const {
    for (std::size_t k = 0; k <= size_ / 2; ++k) amplitudes[k] = std::sqrt(tapered_[k].power());
    return size_ / 2 + 1;
  }

  /// How deeply the power in a band is modulated at each frequency, relative to its mean. The
  /// band's bins, transformed by themselves, are its analytic signal: backwards and shifted in
  /// frequency, neither of which changes the result.
  std::size_t envelope(const Carrier& carrier, double* depths) {
    const std::size_t unit = size_ / 32;
    const std::size_t size = carrier.rate * unit;
    other_.transform(size, [&](std::size_t i) {
      const std::size_t k = carrier.low * unit + i;
      return k < carrier.high * unit ? tapered_[k] : Fourier::Point{0, 0};
    });
    double total = 0;
    for (std::size_t t = 0; t < size; ++t) total += other_[t].power();
    const double scale = total > 1e-290 ? 2 / total : 0;
    powers_.transform(size,
                      [&](std::size_t t) { return Fourier::Point{other_[t].power() * scale, 0}; });
    for (std::size_t k = 0; k <= size / 2; ++k) depths[k] = std::sqrt(powers_[k].power());
    return size / 2 + 1;
  }

 private:
  Fourier tapered_;
  std::size_t size_ = 0;
  Fourier other_;
  Fourier powers_;
};

}  // namespace stillwood::detail
