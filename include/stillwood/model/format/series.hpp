// The model file's sections for series. See docs/series-file-format.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/model/format/novelty.hpp"
#include "stillwood/model/format/schema.hpp"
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

/// The tests on intervals that are quantiles, or else those that are not.
inline Span<const IntervalTest> interval_tests(const TestPool& pool, bool quantiles) {
  const std::vector<IntervalTest>& all = pool.interval_tests;
  const auto size = static_cast<std::size_t>(std::count_if(
      all.begin(), all.end(), [&](const auto& test) { return test.is_quantile() == quantiles; }));
  return {all.data() + (quantiles ? 0 : all.size() - size), size};
}

inline void write_summary_tests(ByteWriter& out, Span<const IntervalTest> tests) {
  out.count(tests.size());
  for (const IntervalTest& test : tests) {
    out.count(static_cast<unsigned>(test.view));
    out.count(test.channel);
    out.real(test.stretch.begin);
    out.real(test.stretch.end);
    out.count(test.centred ? 1 : 0);
    out.count(static_cast<unsigned>(test.statistic));
  }
}

inline void read_summary_tests(ByteReader& in, std::vector<IntervalTest>& tests) {
  for (std::size_t left = in.length(20); left > 0; --left) {
    tests.push_back({in.choice(View::low_envelope_spectrum),
                     in.count(limits::features),
                     {in.real(), in.real()},
                     0,
                     in.count(1) == 1,
                     in.choice(IntervalStatistic::kurtosis)});
  }
}

inline void write_pool(ByteWriter& out, const TestPool& pool) {
  out.count(pool.motifs.size());
  for (const Motif& motif : pool.motifs) {
    out.count(static_cast<unsigned>(motif.frame.view));
    out.count(motif.frame.channel);
    out.count(motif.frame.width);
    out.count(static_cast<unsigned>(motif.frame.invariance));
    out.reals(motif.levels);
    for (const double value :
         {motif.frame.centre, motif.frame.unit, motif.radius, motif.origin.begin, motif.origin.end})
      out.real(value);
  }
  out.count(pool.motif_tests.size());
  for (const MotifTest& test : pool.motif_tests) {
    out.count(test.motif);
    out.count(static_cast<unsigned>(test.statistic));
  }
  out.count(pool.mixtures.size());
  for (const Mixture& mixture : pool.mixtures) {
    out.count(mixture.size());
    for (const MixedChannel& term : mixture) {
      out.count(term.channel);
      out.real(term.weight);
      out.real(term.share);
    }
  }
  const Span<const IntervalTest> quantiles = interval_tests(pool, true);
  out.count(quantiles.size());
  for (const IntervalTest& test : quantiles) {
    out.count(static_cast<unsigned>(test.view));
    out.count(test.channel);
    for (const double value : {test.stretch.begin, test.stretch.end, test.quantile})
      out.real(value);
    out.count(test.centred ? 1 : 0);
  }
}

inline TestPool read_pool(ByteReader& in) {
  TestPool pool;
  pool.motifs.resize(in.length(53));
  for (Motif& motif : pool.motifs) {
    motif.frame.view = in.choice(View::spectrum);
    motif.frame.channel = in.count(limits::channels);
    motif.frame.width = in.count(limits::samples);
    motif.frame.invariance = in.choice(Invariance::level_and_scale);
    motif.levels = in.reals();
    motif.frame.n_points = motif.levels.size();
    motif.frame.centre = in.real();
    motif.frame.unit = in.real();
    motif.radius = in.real();
    motif.origin = {in.real(), in.real()};
  }
  pool.motif_tests.resize(in.length(2));
  for (MotifTest& test : pool.motif_tests) {
    test = {in.count(limits::features), in.choice(MotifStatistic::position)};
  }
  pool.mixtures.resize(in.length(18));
  for (Mixture& mixture : pool.mixtures) {
    mixture.resize(in.count(limits::mixed_channels));
    for (MixedChannel& term : mixture) term = {in.count(limits::channels), in.real(), in.real()};
  }
  pool.interval_tests.resize(in.length(27));
  for (IntervalTest& test : pool.interval_tests) {
    test = {in.choice(View::spectrum),
            in.count(limits::features),
            {in.real(), in.real()},
            in.real(),
            in.count(1) == 1};
  }
  return pool;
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
  write_pool(out, series.pool);
}

