// Sorting series into regimes, and measuring each. See model/novelty.hpp.
//
// The regimes are the leaves of a randomised tree that needs no targets. A node draws a few pairs
// of its series, lets each pair's two sides settle as in k-means, and keeps the best parting if it
// explains clearly more than a parting of noise would.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/random.hpp"
#include "stillwood/model/novelty.hpp"
#include "stillwood/series/signal/signal.hpp"

namespace stillwood::detail {

using RowList = std::vector<std::size_t>;

/// The packed values of the watched tests, with a row for each series.
struct WatchedValues {
  std::size_t width = 0;
  std::vector<float> values;

  const float* operator[](std::size_t row) const { return &values[row * width]; }
};

/// Of each test over some rows, without its gaps.
struct TestMoments {
  TestMoments(const WatchedValues& table, const RowList& rows)
      : counts(table.width), means(table.width), deviations(table.width) {
    for (const std::size_t row : rows) {
      const float* const values = table[row];
      for (std::size_t i = 0; i < table.width; ++i) {
        const bool is_gap = std::isnan(values[i]);
        counts[i] += is_gap ? 0 : 1;
        means[i] += is_gap ? 0 : values[i];
      }
    }
    for (std::size_t i = 0; i < table.width; ++i) means[i] /= std::max(counts[i], 1.0);
    for (const std::size_t row : rows) {
      const float* const values = table[row];
      for (std::size_t i = 0; i < table.width; ++i)
        deviations[i] += std::isnan(values[i]) ? 0 : square(values[i] - means[i]);
    }
    for (std::size_t i = 0; i < table.width; ++i)
      deviations[i] = std::sqrt(deviations[i] / std::max(counts[i] - 1, 1.0));
  }

  std::vector<double> counts;
  std::vector<double> means;
  std::vector<double> deviations;
};

/// A reach goes to the extreme value on its side, which suits skewed and discrete tests, and at
/// least to 2.5 deviations. It is widened for few series, which understate both.
inline Regime measure_regime(const WatchedValues& table, const RowList& rows) {
  const TestMoments moments(table, rows);
  std::vector<float> lows(table.width, Regime::no_reach);
  std::vector<float> highs(table.width, -Regime::no_reach);
  for (const std::size_t row : rows) {
    const float* const values = table[row];
    for (std::size_t i = 0; i < table.width; ++i) {
      lows[i] = std::min(lows[i], values[i]);
      highs[i] = std::max(highs[i], values[i]);
    }
  }
  Regime regime{{moments.means.begin(), moments.means.end()}, lows, highs};
  for (std::size_t i = 0; i < table.width; ++i) {
    const double count = moments.counts[i];
    const auto inverse = [&](double extreme) {
      const double reach = std::max(extreme, 2.5 * moments.deviations[i]) * (1 + 3 / count);
      return moments.deviations[i] > 1e-29 ? static_cast<float>(1 / reach) : Regime::no_reach;
    };
    regime.per_below[i] = count > 0 ? inverse(moments.means[i] - lows[i]) : 0;
    regime.per_above[i] = count > 0 ? inverse(highs[i] - moments.means[i]) : 0;
  }
  return regime;
}

class RegimeTree {
 public:
  /// The partings look at this many tests, from all over the table.
  static constexpr std::size_t n_axes = 64;

  /// Fewer series say too little of a test's spread.
  static constexpr std::size_t least_rows = 10;

  explicit RegimeTree(const WatchedValues& table) : table_(table) {
    const std::size_t n_rows = table.values.size() / table.width;
    axes_ = {n_axes, std::vector<float>(n_rows * n_axes)};
    for (std::size_t i = 0; i < axes_.values.size(); ++i)
      axes_.values[i] = table[i / n_axes][i % n_axes * table.width / n_axes];
  }

  /// Grows the tree best first.
  std::vector<Regime> grow(RowList rows, std::size_t most, std::uint64_t key, Monitor& monitor) {
    Random random(key);
    std::vector<Leaf> leaves{open(std::move(rows), random)};
    while (leaves.size() < most) {
      monitor.poll();
      Leaf& best = *std::max_element(leaves.begin(), leaves.end(),
                                     [](const Leaf& a, const Leaf& b) { return a.gain < b.gain; });
      if (best.gain == 0) break;
      RowList sides[2];
      for (std::size_t i = 0; i < best.rows.size(); ++i)
        sides[best.sides[i]].push_back(best.rows[i]);
      best = open(std::move(sides[0]), random);
      leaves.push_back(open(std::move(sides[1]), random));
    }
    std::vector<Regime> regimes;
    regimes.reserve(leaves.size());
    for (const Leaf& leaf : leaves) regimes.push_back(measure_regime(table_, leaf.rows));
    return regimes;
  }

