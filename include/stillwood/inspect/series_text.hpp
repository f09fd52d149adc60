// The features of a model of series, in words.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <locale>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <variant>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/model/model.hpp"
#include "stillwood/model/nodes.hpp"

namespace stillwood {
namespace detail {

inline bool has_patterns(const Model& model) {
  return model.series() != nullptr && model.series()->kind == SeriesKind::patterns;
}

/// A level, with enough digits to show three of the `range` that it and its fellows span.
inline std::string level_text(double level, double range) {
  int digits = 3;
  while (range > 0 && 10 * range <= std::abs(level) && digits < 17) {
    range *= 10;
    ++digits;
  }
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(std::max(digits, std::abs(level) >= 999.5 ? 6 : 0));
  text << level;
  return text.str();
}

/// Nothing if the model has one channel with no name.
inline std::string in_channel(const SeriesParts& series, std::size_t channel) {
  if (series.n_channels == 1 && series.channel_names.empty()) return "";
  return " in " + series.name_of(channel);
}

/// Such as "8 samples", or with a rate "0.16 s". Without `unit`, samples are a bare number.
inline std::string span_text(std::size_t samples, std::optional<double> rate, bool unit = true) {
  if (rate) return level_text(real(samples) / *rate, 0) + " s";
  return concat(samples, !unit ? "" : samples == 1 ? " sample" : " samples");
}

/// In hertz or seconds, where the model knows them.
inline std::string stretch_text(const SeriesParts& series, const IntervalTest& test) {
  const bool spectral = is_spectral(test.view);
  const auto [begin, end] = test.stretch;
  std::optional<double> whole = spectral ? series.rate_as_seen() : series.duration();
  if (!whole && !is_tapered(test.view)) {
    return concat("from ", percent_text(begin), " to ", percent_text(end),
                  spectral ? " of its frequencies" : " of the series");
  }
  const double top = whole.value_or(1) * (spectral ? top_frequency(test.view) : 1);
  const char* const unit = !whole ? "" : spectral ? " Hz" : " s";
  const auto text = [&, size = end - begin](double share) {
    return level_text(share * top, 10 * size * top) + unit;
  };
  return "from " + text(begin) + " to " + text(end) + (whole ? "" : " cycles per sample");
}

inline std::string case_test_name(const Schema& schema, const CaseTest& test) {
  std::string name = schema.feature_names.empty() ? concat("case value ", test.column)
                                                  : schema.feature_names[test.column];
  if (!test.code) return name;
  const std::vector<std::string>& known = schema.features[test.column].categories;
  return name + " is " + (*test.code < known.size() ? known[*test.code] : concat(*test.code));
}

inline std::string pool_feature_name(const SeriesParts& series, std::size_t feature) {
  const TestPool& pool = series.pool;
  if (feature < pool.motif_tests.size()) {
    constexpr const char* statistics[] = {"distance to", "share of matches of", "position of"};
    const MotifTest& test = pool.motif_tests[feature];
    return concat(statistics[static_cast<int>(test.statistic)], " pattern ", test.motif,
                  in_channel(series, pool.motifs[test.motif].frame.channel));
  }
  if (feature >= pool.first_case_test())
    return case_test_name(series.case_schema, pool.case_tests[feature - pool.first_case_test()]);
  const IntervalTest& test = *pool.interval_test(feature);
  return concat(test.is_quantile() ? percent_text(test.quantile) + " " : "",
                name_of(test.statistic), test.centred ? " less the mean" : "", " of the ",
                name_of(test.view), in_channel(series, test.channel), " ",
                stretch_text(series, test));
}

}  // namespace detail

/// Such as "the values go 1, 4, 2, for 8 samples each, at any level". With a `rate` in hertz, it
/// speaks of seconds.
inline std::string describe(const Motif& motif, std::optional<double> rate = std::nullopt) {
  using detail::concat;
  const Frame& frame = motif.frame;
  const auto [low, high] = std::minmax_element(motif.levels.begin(), motif.levels.end());
  std::string text =
      concat("the ", name_of(frame.view), frame.view == View::values ? " go " : " goes ");
  for (const double level : motif.levels) text += detail::level_text(level, *high - *low) + ", ";
  text += "for " + detail::span_text(frame.width, rate) + " each";
  constexpr const char* freedoms[] = {"", ", at any level", ", at any level and scale"};
  return text + freedoms[static_cast<int>(frame.invariance)];
}

/// One of a pattern forest's motifs, in its channel and its time.
inline std::string describe_motif(const Model& model, std::size_t index) {
  const SeriesParts* const series = model.series();
  const std::size_t size = series == nullptr ? 0 : series->pool.motifs.size();
  detail::require(index < size, "pattern ", index, " is out of range: the model has ", size);
  const Motif& motif = series->pool.motifs[index];
  const std::string channel = detail::in_channel(*series, motif.frame.channel);
  return (channel.empty() ? "" : channel.substr(1) + ", ") +
         describe(motif, series->rate_as_seen());
}

/// Such as "-5 for 8 samples, then up to 5 for 9; later, 0.2 for 12".
inline std::string describe(const Pattern& pattern, std::optional<double> rate = std::nullopt) {
  double low = detail::infinity;
  double high = -detail::infinity;
  for (const Pattern::Part& part : pattern.parts()) {
    for (const Segment& segment : part) {
      low = std::min(low, segment.level);
      high = std::max(high, segment.level);
    }
  }
  std::string text;
  for (const Pattern::Part& part : pattern.parts()) {
    for (std::size_t s = 0; s < part.size(); ++s) {
      const bool first = text.empty();
      if (s > 0) text += part[s].level > part[s - 1].level ? ", then up to " : ", then down to ";
      if (s == 0 && !first) text += "; later, ";
      text += detail::level_text(part[s].level, high - low) + " for " +
              detail::span_text(part[s].length, rate, first);
    }
  }
  return text;
}

/// The name of a feature of any model. For series it says how the feature is derived.
inline std::string feature_name(const Model& model, std::size_t feature) {
  const SeriesParts* const series = model.series();
  if (series == nullptr || !model.schema().feature_names.empty()) {
    return model.schema().name_of(feature);
  }
  if (series->kind == SeriesKind::patterns) return detail::concat("distance to pattern ", feature);
  if (series->kind == SeriesKind::pool) return detail::pool_feature_name(*series, feature);
  return detail::concat("sample ", feature / series->n_channels, " of the window",
                        detail::in_channel(*series, feature % series->n_channels));
}

namespace detail {

/// What follows the rules of export_text: each pattern and mixture that they mention.
inline std::string pattern_legend(const Model& model, std::optional<std::size_t> max_depth) {
  const SeriesParts* const series = model.series();
  if (series == nullptr || series->kind == SeriesKind::windows) return "";
  const TestPool& pool = series->pool;
  if (model.is_detector() && series->novelty) {
    return concat("A novelty detector, which has no trees. Tests: ", pool.size(),
                  ". Regimes: ", series->novelty->regimes.size(), ".\n");
  }
  std::set<std::size_t> mentioned;
  std::set<std::size_t> mixed;
  for (std::size_t t = 0; t < model.n_trees(); ++t) {
    const Tree& tree = model.tree(t);
    const Nodes nodes(tree, Impurity::gini);
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      if (is_leaf(nodes[id].ref) || nodes[id].depth >= max_depth.value_or(SIZE_MAX)) continue;
      const std::size_t feature = tree.tests()[test_index(nodes[id].ref)].source;
      if (has_patterns(model)) mentioned.insert(feature);
      if (feature < pool.motif_tests.size()) {
        mentioned.insert(pool.motif_tests[feature].motif);
      } else if (feature < pool.first_case_test()) {
        const std::size_t channel = pool.interval_tests[feature - pool.motif_tests.size()].channel;
        if (channel >= series->n_channels) mixed.insert(channel);
      }
    }
  }
  std::string text = mentioned.empty() && mixed.empty() ? "" : "\n";
  const auto add = [&](std::size_t index, std::size_t channel, const auto& pattern) {
    text += concat("pattern ", index, in_channel(*series, channel), ": ",
                   describe(pattern, series->rate_as_seen()), "\n");
  };
  for (const std::size_t i : mentioned) {
    has_patterns(model) ? add(i, series->patterns[i].channel, series->patterns[i].pattern)
                        : add(i, pool.motifs[i].frame.channel, pool.motifs[i]);
  }
  for (const std::size_t channel : mixed) {
    text += series->name_of(channel) + ":";
    for (const MixedChannel& term : pool.mixtures[channel - series->n_channels]) {
      text += concat(term.weight < 0 ? " - " : " + ", level_text(std::abs(term.weight), 0), " ",
                     series->name_of(term.channel));
    }
    text += '\n';
  }
  for (const Member& member : model.parts().members) {
    member.visit([](const AveragedTrees&) {}, [](const SummedTrees&) {},
                 [&](const LinearTerms&) {
                   text += concat("\nThe trees are blended with a ridge regression on all ",
                                  pool.size(), " features, which has ", percent_text(member.weight),
                                  " of the weight.\n");
                 });
  }
  return text;
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
