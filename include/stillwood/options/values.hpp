// The types of option that are more than a number or a name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

namespace stillwood {

/// A count if made from an integer, or a fraction if made from a double, as in scikit-learn.
struct Amount {
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Amount(Integer count) : value(static_cast<double>(count)) {}
  Amount(double fraction) : value(fraction), is_fraction(true) {}

  double value;
  bool is_fraction = false;
};

struct MaxFeatures {
  /// `by_size`, "auto" in text, is the pattern forest's: fewer candidates among more series.
  enum Rule : std::uint8_t { all, sqrt, log2, by_size, given };

  MaxFeatures(Rule named = all) : rule(named) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  MaxFeatures(Number number) : rule(given), amount(number) {}

  Rule rule;
  Amount amount = 1.0;
};

struct ClassWeight {
  enum Rule : std::uint8_t { none, balanced, balanced_subsample, given };

  ClassWeight(Rule named = none) : rule(named) {}
  ClassWeight(std::vector<double> by_class) : rule(given), weights(std::move(by_class)) {}

  Rule rule;
  std::vector<double> weights;
};

/// One number for all features, or one for each.
struct PerFeature {
  PerFeature(double all = 0) : values{all} {}
  PerFeature(std::vector<double> each) : values(std::move(each)) {}

  std::vector<double> values;
};

/// Leaves an option for `fit` to tune: `options.pruning = stillwood::automatic`.
struct Automatic {};
inline constexpr Automatic automatic{};

template <class T>
struct Tunable {
  Tunable(Automatic = automatic) {}
  template <class From, class = std::enable_if_t<std::is_convertible_v<From, T>>>
  Tunable(From from) : value(std::move(from)) {}

  bool is_auto() const { return !value; }

  std::optional<T> value;
};

/// A number of trees, which a learner may choose for itself. It reads as 0 until then.
struct TreeCount : Tunable<std::size_t> {
  using Tunable::Tunable;
  operator std::size_t() const { return value.value_or(0); }
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
