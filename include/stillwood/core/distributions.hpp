// The normal and chi-squared distribution functions, the same bits on every processor.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "stillwood/core/math.hpp"

namespace stillwood::detail {

inline double normal_density(double z) { return 0.3989422804014327 * exp(-z * z / 2); }

/// P(Z > z) for z >= 0, accurate relative to its own size. Slow.
inline double normal_tail(double z) {
  if (z < 2) {
    double term = z;
    double sum = z;
    for (int k = 3; k < 80; k += 2) sum += term *= z * z / k;
    return 0.5 - normal_density(z) * sum;
  }
  double fraction = z;  // Laplace's continued fraction
  for (int k = 200; k > 0; --k) fraction = z + k / fraction;
  return normal_density(z) / fraction;
}

/// P(Z <= z) to within 4e-12, from Taylor polynomials on a grid. Exactly 0 or 1 past `reach`.
class NormalCdf {
 public:
  static constexpr double reach = 8.5;

  static const NormalCdf& instance() {
    static const NormalCdf table;
    return table;
  }

  double operator()(double z) const {
    const double position = (std::min(reach, std::max(-reach, z)) + reach) * steps;
    const auto knot = (static_cast<int>(2 * position) + 1) >> 1;
    const double h = position - knot;
    const auto& c = knots_[static_cast<std::size_t>(knot)];
    const double h2 = h * h;
    return c[0] + (c[1] * h + h2 * ((c[2] + c[3] * h) + h2 * (c[4] + c[5] * h)));
  }

 private:
  static constexpr int steps = 16;  // knots per unit
  static constexpr auto n_knots = static_cast<std::size_t>(2 * reach * steps) + 1;

  NormalCdf() {
    for (std::size_t k = 1; k + 1 < n_knots; ++k) {
      const double z = static_cast<double>(k) / steps - reach;
      const double hermite[] = {1, -z, z * z - 1, 3 * z - z * z * z, square(z * z - 3) - 6};
      knots_[k][0] = z < 0 ? normal_tail(-z) : 1 - normal_tail(z);
      double factor = normal_density(z);
      for (std::size_t order = 1; order <= 5; ++order) {
        factor /= static_cast<double>(order * steps);
        knots_[k][order] = factor * hermite[order - 1];
      }
    }
    knots_.back()[0] = 1;
  }

  std::array<std::array<double, 6>, n_knots> knots_{};
};

/// P(X > x) for a chi-squared X.
inline double chi_squared_tail(double x, std::size_t degrees) {
  if (x <= 0) return 1;
  const bool odd = degrees % 2 == 1;
  double tail = odd ? 2 * normal_tail(std::sqrt(x)) : 0;
  // The terms are summed from their logarithms: the first ones underflow at many degrees.
  double log_term = odd ? log(x * 0.6366197723675814) / 2 - x / 2 : -x / 2;
  for (std::size_t k = odd ? 3 : 2; k <= degrees; k += 2) {
    tail += exp(log_term);
    log_term += log(x / static_cast<double>(k));
  }
  return tail;
}

/// The x whose chi-squared tail is `significance`.
inline double chi_squared_critical(double significance, std::size_t degrees) {
  if (significance >= 1) return 0;
  if (significance <= 0) return infinity;
  double low = 0;
  double high = 4 * static_cast<double>(degrees) + 2000;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (chi_squared_tail(middle, degrees) > significance ? low : high) = middle;
  }
  return high;
}

/// Half the Poisson deviance of y from a mean: y log(y / mean) - y + mean. Both are at least 0, and
/// a mean of 0 is taken to be exact.
inline double half_deviance(double y, double mean) {
  if (!(mean > 0 && y > 0)) return std::max(mean, 0.0);
  // Near the mean the three terms cancel. There log(y / mean) = 2 atanh v leaves a short series.
  const double v = (y - mean) / (y + mean);
  if (std::abs(v) > 0.05) return y * (log(y) - log(mean)) - (y - mean);
  const double z = v * v;
  const double tail = 1. / 3 + z * (1. / 5 + z * (1. / 7 + z * (1. / 9 + z * (1. / 11 + z / 13))));
  return (y - mean) * v + 2 * y * v * z * tail;
}

}  // namespace stillwood::detail