 private:
  struct Leaf {
    RowList rows;
    std::vector<std::uint8_t> sides{};  // Of each row, in its best parting.
    double gain = 0;                    // The fall in the sum of squares, if that is worth making.
  };

  static float inner(const float* a, const float* b) {
    constexpr std::size_t lanes = 8;
    float sums[lanes] = {};
    for (std::size_t first = 0; first < n_axes; first += lanes) {
      for (std::size_t i = 0; i < lanes; ++i) sums[i] += a[first + i] * b[first + i];
    }
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
  }

  /// In the node's own deviations, and bounded so that no one series decides. Returns their sum of
  /// squares.
  double standardise(const RowList& rows) {
    const TestMoments moments(axes_, rows);
    float means[n_axes];
    float units[n_axes];
    for (std::size_t a = 0; a < n_axes; ++a) {
      means[a] = static_cast<float>(moments.means[a]);
      units[a] = moments.deviations[a] > 1e-29 ? static_cast<float>(1 / moments.deviations[a]) : 0;
    }
    points_.resize(rows.size() * n_axes);
    double squares = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      float* const point = &points_[i * n_axes];
      for (std::size_t a = 0; a < n_axes; ++a) {
        const float z = (axes_[rows[i]][a] - means[a]) * units[a];
        point[a] = std::min(std::max(std::isnan(z) ? 0 : z, -3.0F), 3.0F);
      }
      squares += inner(point, point);
    }
    return squares;
  }

  /// Parts the points between two of them, and then twice between the means of the sides. Returns
  /// the gain, or 0 if a side is too small.
  double part(std::size_t first, std::size_t second, std::vector<std::uint8_t>& sides) const {
    float centres[2][n_axes];
    std::copy_n(&points_[first * n_axes], n_axes, centres[0]);
    std::copy_n(&points_[second * n_axes], n_axes, centres[1]);
    float direction[n_axes];
    for (int round = 0;; ++round) {
      for (std::size_t a = 0; a < n_axes; ++a) direction[a] = centres[1][a] - centres[0][a];
      if (round == 3) break;
      const float middle = (inner(direction, centres[0]) + inner(direction, centres[1])) / 2;
      float counts[2] = {};
      for (auto& centre : centres) std::fill_n(centre, n_axes, 0.0F);
      for (std::size_t i = 0; i < sides.size(); ++i) {
        const float* const point = &points_[i * n_axes];
        const std::uint8_t side = sides[i] = inner(direction, point) > middle ? 1 : 0;
        for (std::size_t a = 0; a < n_axes; ++a) centres[side][a] += point[a];
        ++counts[side];
      }
      for (const int side : {0, 1}) {
        for (float& value : centres[side]) value /= std::max(counts[side], 1.0F);
      }
    }
    const auto size = static_cast<std::size_t>(std::count(sides.begin(), sides.end(), 1));
    if (std::min(size, sides.size() - size) < least_rows) return 0;
    return real(size) * real(sides.size() - size) / real(sides.size()) *
           inner(direction, direction);
  }

  Leaf open(RowList rows, Random& random) {
    constexpr int n_draws = 3;
    Leaf leaf{std::move(rows)};
    const std::size_t size = leaf.rows.size();
    if (size < 2 * least_rows) return leaf;
    const double least_gain = standardise(leaf.rows) * (0.07 + 2 / real(size));
    std::vector<std::uint8_t> sides;
    for (int draw = 0; draw < n_draws; ++draw) {
      const std::size_t first = random.below(size);
      sides.resize(size);
      const double gain = part(first, (first + 1 + random.below(size - 1)) % size, sides);
      if (gain <= std::max(least_gain, leaf.gain)) continue;
      leaf.gain = gain;
      leaf.sides.swap(sides);
    }
    return leaf;
  }

  const WatchedValues& table_;
  WatchedValues axes_;
  std::vector<float> points_;
};

}  // namespace stillwood::detail
