// Keyed random numbers. A key is derived from the seed, the tree and the path to a node, so a draw
// never depends on the order in which work is done. The generator is SplitMix64 (Steele, Lea and
// Flood, 2014).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "stillwood/core/math.hpp"

namespace stillwood::detail {

inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15U;

inline std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

/// A running hash, after one more value.
inline std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t value) {
  return mix(hash * 0xd1342543de82ef95U + (value ^ (value >> 32)) * 0xda942042e4dd58b5U + 1);
}

/// The key of the `index`th thing that belongs to `key`.
inline std::uint64_t subkey(std::uint64_t key, std::uint64_t index) {
  return hash_combine(key, index);
}

/// The keys that belong to a node's. Its own draws come from the key itself. Each use has a number
/// of its own, so that none repeats another's draws; to change one changes every seeded model.
enum class NodeStream : std::uint8_t {
  left_child = 0,
  right_child = 1,
  threshold_bootstraps = 2,
  feature_bootstraps = 3,
  unseen_categories = 4
};

inline std::uint64_t subkey(std::uint64_t key, NodeStream stream) {
  return subkey(key, static_cast<std::uint64_t>(stream));
}

/// The separate streams of random numbers that come from a seed, or from a tree's key. Add new
/// ones at the end, as their numbers are part of every seeded model.
enum class Stream : std::uint8_t {
  trees,
  rows,
  perturbation,
  folds,
  pilots,
  bootstraps,
  structure,
  recipes,
  means,
  errors,
  probes,
  regimes
};

inline std::uint64_t subkey(std::uint64_t key, Stream stream) {
  constexpr std::uint64_t first = 1000;  // Clear of NodeStream: a tree's key is also its root's.
  return subkey(key, first + static_cast<std::uint64_t>(stream));
}

/// Bits to hash that are equal for equal values, NaN and -0 included.
inline std::uint64_t value_bits(double value) {
  return std::isnan(value) ? 1 : bit_cast<std::uint64_t>(value + 0.0);
}

/// Random bits as a number that is uniform on [0, 1). It leaves the low 11 unread.
inline double fraction_of(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
}

class Random {
 public:
  explicit Random(std::uint64_t key) : state_(key) {}

  std::uint64_t bits() { return mix(state_ += golden_gamma); }

  /// Uniform on [0, 1).
  double uniform() { return fraction_of(bits()); }

  /// Uniform on 0 .. bound - 1.
  std::size_t below(std::size_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::size_t>((static_cast<Wide>(bits()) * bound) >> 64);
  }

  /// -ln U, which is never 0.
  double exponential() { return -log((static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52); }

  /// Standard normal, by Marsaglia's polar method.
  double normal() {
    for (;;) {
      const double u = 2 * uniform() - 1;
      const double s = u * u + square(2 * uniform() - 1);
      if (s > 0 && s < 1) return u * std::sqrt(-2 * log(s) / s);
    }
  }

  /// The successes in a whole number of trials. Where many are due, it is the nearest normal count.
  double binomial(double n, double chance) {
    if (chance >= 1) return n;
    if (n * chance > 20) {
      const double near = n * chance + std::sqrt(n * chance * (1 - chance)) * normal();
      return std::clamp(round_whole(near), 0.0, n);
    }
    const double rate = std::max(-log(1 - chance), chance);
    for (double count = 0;; ++count) {
      n -= std::floor(exponential() / rate) + 1;  // The trials up to the next success.
      if (!(n >= 0)) return count;
    }
  }

  /// Moves a uniform sample of `count` items to the front, in random order.
  template <class Items>
  void shuffle_front(Items& items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace stillwood::detail
