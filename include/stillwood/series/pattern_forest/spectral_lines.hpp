// The frequencies at which the training series have lines, as a machine's shafts, gears and
// bearings make them. A line that is lost in one series' noise stands out in the mean of many.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/series/signal/views.hpp"

namespace stillwood::detail {

/// The mean of some spectra of one size, each relative to its own floor of noise.
class LineFinder {
 public:
  void add(Span<const double> amplitudes) {
    constexpr std::size_t block = 64;
    constexpr std::size_t stride = 2;  // Neighbouring bins are much alike.
    sums_.resize(amplitudes.size());
    ++n_spectra_;
    const std::size_t n_blocks = std::max<std::size_t>(sums_.size() / block, 1);
    for (std::size_t b = 0; b < n_blocks; ++b) {
      const std::size_t begin = b * sums_.size() / n_blocks;
      const std::size_t end = (b + 1) * sums_.size() / n_blocks;
      some_.clear();
      for (std::size_t k = begin; k < end; k += stride) some_.push_back(amplitudes[k]);
      const auto median = some_.begin() + static_cast<std::ptrdiff_t>(some_.size() / 2);
      std::nth_element(some_.begin(), median, some_.end());
      for (std::size_t k = begin; *median > 0 && k < end; ++k)
        sums_[k] += std::min(amplitudes[k] / *median, 1e6);
    }
  }

  std::size_t n_bins() const { return sums_.size(); }

  /// The bins of the peaks that noise would not make, from the highest down.
  std::vector<std::size_t> lines() const {
    // Of noise's amplitude over such an estimate of its median.
    constexpr double mean = 1.1;
    constexpr double deviation = 0.6;
    const double least = mean * real(n_spectra_) + 5 * deviation * std::sqrt(real(n_spectra_));
    std::vector<std::size_t> bins;
    for (std::size_t k = 2; k + 2 < sums_.size(); ++k) {
      const double* const peak = std::max_element(&sums_[k - 2], &sums_[k + 2] + 1);
      if (peak == &sums_[k] && *peak > least) bins.push_back(k);
    }
    std::stable_sort(bins.begin(), bins.end(),
                     [&](std::size_t a, std::size_t b) { return sums_[a] > sums_[b]; });
    return bins;
  }

 private:
  std::vector<double> sums_;
  std::vector<double> some_;
  std::size_t n_spectra_ = 0;
};

}  // namespace stillwood::detail