inline SeriesParts read_series(ByteReader& in) {
  SeriesParts series;
  series.kind = in.choice(SeriesKind::pool);
  series.n_channels = in.count(limits::channels);
  series.channel_names = in.texts();
  if (const std::size_t points = in.count(limits::resampled)) series.resampling.points = points;
  series.resampling.method = in.choice(ResampleMethod::mean);
  series.min_length = in.count(limits::samples);
  for (std::size_t left = in.length(); left > 0; --left)
    series.patterns.push_back(read_pattern(in));
  series.pool = read_pool(in);
  return series;
}

inline void write_case_values(ByteWriter& out, const SeriesParts& series) {
  write_schema(out, series.case_schema);
  write_meanings(out, series.case_schema);
  out.texts(series.case_schema.column_labels);
  out.count(series.pool.case_tests.size());
  for (const CaseTest& test : series.pool.case_tests) {
    out.count(test.column);
    out.count(test.code ? *test.code + 1 : 0);
  }
}

inline void read_case_values(ByteReader& in, SeriesParts& series) {
  series.case_schema = read_schema(in);
  validate(series.case_schema);
  read_meanings(in, series.case_schema);
  series.case_schema.column_labels = in.texts();
  series.pool.case_tests.resize(in.length(2));
  for (CaseTest& test : series.pool.case_tests) {
    test.column = in.count(limits::features);
    if (const std::size_t code = in.count(limits::categories)) test.code = code - 1;
  }
}

inline void write_series_sections(ByteWriter& file, const SeriesParts& series) {
  write_section(file, "SERS", [&](ByteWriter& out) { write_series(out, series); });
  const std::vector<Motif>& motifs = series.pool.motifs;
  if (std::any_of(motifs.begin(), motifs.end(),
                  [](const Motif& m) { return m.frame.stride > 1; })) {
    write_section(file, "STRD", [&](ByteWriter& out) {
      for (const Motif& motif : motifs) out.count(motif.frame.stride);
    });
  }
  if (const Span<const IntervalTest> tests = interval_tests(series.pool, false); !tests.empty())
    write_section(file, "SUMS", [&](ByteWriter& out) { write_summary_tests(out, tests); });
  if (series.novelty)
    write_section(file, "NOVL", [&](ByteWriter& out) { write_novelty(out, *series.novelty); });
  if (series.n_case_values() > 0)
    write_section(file, "CASE", [&](ByteWriter& out) { write_case_values(out, series); });
  write_zones(file, "czon", series.case_schema);
  if (!series.usual_length && !series.sample_rate) return;
  write_section(file, "time", [&](ByteWriter& out) {
    out.count(series.usual_length.value_or(0));
    out.count(series.one_length ? 1 : 0);
    out.real(series.sample_rate.value_or(0));
  });
}

/// The Model that takes these parts checks how they fit together.
inline SeriesParts read_series_sections(Sections& sections) {
  SeriesParts series;
  sections.read("SERS", [&](ByteReader& in) { series = read_series(in); });
  if (sections.has("STRD")) {
    sections.read("STRD", [&](ByteReader& in) {
      for (Motif& motif : series.pool.motifs) motif.frame.stride = in.count(limits::samples);
    });
  }
  if (sections.has("SUMS")) {
    sections.read("SUMS",
                  [&](ByteReader& in) { read_summary_tests(in, series.pool.interval_tests); });
  }
  if (sections.has("NOVL"))
    sections.read("NOVL", [&](ByteReader& in) { series.novelty = read_novelty(in); });
  if (sections.has("CASE"))
    sections.read("CASE", [&](ByteReader& in) { read_case_values(in, series); });
  read_zones(sections, "czon", series.case_schema);
  if (sections.has("time")) {
    sections.read("time", [&](ByteReader& in) {
      if (const std::size_t length = in.count(limits::samples)) series.usual_length = length;
      series.one_length = in.count(1) == 1;
      if (const double rate = in.real(); rate != 0) series.sample_rate = rate;
    });
  }
  return series;
}

}  // namespace stillwood::detail
