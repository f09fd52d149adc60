// A tree as a flat list of rules, one for each leaf. A rule names each feature once, and can be
// read alone: a training row meets one rule, that of its leaf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/inspect/text_options.hpp"
#include "stillwood/model/model.hpp"

namespace stillwood {

/// A leaf of a tree, with the condition that leads to it.
struct LeafRule {
  std::size_t node = 0;  ///< As `apply` numbers it.
  /// Such as "19 < tenure <= 45 and contract in {One year}", or "always" for a tree of one leaf.
  std::string condition;
  std::size_t rows = 0;
  double support = 0;           ///< The leaf's share of the training weight.
  std::vector<double> outcome;  ///< Its class probabilities or mean outputs.
};

/// The rules of a single tree, in the order of its leaves. Gaps are mentioned for the features in
/// which the tree met some; for all, in a tree that was taken from an ensemble.
std::vector<LeafRule> export_rules(const Model& model, const TextOptions& options = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(inspect)
#include "stillwood/inspect/test_text.hpp"
#include "stillwood/tree/pruning.hpp"

namespace stillwood {

namespace detail {

class ClauseText {
 public:
  ClauseText(const Model& model, const Tree& tree, std::optional<int> precision)
      : schema_(model.schema()),
        tree_(tree),
        words_(model, tree, precision),
        has_gaps_(schema_.features.size(), !words_.knows_training() && model.series() == nullptr) {
    for (const Test& test : tree.tests()) {
      if (words_.met_gaps(test)) has_gaps_[tree.feature_of(test)] = true;
    }
  }

  std::string operator()(const Path& path, const Path::Clause& clause) const {
    const Test& test = *clause.test;
    if (!clause.values) return words_.presence(test, false);
    if (test.kind == TestKind::categorical) return of_categories(path, clause);
    if (clause.above == nullptr && clause.at_most == nullptr) return words_.presence(test, true);
    if (const auto days = calendar_text(schema_, clause)) return with_gaps(clause, *days);
    const std::string name = words_.subject(test);
    if (clause.at_most == nullptr)
      return with_gaps(clause, name + " > " + words_.threshold(*clause.above));
    const std::string from = clause.above == nullptr ? "" : words_.threshold(*clause.above) + " < ";
    return with_gaps(clause, from + name + " <= " + words_.threshold(*clause.at_most));
  }

 private:
  std::string with_gaps(const Path::Clause& clause, const std::string& text) const {
    const bool say = clause.gaps && has_gaps_[tree_.feature_of(*clause.test)];
    return say ? concat("(", text, or_missing, ")") : text;
  }

  std::string of_categories(const Path& path, const Path::Clause& clause) const {
    const Test& test = *clause.test;
    const std::size_t feature = tree_.feature_of(test);
    const std::uint32_t n_all = count_categories(schema_.features[feature]);
    const std::uint32_t n_inside = clause.end - clause.begin;
    if (n_inside == n_all) return words_.presence(test, true);
    // "not in" holds for a gap, so it takes one more term to bar them.
    const bool bars_gaps = !clause.gaps && has_gaps_[feature];
    const std::uint32_t n_outside = n_all - n_inside;
    const CategoryOrder& order = path.order_of(feature);
    std::vector<std::uint32_t> codes;
    if (n_inside <= n_outside + (bars_gaps ? 1 : 0)) {
      order.list(clause.begin, clause.end, codes);
      return with_gaps(clause, words_.membership(test, std::move(codes), true));
    }
    order.list(0, clause.begin, codes);
    order.list(clause.end, n_all, codes);
    return words_.membership(test, std::move(codes), false) +
           (bars_gaps ? " and " + words_.presence(test, true) : "");
  }

  const Schema& schema_;
  const Tree& tree_;
  TestText words_;
  std::vector<bool> has_gaps_;  // By feature: whether the rules speak of them.
};

}  // namespace detail

STILLWOOD_FUNC std::vector<LeafRule> export_rules(const Model& model, const TextOptions& options) {
  const Tree& tree = detail::only_tree(model, "export_rules");
  const Nodes nodes(tree, Impurity::gini);
  const detail::ClauseText text_of(model, tree, options.precision);
  detail::Path path(model.schema(), tree);
  std::vector<LeafRule> rules;
  const auto add_rule = [&](std::size_t id) {
    std::string condition;
    for (const detail::Path::Clause& clause : path.clauses())
      condition += (condition.empty() ? "" : " and ") + text_of(path, clause);
    const Span<const double> outcome = nodes.value(id);
    rules.push_back({id,
                     condition.empty() ? "always" : std::move(condition),
                     nodes[id].rows,
                     nodes[id].weight / nodes[0].weight,
                     {outcome.begin(), outcome.end()}});
  };
  path.walk(
      nodes, options.max_depth.value_or(SIZE_MAX), [](std::size_t, const detail::Path::Fork&) {},
      add_rule);
  return rules;
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
