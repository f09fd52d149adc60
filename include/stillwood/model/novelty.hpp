// What a model of series knows of the signals that it has seen, and how unusual another one is.
//
// The training series fall into a few regimes, such as a machine's loads or its known faults. In
// each, a test has a usual value and a reach to either side of it. A series' excess on a test is
// its distance from the usual value in reaches, so it goes on growing beyond the training range.
// Its score is the fourth root of the mean fourth power of its excesses, in the regime where that
// is least. Fourth powers notice one test that is far out as well as many that are a little out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/error.hpp"
#include "stillwood/core/math.hpp"
#include "stillwood/core/span.hpp"

namespace stillwood {

/// One of a pool's features. It is compared as a float: less the centre, and times the unit.
struct WatchedTest {
  std::size_t feature = 0;
  double centre = 0;
  double unit = 1;
  bool has_gaps = false;  ///< Whether some training series lacked its channel.
  /// Whether 0 would mean a flat channel, which no training series had. It is then far out, even
  /// where the reach, which is on a linear scale, goes below 0.
  bool never_zero = false;

  float pack(double value) const {
    if (never_zero && value == 0) return -1e30F;
    return static_cast<float>(std::clamp((value - centre) * unit, -1e30, 1e30));
  }
  double unpack(double packed) const { return centre + packed / unit; }
};

/// Each list has a value for each watched test.
struct Regime {
  /// Stands for a reach of 0, on a test that has one value throughout the regime.
  static constexpr float no_reach = 1e30F;
  /// The excess of any other value on such a test: notable, but nothing by itself.
  static constexpr float change = 3;
  /// That of a missing channel that no training series lacked, and the most that any test has.
  static constexpr float most_excess = 1e4F;

  std::vector<float> usual;
  std::vector<float> per_below;  ///< 1 over the reach.
  std::vector<float> per_above;

  /// The fourth power of a value's excess; `on_gap` if it is NaN.
  float term(std::size_t test, float value, float on_gap) const {
    const float step = value - usual[test];
    const float excess = std::max(step * per_above[test], -step * per_below[test]);
    const float most = per_above[test] == no_reach ? change : most_excess;
    const float bounded = std::isnan(value) ? on_gap : std::min(excess, most);
    return bounded * bounded * (bounded * bounded);
  }
};

struct Novelty {
  std::vector<WatchedTest> tests;
  std::vector<Regime> regimes;
  /// Ascending scores of training series, each from regimes that were made without its fold.
  std::vector<float> held_out;
  /// A score beyond this is far outside all that was seen. A detector flags it.
  double limit = 0;

  /// The share of the held-out scores that are less.
  double share_below(double score) const {
    const auto place = std::lower_bound(held_out.begin(), held_out.end(), score);
    return static_cast<double>(place - held_out.begin()) / static_cast<double>(held_out.size());
  }
};

namespace detail {

/// One per thread.
class NoveltyScorer {
 public:
  /// The score of a row of the pool's features.
  double score(const Novelty& novelty, const double* features) {
    values_.resize(novelty.tests.size());
    for (std::size_t i = 0; i < values_.size(); ++i)
      values_[i] = novelty.tests[i].pack(features[novelty.tests[i].feature]);
    expect_gaps(novelty.tests);
    return score(novelty.regimes, values_.data());
  }

  void expect_gaps(const std::vector<WatchedTest>& tests) {
    on_gap_.resize(tests.size());
    for (std::size_t i = 0; i < tests.size(); ++i)
      on_gap_[i] = tests[i].has_gaps ? 0 : Regime::most_excess;
  }

  /// The score of packed values, after expect_gaps.
  double score(const std::vector<Regime>& regimes, const float* values) {
    constexpr std::size_t lanes = 16;
    const std::size_t size = on_gap_.size();
    terms_.assign((size + lanes - 1) / lanes * lanes, 0);
    double least = infinity;
    for (const Regime& regime : regimes) {
      for (std::size_t i = 0; i < size; ++i) terms_[i] = regime.term(i, values[i], on_gap_[i]);
      float sums[lanes] = {};
      for (std::size_t first = 0; first < size; first += lanes) {
        for (std::size_t i = 0; i < lanes; ++i) sums[i] += terms_[first + i];
      }
      double sum = 0;
      for (const float part : sums) sum += part;
      if (sum < least) nearest_ = &regime;
      least = std::min(least, sum);
    }
    return std::sqrt(std::sqrt(least / static_cast<double>(size)));
  }

  /// Of the row of features that was scored last: its regime, and a test's term there.
  const Regime& nearest() const { return *nearest_; }
  double term(std::size_t test) const { return nearest_->term(test, values_[test], on_gap_[test]); }

 private:
  std::vector<float> values_;
  std::vector<float> on_gap_;
  std::vector<float> terms_;
  const Regime* nearest_ = nullptr;
};

inline void validate(const Novelty& novelty, std::size_t n_features) {
  const auto all_within = [](const std::vector<float>& values, float low, float high) {
    return std::all_of(values.begin(), values.end(),
                       [&](float value) { return value >= low && value <= high; });
  };
  const std::size_t size = novelty.tests.size();
  require_valid(size > 0 && !novelty.regimes.empty() && !novelty.held_out.empty(),
                "its account of usual series is empty");
  for (const WatchedTest& test : novelty.tests) {
    require_valid(test.feature < n_features && std::isfinite(test.centre) && test.unit >= 1e-210 &&
                      test.unit <= 1e210,
                  "a watched test is out of range");
  }
  for (const Regime& regime : novelty.regimes) {
    require_valid(regime.usual.size() == size && all_within(regime.usual, -1e30F, 1e30F),
                  "a regime's usual values are out of range");
    for (const std::vector<float>* side : {&regime.per_below, &regime.per_above}) {
      require_valid(side->size() == size && all_within(*side, 0, Regime::no_reach),
                    "a regime's reach is out of range");
    }
  }
  require_valid(all_within(novelty.held_out, 0, 2 * Regime::most_excess) &&
                    std::is_sorted(novelty.held_out.begin(), novelty.held_out.end()) &&
                    novelty.limit >= 0 && novelty.limit <= largest,
                "the scores of usual series are out of range or order");
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
