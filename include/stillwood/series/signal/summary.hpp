// The statistics of an interval that need no sorting: its extremes and its moments.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/series/signal/signal.hpp"

namespace stillwood {

/// What a test reads off an interval. A ratio is 0 where its divisor is.
enum class IntervalStatistic : std::uint8_t {
  quantile,
  mean,
  minimum,
  maximum,
  prominence,    ///< The maximum over the mean, for a view that is never negative.
  deviation,     ///< The standard deviation.
  slope,         ///< Of the least-squares line, per value.
  crest_factor,  ///< The greatest distance from the mean, in standard deviations.
  kurtosis       ///< 3 for normal noise.
};

inline const char* name_of(IntervalStatistic statistic) {
  constexpr const char* names[] = {"quantile",  "mean",  "minimum",      "maximum", "prominence",
                                   "deviation", "slope", "crest factor", "kurtosis"};
  return names[static_cast<int>(statistic)];
}

namespace detail {

inline bool is_ratio(IntervalStatistic statistic) {
  return statistic == IntervalStatistic::prominence ||
         statistic == IntervalStatistic::crest_factor || statistic == IntervalStatistic::kurtosis;
}

/// Models depend on the order of its sums, and export/c/pool.c repeats it.
class Summary {
 public:
  /// The values must stay as they are until the next call.
  void load(Span<const double> values) {
    values_ = values;
    has_moments_ = false;
    double low = values[0];
    double high = low;
    double sum = 0;
    for (const double value : values) {
      low = std::min(low, value);
      high = std::max(high, value);
      sum += value - values[0];
    }
    low_ = low;
    high_ = high;
    mean_ = values[0] + sum / real(values.size());
  }

  double mean() const { return mean_; }

  double value(IntervalStatistic statistic) {
    if (statistic == IntervalStatistic::mean) return mean_;
    if (statistic == IntervalStatistic::minimum) return low_;
    if (statistic == IntervalStatistic::maximum) return high_;
    if (statistic == IntervalStatistic::prominence) return mean_ > 0 ? high_ / mean_ : 0;
    const double range = high_ - low_;
    if (range < 1e-290) return 0;
    if (!has_moments_) add_moments(1 / range);
    const double size = real(values_.size());
    if (statistic == IntervalStatistic::kurtosis) return size * fourths_ / square(squares_);
    if (statistic == IntervalStatistic::slope)
      return range * (trend_ / (size * (square(size) - 1) / 12));
    const double deviation = range * std::sqrt(squares_ / size);
    if (statistic == IntervalStatistic::deviation) return deviation;
    return std::max(high_ - mean_, mean_ - low_) / deviation;
  }

 private:
  /// In units of the range, so that no power overflows.
  void add_moments(double unit) {
    double squares = 0;
    double fourths = 0;
    double trend = 0;
    double time = (1 - real(values_.size())) / 2;
    for (const double value : values_) {
      const double z = (value - mean_) * unit;
      squares += square(z);
      fourths += square(square(z));
      trend += z * time++;
    }
    squares_ = squares;
    fourths_ = fourths;
    trend_ = trend;
    has_moments_ = true;
  }

  Span<const double> values_;
  double low_ = 0;
  double high_ = 0;
  double mean_ = 0;
  bool has_moments_ = false;
  double squares_ = 0;
  double fourths_ = 0;
  double trend_ = 0;
};

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
