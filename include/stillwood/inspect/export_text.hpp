// Trees in words.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "stillwood/inspect/series_text.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/model/nodes.hpp"

namespace stillwood {

struct TextOptions {
  std::optional<std::size_t> max_depth;  ///< Deeper tests are summed up as if they were leaves.
  /// Significant digits. Thresholds get as many as it takes to read them back exactly if unset.
  std::optional<int> precision;
};

namespace detail {

inline std::string number_text(double value, std::optional<int> precision) {
  if (!precision) return concat(value);
  require(*precision >= 1 && *precision <= 17, "precision must be from 1 to 17 digits; got ",
          *precision);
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

inline std::string categories_text(const Feature& feature, const CategorySet& set) {
  std::string text;
  for (const std::uint32_t code : set.codes()) {
    text += text.empty() ? "{" : ", ";
    const std::string name =
        code < feature.categories.size() ? feature.categories[code] : concat(code);
    text += name.empty() || name.find(',') != std::string::npos ? concat('"', name, '"') : name;
  }
  return text + "}";
}

/// A threshold as its feature's values are written: a number, a time, or an ordered category.
inline std::string threshold_text(const Feature& feature, double threshold,
                                  std::optional<int> precision) {
  const std::string number = number_text(threshold, precision);
  if (feature.is_ordered() && threshold >= 0) {
    const auto last = static_cast<double>(feature.categories.size() - 1);
    return feature.categories[static_cast<std::size_t>(std::min(threshold, last))];
  }
  if (!feature.time) return number;
  // The significant digits of a time count from the size of its feature's spread.
  int decimals = precision.value_or(9);
  for (double unit = 1; precision && decimals > 0 && unit <= feature.scale; unit *= 10) --decimals;
  return time_text(*feature.time, threshold, decimals);
}

inline std::string combination_text(const Model& model, Span<const ObliqueTerm> terms) {
  std::string text;
  for (const ObliqueTerm& term : terms) {
    if (term.weight == 0) continue;
    text += term.weight < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
    text += concat(number_text(std::abs(term.weight), 3), " z(", feature_name(model, term.feature),
                   ")");
  }
  return text;
}

inline std::string outcome_text(const Schema& schema, const Nodes& nodes, std::size_t id,
                                std::optional<int> precision) {
  const Span<const double> value = nodes.value(id);
  const std::string rows = concat(nodes[id].rows, nodes[id].rows == 1 ? " row)" : " rows)");
  if (schema.task == Task::classification) {
    const double* best = std::max_element(value.begin(), value.end());
    return concat(schema.classes[static_cast<std::size_t>(best - value.begin())], " (",
                  number_text(100 * *best, 3), "% of ", rows);
  }
  std::string text;
  for (const double output : value) {
    text += (text.empty() ? "" : ", ") + number_text(output, precision.value_or(6));
  }
  return text + " (" + rows;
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

}  // namespace detail

/// The condition on which a test sends a row to one side, such as "age <= 30.5". It does not
/// mention missing values, unless they are all that it tests.
inline std::string describe_test(const Model& model, const Tree& tree, const Test& test, bool right,
                                 std::optional<int> precision = std::nullopt) {
  const Schema& schema = model.schema();
  const char* const comparison = right ? " > " : " <= ";
  if (test.kind == TestKind::oblique) {
    return detail::combination_text(model, tree.terms_of(test)) + comparison +
           detail::number_text(test.threshold, precision);
  }
  const std::size_t feature = tree.feature_of(test);
  if (test.kind == TestKind::categorical) {
    return schema.name_of(feature) + (right == test.missing_left ? " in " : " not in ") +
           detail::categories_text(schema.features[feature], tree.category_sets()[test.source]);
  }
  if (test.threshold == detail::largest) {
    if (detail::has_patterns(model)) {
      return detail::concat("pattern ", feature, right ? " is too long for" : " fits in",
                            " the series");
    }
    return feature_name(model, feature) + (right ? " is missing" : " is present");
  }
  return feature_name(model, feature) + comparison +
         detail::threshold_text(schema.features[feature], test.threshold, precision);
}

/// The rule of one side of the test at node `id`, as every text and picture shows it. Missing
/// values go to the heavier side, unless the rule ends in "or missing".
inline std::string describe_branch(const Model& model, const Tree& tree, const Nodes& nodes,
                                   std::size_t id, bool right,
                                   std::optional<int> precision = std::nullopt) {
  const Test& test = tree.tests()[test_index(nodes[id].ref)];
  const bool left_is_heavier = nodes[nodes.left(id)].weight > nodes[nodes.right(id)].weight;
  const bool takes_gaps = test.missing_left != right;
  const bool must_say = takes_gaps && left_is_heavier == right && test.kind == TestKind::numeric &&
                        test.threshold != detail::largest && model.series() == nullptr;
  return describe_test(model, tree, test, right, precision) + (must_say ? " or missing" : "");
}

/// Every tree of a model as indented rules.
inline std::string export_text(const Model& model, const TextOptions& options = {}) {
  // Past this depth a line states its depth, or a long chain would take quadratic space.
  constexpr std::size_t deepest_indent = 32;
  std::string text;
  for (std::size_t t = 0; t < model.n_trees(); ++t) {
    if (model.n_trees() > 1) text += detail::concat(t == 0 ? "" : "\n", "tree ", t, "\n");
    if (!model.is_average()) {  // A summed tree has features and outputs of its own.
      text += export_text(model.member(t), options);
      continue;
    }
    const Tree& tree = model.tree(t);
    const Nodes nodes(tree, Impurity::gini);
    const std::optional<int> precision =
        detail::telling_precision(model.schema(), tree, options.precision);
    const auto ends_at = [&](std::size_t id) {
      return is_leaf(nodes[id].ref) || nodes[id].depth >= options.max_depth.value_or(SIZE_MAX);
    };
    const auto outcome = [&](std::size_t id) {
      return detail::outcome_text(model.schema(), nodes, id, options.precision) +
             (is_leaf(nodes[id].ref) ? "\n" : " ...\n");
    };
    struct Branch {
      std::size_t parent;
      bool right;
    };
    std::vector<Branch> stack;
    if (ends_at(0)) {
      text += outcome(0);
    } else {
      stack = {{0, true}, {0, false}};
    }
    while (!stack.empty()) {
      const auto [parent, right] = stack.back();
      stack.pop_back();
      const std::size_t depth = nodes[parent].depth;
      for (std::size_t i = 0; i < std::min(depth, deepest_indent); ++i) text += "|   ";
      if (depth > deepest_indent) text += detail::concat("[depth ", depth, "] ");
      text += describe_branch(model, tree, nodes, parent, right, precision);
      const std::size_t id = right ? nodes.right(parent) : nodes.left(parent);
      if (ends_at(id)) {
        text += ": " + outcome(id);
      } else {
        text += '\n';
        stack.push_back({id, true});
        stack.push_back({id, false});
      }
    }
  }
  return text + detail::pattern_legend(model, options.max_depth);
}

}  // namespace stillwood
