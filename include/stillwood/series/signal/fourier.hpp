// The discrete Fourier transform, for sizes that are powers of two.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/core/scratch.hpp"

namespace stillwood::detail {

/// The least power of two that is at least `size`.
inline std::size_t padded_size(std::size_t size) { return std::size_t{1} << bit_width(size - 1); }

/// Radix 2, in place. Models depend on its rounding, and export/c/spectra.c repeats it.
class Fourier {
 public:
  struct Point {
    double x;
    double y;

    double power() const { return x * x + y * y; }
  };

  /// Transforms `input(0)` to `input(size - 1)`, which it asks for in that order.
  template <class Input>
  void transform(std::size_t size, Input input) {
    grow_tables(size);
    double* const x = room(x_, size);
    double* const y = room(y_, size);
    const int shift = bit_width(reversed_.size()) - bit_width(size);
    for (std::size_t i = 0; i < size; ++i) {
      const Point point = input(i);
      x[reversed_[i] >> shift] = point.x;
      y[reversed_[i] >> shift] = point.y;
    }
    if (size > 1) stage<1>(size, 1);
    if (size > 2) stage<2>(size, 2);
    for (std::size_t half = 4; half < size; half *= 2) stage<0>(size, half);
  }

  Point operator[](std::size_t k) const { return {x_[k], y_[k]}; }

 private:
  static Point times(Point a, Point b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

  static void join(double* __restrict x0, double* __restrict y0, double* __restrict x1,
                   double* __restrict y1, const double* cosines, const double* sines,
                   std::size_t half) {
    for (std::size_t k = 0; k < half; ++k) {
      const Point turned = times({x1[k], y1[k]}, {cosines[k], sines[k]});
      x1[k] = x0[k] - turned.x;
      y1[k] = y0[k] - turned.y;
      x0[k] += turned.x;
      y0[k] += turned.y;
    }
  }

  /// Joins pairs of transforms of `half` points. The short ones are worth loops of their own.
  template <std::size_t Half>
  void stage(std::size_t size, std::size_t given) {
    const std::size_t half = Half > 0 ? Half : given;
    for (std::size_t first = 0; first < size; first += 2 * half) {
      join(&x_[first], &y_[first], &x_[first + half], &y_[first + half], &cosines_[half],
           &sines_[half], half);
    }
  }

  /// Entry half + k of the cosines and sines is k / half of a half turn. Halving angles takes only
  /// square roots, which unlike the C library's sines are the same everywhere.
  void grow_tables(std::size_t size) {
    while (cosines_.size() < size) {
      const std::size_t half = cosines_.size();
      const double cosine = std::sqrt((1 + cosines_[half / 2 + 1]) / 2);
      const Point least{cosine, sines_[half / 2 + 1] / (2 * cosine)};
      for (std::size_t k = 0; k < half; ++k) {
        const Point even{cosines_[half / 2 + k / 2], sines_[half / 2 + k / 2]};
        const Point turn = k % 2 == 0 ? even : times(even, least);
        cosines_.push_back(turn.x);
        sines_.push_back(turn.y);
      }
    }
    for (std::size_t half = reversed_.size(); half < size; half *= 2) {
      for (std::size_t i = 0; i < half; ++i) reversed_.push_back((reversed_[i] *= 2) + 1);
    }
  }

  std::vector<double> cosines_{1, 1, 1, 0};
  std::vector<double> sines_{0, 0, 0, 1};
  std::vector<std::uint32_t> reversed_{0};  // Each index, with its bits in reverse order.
  std::vector<double> x_;
  std::vector<double> y_;
};

}  // namespace stillwood::detail
