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
  for (; range > 0 && 10 * range <= std::abs(level) && digits < 17; range *= 10) ++digits;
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

}  // namespace detail

/// Such as "-5 for 8 samples, then up to 5 for 9; later, 0.2 for 12".
inline std::string describe(const Pattern& pattern) {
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
      text +=
          detail::concat(detail::level_text(part[s].level, high - low), " for ", part[s].length);
      if (first) text += part[s].length == 1 ? " sample" : " samples";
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
  return detail::concat("sample ", feature / series->n_channels, " of the window",
                        detail::in_channel(*series, feature % series->n_channels));
}

namespace detail {

/// What follows the rules of export_text: each pattern that they mention.
inline std::string pattern_legend(const Model& model, std::optional<std::size_t> max_depth) {
  if (!has_patterns(model)) return "";
  std::set<std::size_t> features;
  for (std::size_t t = 0; t < model.n_trees(); ++t) {
    const Tree& tree = model.tree(t);
    const Nodes nodes(tree, Impurity::gini);
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      if (is_leaf(nodes[id].ref) || nodes[id].depth >= max_depth.value_or(SIZE_MAX)) continue;
      features.insert(tree.feature_of(tree.tests()[test_index(nodes[id].ref)]));
    }
  }
  std::string text = features.empty() ? "" : "\n";
  for (const std::size_t feature : features) {
    const PatternTest& test = model.series()->patterns[feature];
    text += concat("pattern ", feature, in_channel(*model.series(), test.channel), ": ",
                   describe(test.pattern), "\n");
  }
  return text;
}

}  // namespace detail
}  // namespace stillwood
