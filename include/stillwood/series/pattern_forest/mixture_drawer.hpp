// Drawing a mixture of channels: the direction that best tells the means of two random series
// apart, given how the channels vary together. It is Fisher's discriminant, so no channel's units
// matter, and it needs no target. With the covariance of all instants it brings out directions in
// which the series differ little. With that within a series it sees through the sensors' noise, to
// a state that changes slowly, such as wear.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "stillwood/core/random.hpp"
#include "stillwood/series/signal/mixture.hpp"

namespace stillwood::detail {

/// Solves `matrix` x = `right` in place. The matrix is positive definite, so it needs no pivots.
inline void solve_definite(std::vector<double>& matrix, std::vector<double>& right) {
  const std::size_t n = right.size();
  for (std::size_t pivot = 0; pivot < n; ++pivot) {
    for (std::size_t i = 0; i < n; ++i) {
      if (i == pivot) continue;
      const double factor = matrix[i * n + pivot] / matrix[pivot * n + pivot];
      for (std::size_t j = pivot; j < n; ++j) matrix[i * n + j] -= factor * matrix[pivot * n + j];
      right[i] -= factor * right[pivot];
    }
  }
  for (std::size_t i = 0; i < n; ++i) right[i] /= matrix[i * n + i];
}

/// The covariances of some channels, from a sample of the series' instants. `within` a
/// series, they are those of the steps from one of its instants to another.
inline std::vector<double> covariances(const std::vector<const Signal*>& signals,
                                       const std::vector<std::size_t>& channels, bool within,
                                       Random& random) {
  constexpr std::size_t n_instants = 512;
  const std::size_t n = channels.size();
  std::vector<double> values(n * n_instants);
  for (std::size_t i = 0; i < n_instants; ++i) {
    const Signal& signal = *signals[random.below(signals.size())];
    const std::size_t t = random.below(signal.length());
    const std::size_t other = within ? random.below(signal.length()) : 0;
    for (std::size_t c = 0; c < n; ++c) {
      const Span<const double> channel = signal.channel(channels[c]);
      values[c * n_instants + i] = channel[t] - (within ? channel[other] : 0);
    }
  }
  std::vector<double> matrix(n * n);
  for (std::size_t c = 0; c < n; ++c) {
    const Span<double> row(&values[c * n_instants], n_instants);
    double mean = 0;
    average_segments(row, {&mean, 1});
    for (double& value : row) value -= mean;
    for (std::size_t d = 0; d <= c; ++d) {
      matrix[c * n + d] = matrix[d * n + c] =
          dot(row.data(), &values[d * n_instants], row.size()) / n_instants;
    }
  }
  return matrix;
}

inline Mixture draw_mixture(const std::vector<const Signal*>& signals, bool within,
                            Random& random) {
  constexpr double shrinkage = 0.05;
  std::vector<std::size_t> channels(signals[0]->n_channels());
  std::iota(channels.begin(), channels.end(), std::size_t{0});
  const std::size_t n = std::min(channels.size(), limits::mixed_channels);
  random.shuffle_front(channels, n);
  channels.resize(n);
  std::sort(channels.begin(), channels.end());

  // In units of each channel's standard deviation. A constant channel gets no weight.
  std::vector<double> matrix = covariances(signals, channels, within, random);
  std::vector<double> units(n);
  std::vector<double> direction(n);
  const Signal* const pair[] = {signals[random.below(signals.size())],
                                signals[random.below(signals.size())]};
  for (std::size_t c = 0; c < n; ++c) {
    units[c] = matrix[c * n + c] > 0x1p-1000 ? 1 / std::sqrt(matrix[c * n + c]) : 0;
    double means[2];
    for (const int s : {0, 1}) average_segments(pair[s]->channel(channels[c]), {&means[s], 1});
    direction[c] = std::clamp((means[0] - means[1]) * units[c], -1e6, 1e6);
  }
  for (std::size_t c = 0; c < n; ++c) {
    for (std::size_t d = 0; d < n; ++d) matrix[c * n + d] *= units[c] * units[d];
    matrix[c * n + c] += shrinkage;
  }
  solve_definite(matrix, direction);
  const double squares = dot(direction.data(), direction.data(), direction.size());
  Mixture mixture;
  for (std::size_t c = 0; c < n; ++c) {
    mixture.push_back({channels[c], direction[c] * units[c],
                       squares > 0 ? square(direction[c]) / squares : 1 / real(n)});
  }
  return mixture;
}

}  // namespace stillwood::detail
