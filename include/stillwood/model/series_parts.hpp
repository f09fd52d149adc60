// What a model of series has besides its trees: how a series is read, and what the trees' features
// mean. The trees themselves are ordinary ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/error.hpp"
#include "stillwood/model/novelty.hpp"
#include "stillwood/model/schema.hpp"
#include "stillwood/series/signal/pattern.hpp"
#include "stillwood/series/signal/signal.hpp"
#include "stillwood/series/signal/test_pool.hpp"

namespace stillwood {

/// The distance of one channel to a pattern.
struct PatternTest {
  std::size_t channel;
  Pattern pattern;
};

enum class SeriesKind : std::uint8_t {
  /// Feature t * n_channels + c is channel c at instant t of a window. A series' prediction is the
  /// mean over its windows.
  windows,
  /// Feature i is patterns[i]. It is missing where the pattern is longer than the series, or its
  /// channel has no values.
  patterns,
  /// The features are those of `pool`.
  pool
};

struct SeriesParts {
  SeriesKind kind = SeriesKind::windows;
  std::size_t n_channels = 1;
  std::vector<std::string> channel_names;  ///< One per channel, or none.
  Resampling resampling;
  /// The shortest series, after resampling, that is predicted. For `windows` it is the window.
  std::size_t min_length = 1;
  std::vector<PatternTest> patterns;
  TestPool pool;
  /// The columns of the values that belong to a whole case. Only its features, if any, count.
  Schema case_schema{Task::regression, {}, {}, {}};
  /// The median length of the training series, before resampling, and whether all had it.
  std::optional<std::size_t> usual_length;
  bool one_length = false;
  std::optional<double> sample_rate;  ///< In hertz, before resampling.
  std::optional<Novelty> novelty;     ///< Over some of the pool's features.

  std::size_t n_case_values() const { return case_schema.features.size(); }

  /// The seconds that each training series lasts, if they are known and equal.
  std::optional<double> duration() const {
    if (!sample_rate || !usual_length || !one_length) return std::nullopt;
    return detail::real(*usual_length) / *sample_rate;
  }

  /// The rate of the samples that the features are derived from.
  std::optional<double> rate_as_seen() const {
    if (!resampling.points) return sample_rate;
    const std::optional<double> seconds = duration();
    return seconds ? std::optional(detail::real(*resampling.points) / *seconds) : std::nullopt;
  }

