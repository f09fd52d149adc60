// What a model of series has besides its trees: how a series is read, and what the trees' features
// mean. The trees themselves are ordinary ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "stillwood/core/error.hpp"
#include "stillwood/model/schema.hpp"
#include "stillwood/series/pattern.hpp"
#include "stillwood/series/signal.hpp"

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
  /// Feature i is patterns[i]. It is missing where the pattern is longer than the series.
  patterns
};

struct SeriesParts {
  SeriesKind kind = SeriesKind::windows;
  std::size_t n_channels = 1;
  std::vector<std::string> channel_names;  ///< One per channel, or none.
  Resampling resampling;
  /// The shortest series, after resampling, that is predicted. For `windows` it is the window.
  std::size_t min_length = 1;
  std::vector<PatternTest> patterns;

  /// The channel's name, or "channel 2" for the third if channels have no names.
  std::string name_of(std::size_t channel) const {
    return channel_names.empty() ? detail::concat("channel ", channel) : channel_names[channel];
  }
};

namespace detail {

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
  for (const Feature& feature : schema.features) {
    require_valid(!feature.categorical, "a model of series has a categorical feature");
  }
}

}  // namespace detail
}  // namespace stillwood
