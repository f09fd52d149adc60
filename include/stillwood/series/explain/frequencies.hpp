// The shares of a pattern forest's tests on spectra, by frequency. A test on a band's highest peak
// gives its share to that peak. Any other spreads it evenly over its band.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/series/signal/test_pool.hpp"

namespace stillwood {

/// A spectrum of each channel of one series, and each frequency's share of its prediction.
struct FrequencyShares {
  std::size_t n_bins = 0;
  double step = 0;  ///< From one bin to the next, as a share of the sample rate. The first is at 0.
  /// By channel and bin. For an envelope, the greatest depth of modulation in any band.
  std::vector<double> amplitudes;
  std::vector<double> values;  ///< By channel, then by bin, then by output.
};

namespace detail {

/// `shares` has `width` for each feature.
inline FrequencyShares frequency_shares(const TestPool& pool, const Signal& signal,
                                        const std::vector<double>& shares, std::size_t width,
                                        bool of_envelopes) {
  const std::size_t size = Spectra::tapered_size(signal.length());
  const std::size_t n_bins = size / (of_envelopes ? 4 : 2) + 1;
  const std::size_t n_channels = signal.n_channels();
  FrequencyShares found{n_bins, 1 / real(size), std::vector<double>(n_channels * n_bins),
                        std::vector<double>(n_channels * n_bins * width)};
  std::vector<std::vector<std::size_t>> by_channel(n_channels);
  for (std::size_t f = pool.motif_tests.size(); f < pool.first_case_test(); ++f) {
    const std::size_t channel = pool.interval_test(f)->channel;
    if (channel < n_channels) by_channel[channel].push_back(f);
  }
  ViewMaker views;
  for (std::size_t c = 0; c < n_channels; ++c) {
    bool again = false;
    for (const View view : spectral_views) {
      if (is_envelope(view) != of_envelopes || is_absent(signal.channel(c))) continue;
      const Span<const double> own =
          views.make(view, signal.channel(c), std::exchange(again, true));
      double* const drawn = &found.amplitudes[c * n_bins];
      for (std::size_t k = 0; is_tapered(view) && k < own.size(); ++k)
        drawn[k] = std::max(drawn[k], own[k]);
      for (const std::size_t f : by_channel[c]) {
        const IntervalTest& test = *pool.interval_test(f);
        if (test.view != view) continue;
        auto [first, count] = IndexRange(test.stretch, own.size());
        if (test.statistic == IntervalStatistic::maximum ||
            test.statistic == IntervalStatistic::prominence) {
          first = static_cast<std::size_t>(
              std::max_element(&own[first], &own[first] + std::exchange(count, 1)) - own.begin());
        }
        for (std::size_t k = first; k < first + count; ++k) {
          // The plain spectrum's bins are whole cycles per series.
          const std::size_t bin = is_tapered(view) ? k : k * size / signal.length();
          for (std::size_t s = 0; s < width; ++s)
            found.values[(c * n_bins + bin) * width + s] += shares[f * width + s] / real(count);
        }
      }
    }
  }
  return found;
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
