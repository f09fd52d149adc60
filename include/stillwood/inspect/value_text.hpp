// Numbers, thresholds and sets of categories as rules show them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "stillwood/inspect/series_text.hpp"
#include "stillwood/model/model.hpp"

namespace stillwood::detail {

/// The shortest text that reads back as the value, with an exponent only if it is tiny or huge.
inline std::string exact_text(double value) {
  if (!(std::abs(value) >= 1e-5 && std::abs(value) < 1e15)) return concat(value);
  char digits[32];
  return {digits,
          std::to_chars(digits, digits + sizeof digits, value, std::chars_format::fixed).ptr};
}

inline std::string number_text(double value, std::optional<int> precision) {
  if (!precision) return exact_text(value);
  std::ostringstream text;
  text.imbue(std::locale::classic());
  // A whole part is kept whole: 12345.6 is never cut to 1.23e+04.
  int digits = *precision;
  if (std::abs(value) >= 1 && std::abs(value) < 1e15) {
    digits = std::max(
        digits, static_cast<int>(concat(static_cast<std::int64_t>(std::abs(value))).size()) + 1);
  }
  text.precision(digits);
  text << value;
  return text.str();
}

inline std::string categories_text(const Feature& feature, std::vector<std::uint32_t> codes) {
  std::sort(codes.begin(), codes.end());
  std::string text = "{";
  for (const std::uint32_t code : codes) {
    if (text.size() > 1) text += ", ";
    const std::string name =
        code < feature.categories.size() ? feature.categories[code] : concat(code);
    text += name.empty() || name.find(',') != std::string::npos ? concat('"', name, '"') : name;
  }
  return text + "}";
}

/// A threshold as its feature's values are written: a number, a time, or an ordered category.
inline std::string threshold_text(const Feature& feature, double threshold,
                                  std::optional<int> precision) {
  if (feature.is_ordered() && threshold >= 0) {
    const auto last = static_cast<double>(feature.categories.size() - 1);
    return feature.categories[static_cast<std::size_t>(std::min(threshold, last))];
  }
  if (!feature.time) return number_text(threshold, precision);
  // The significant digits of a time count from the size of its feature's spread.
  int decimals = precision.value_or(9);
  double unit = 1;
  for (; precision && decimals > 0 && unit <= feature.scale; --decimals) unit *= 10;
  return time_text(*feature.time, threshold, decimals);
}

inline std::string combination_text(const Model& model, Span<const ObliqueTerm> terms, bool exact) {
  std::string text;
  for (const ObliqueTerm& term : terms) {
    if (term.weight == 0) continue;
    text += term.weight < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
    text += concat(exact ? concat(std::abs(term.weight)) : number_text(std::abs(term.weight), 3),
                   " z(", feature_name(model, term.feature), ")");
  }
  return text;
}

/// The least precision, from the given one up, at which no test of a tree seems to repeat a
/// threshold above it.
inline std::optional<int> telling_precision(const Schema& schema, const Tree& tree,
                                            std::optional<int> precision) {
  const std::vector<Interval> known = intervals_of(tree);
  for (std::size_t i = 0; i < known.size() && precision; ++i) {
    const Test& test = tree.tests()[i];
    if (test.kind != TestKind::numeric) continue;
    const Feature& feature = schema.features[tree.feature_of(test)];
    if (feature.is_ordered()) continue;
    const auto text = [&](double value) { return threshold_text(feature, value, precision); };
    for (const double bound : {known[i].low, known[i].high}) {
      while (*precision < 17 && bound != test.threshold && text(bound) == text(test.threshold)) {
        ++*precision;
      }
    }
  }
  return precision;
}

}  // namespace stillwood::detail
