// The model file's section for series, SERS. See docs/series-reference.md.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/model/bytes.hpp"
#include "stillwood/model/series_parts.hpp"

namespace stillwood::detail {

inline void write_pattern(ByteWriter& out, const PatternTest& test) {
  out.count(test.channel);
  out.count(test.pattern.parts().size());
  for (const Pattern::Part& part : test.pattern.parts()) {
    out.count(part.size());
    for (const Segment& segment : part) {
      out.count(segment.length);
      out.real(segment.level);
    }
  }
}

inline PatternTest read_pattern(ByteReader& in) {
  const std::size_t channel = in.count(limits::channels);
  std::vector<Pattern::Part> parts(in.count(limits::parts));
  for (Pattern::Part& part : parts) {
    part.resize(in.length(9));
    for (Segment& segment : part) segment = {in.count(limits::samples), in.real()};
  }
  try {
    return {channel, Pattern(std::move(parts))};
  } catch (const Error& error) {
    reject_model(error.what());
  }
}

inline void write_series(ByteWriter& out, const SeriesParts& series) {
  out.count(static_cast<unsigned>(series.kind));
  out.count(series.n_channels);
  out.texts(series.channel_names);
  out.count(series.resampling.points.value_or(0));
  out.count(static_cast<unsigned>(series.resampling.method));
  out.count(series.min_length);
  out.count(series.patterns.size());
  for (const PatternTest& test : series.patterns) write_pattern(out, test);
}

/// The Model that takes these parts checks how they fit together.
inline SeriesParts read_series(ByteReader& in) {
  SeriesParts series;
  series.kind = in.choice(SeriesKind::patterns);
  series.n_channels = in.count(limits::channels);
  series.channel_names = in.texts();
  if (const std::size_t points = in.count(limits::resampled)) series.resampling.points = points;
  series.resampling.method = in.choice(ResampleMethod::mean);
  series.min_length = in.count(limits::samples);
  for (std::size_t left = in.length(); left > 0; --left)
    series.patterns.push_back(read_pattern(in));
  return series;
}

}  // namespace stillwood::detail