  /// The channel's name, or "channel 2" for the third if channels have no names.
  std::string name_of(std::size_t channel) const {
    if (channel >= n_channels) return detail::concat("mixture ", channel - n_channels);
    return channel_names.empty() ? detail::concat("channel ", channel) : channel_names[channel];
  }
};

namespace detail {

inline bool is_sample_rate(double rate) { return rate >= 1e-100 && rate <= 1e100; }

/// Checks the values that come with some series, which errors call `name`.
inline void check_case_values(const SeriesParts& parts, const Table& values, std::size_t n_series,
                              const char* name = "X") {
  if (values.columns() != parts.n_case_values()) {
    fail(name, " has ", values.columns(), " case values for each series, but the model takes ",
         parts.n_case_values());
  }
  if (values.columns() == 0) return;
  require(values.rows() == n_series, name, " has ", values.rows(), " rows of case values for ",
          n_series, " series");
  require(values.data() != nullptr || n_series == 0, "case_values is a null pointer");
  for (std::size_t i = 0; i < n_series * values.columns(); ++i) {
    const std::size_t row = i / values.columns();
    const std::size_t column = i % values.columns();
    const double value = values(row, column);
    check_value(parts.case_schema, row, column, value, "case_values");
    require(!(std::abs(value) > limits::sample), "case_values holds ", value, " at row ", row,
            ", column ", column, "; use numbers of at most 1e100 in magnitude");
  }
}

inline void validate(const Stretch& stretch) {
  require_valid(stretch.begin >= 0 && stretch.begin < stretch.end && stretch.end <= 1,
                "a stretch of a series is out of range");
}

inline void validate(const Motif& motif, std::size_t n_channels) {
  const Frame& frame = motif.frame;
  require_valid(frame.channel < n_channels && frame.n_points >= 1 &&
                    frame.n_points <= limits::motif_points &&
                    frame.n_points == motif.levels.size() && frame.width >= 1 &&
                    frame.width <= limits::samples && frame.stride >= 1 &&
                    frame.width % frame.stride == 0 && frame.unit >= 1e-110 && frame.unit <= 1e110,
                "a motif's frame is out of range");
  for (const double level : motif.levels) {
    require_valid(std::abs(level - frame.centre) * frame.unit <= 1e6,
                  "a motif's level is out of range");
  }
  require_valid(motif.radius >= 0 && motif.radius * frame.unit * frame.unit <= 1e30,
                "a motif's radius is out of range");
  validate(motif.origin);
}

inline void validate(const TestPool& pool, std::size_t n_channels) {
  for (const Motif& motif : pool.motifs) validate(motif, n_channels);
  std::size_t last = 0;
  for (const MotifTest& test : pool.motif_tests) {
    require_valid(test.motif >= last && test.motif < pool.motifs.size(),
                  "a test's motif is out of range or order");
    last = test.motif;
  }
  for (const Mixture& mixture : pool.mixtures) {
    require_valid(!mixture.empty() && mixture.size() <= limits::mixed_channels,
                  "bad number of mixed channels");
    for (const MixedChannel& term : mixture) {
      require_valid(term.channel < n_channels && std::abs(term.weight) <= limits::mixing_weight &&
                        term.share >= 0 && term.share <= 1,
                    "a mixed channel is out of range");
    }
  }
  for (const IntervalTest& test : pool.interval_tests) {
    require_valid(test.channel < n_channels + pool.mixtures.size() && test.quantile >= 0 &&
                      test.quantile <= 1,
                  "an interval's channel or quantile is out of range");
    require_valid(test.is_quantile()
                      ? !is_tapered(test.view)
                      : test.statistic != IntervalStatistic::prominence || is_spectral(test.view),
                  "an interval's statistic does not suit its view");
    validate(test.stretch);
  }
  require_valid(std::is_partitioned(pool.interval_tests.begin(), pool.interval_tests.end(),
                                    [](const IntervalTest& test) { return test.is_quantile(); }),
                "the tests on intervals are out of order");
}

inline void validate(const SeriesParts& series, const Schema& schema) {
  require_valid(
      series.n_channels >= 1 && series.n_channels <= limits::channels &&
          (series.channel_names.empty() || series.channel_names.size() == series.n_channels),
      "bad number of channels");
  const std::size_t points = series.resampling.points.value_or(1);
  require_valid(points >= 1 && points <= limits::resampled, "bad number of resampled points");
  require_valid(series.min_length >= 1 &&
                    series.min_length <= series.resampling.points.value_or(limits::samples),
                "the shortest series' length is out of range");
  const std::size_t n_features = schema.features.size();
  const bool windows = series.kind == SeriesKind::windows;
  require_valid(!windows || n_features == series.min_length * series.n_channels,
                "the window does not match the features");
  require_valid(series.patterns.size() == (series.kind == SeriesKind::patterns ? n_features : 0),
                "the patterns do not match the features");
  for (const PatternTest& test : series.patterns) {
    require_valid(test.channel < series.n_channels, "a pattern's channel is out of range");
  }
  require_valid(series.pool.size() == (series.kind == SeriesKind::pool ? n_features : 0),
                "the pool does not match the features");
  validate(series.pool, series.n_channels);
  if (series.novelty) validate(*series.novelty, series.pool.size());
  if (series.n_case_values() > 0) {
    require_valid(series.kind == SeriesKind::pool, "only a pattern forest takes case values");
    validate(series.case_schema);
  }
  for (const CaseTest& test : series.pool.case_tests) {
    require_valid(
        test.column < series.n_case_values() && test.code.value_or(0) < limits::categories,
        "a case value's column or category is out of range");
  }
  require_valid(is_sample_rate(series.sample_rate.value_or(1)) &&
                    series.usual_length.value_or(1) - 1 < limits::samples,
                "the sample rate or the usual length is out of range");
  for (const Feature& feature : schema.features) {
    require_valid(!feature.categorical, "a model of series has a categorical feature");
  }
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
