// Gauss-Legendre quadrature on [0, 1]. A rule of n points integrates every polynomial of a degree
// below 2n exactly, with positive weights. The same bits on every processor.
#pragma once

#include <cstddef>
#include <vector>

namespace stillwood::detail {

struct Quadrature {
  explicit Quadrature(std::size_t size) {
    const auto n = static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) {
      // Newton's method on the Legendre polynomial, from a guess that is good to two digits.
      double root = cosine(3.141592653589793 * (static_cast<double>(i) + 0.75) / (n + 0.5));
      double slope = 1;
      for (int step = 0; step < 6; ++step) {
        double value = root;
        double below = 1;
        for (std::size_t degree = 2; degree <= size; ++degree) {
          const auto k = static_cast<double>(degree);
          const double next = ((2 * k - 1) * root * value - (k - 1) * below) / k;
          below = value;
          value = next;
        }
        slope = n * (below - root * value) / ((1 - root) * (1 + root));
        root -= value / slope;
      }
      points.push_back((1 - root) / 2);
      weights.push_back(1 / ((1 - root) * (1 + root) * slope * slope));
    }
  }

  std::vector<double> points;
  std::vector<double> weights;

 private:
  /// For an angle from 0 to pi.
  static double cosine(double angle) {
    double sum = 1;
    for (int k = 30; k > 0; k -= 2) sum = 1 - sum * angle * angle / (k * (k - 1));
    return sum;
  }
};

}  // namespace stillwood::detail
