// What the tests on the way to a node say of each feature.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "stillwood/model/nodes.hpp"

namespace stillwood::detail {

/// A feature's codes in an order in which those that can reach a node are a range. Only the codes
/// that have moved are stored, so a test costs the size of its set, however many codes there are.
class CategoryOrder {
 public:
  /// Moves those of `codes` that are in the range to its front, and returns where they end.
  std::uint32_t bring_forward(const std::vector<std::uint32_t>& codes, std::uint32_t begin,
                              std::uint32_t end) {
    for (const std::uint32_t code : codes) {
      const std::uint32_t place = look_up(places_, code);
      if (place < begin || place >= end) continue;
      const std::uint32_t other = look_up(codes_, begin);
      codes_[place] = other;
      places_[other] = place;
      codes_[begin] = code;
      places_[code] = begin++;
    }
    return begin;
  }

  void list(std::uint32_t begin, std::uint32_t end, std::vector<std::uint32_t>& out) const {
    for (; begin < end; ++begin) out.push_back(look_up(codes_, begin));
  }

 private:
  using Moves = std::unordered_map<std::uint32_t, std::uint32_t>;

  static std::uint32_t look_up(const Moves& moves, std::uint32_t key) {
    const auto found = moves.find(key);
    return found == moves.end() ? key : found->second;
  }

  Moves codes_;   // By place.
  Moves places_;  // By code.
};

/// Without names, a feature may have any code.
inline std::uint32_t count_categories(const Feature& feature) {
  return static_cast<std::uint32_t>(feature.categories.empty() ? limits::categories
                                                               : feature.categories.size());
}

class Path {
 public:
  /// All that is known of one feature, or of one oblique test's combination.
  struct Clause {
    const Test* test;  ///< The first on it.
    /// The tests whose thresholds the value is above, and at most; null if there is none.
    const Test* above = nullptr;
    const Test* at_most = nullptr;
    std::uint32_t begin = 0;  ///< The range of the categories that remain.
    std::uint32_t end = 0;
    bool values = true;  ///< Whether the feature can be present.
    bool gaps = true;    ///< Whether it can be missing.
  };

  /// A test's clause for each of its sides.
  struct Fork {
    Clause sides[2];
  };

  Path(const Schema& schema, const Tree& tree) : schema_(schema), tree_(tree) {}

  /// In the order of their first tests.
  const std::vector<Clause>& clauses() const { return clauses_; }
  const CategoryOrder& order_of(std::size_t feature) const { return orders_.at(feature); }

  /// Goes through the nodes in preorder, down to `max_depth`. While the path leads to a node, it
  /// calls `at_test(id, fork)`, or `at_end(id)` if it goes no further.
  template <class AtTest, class AtEnd>
  void walk(const Nodes& nodes, std::size_t max_depth, AtTest at_test, AtEnd at_end) {
    struct Step {
      std::size_t id;
      std::size_t place;  // Of its clause.
      std::optional<Clause> before;
      Fork fork;
      bool right = false;
    };
    std::vector<Step> steps;
    for (std::size_t id = 0;;) {
      if (!is_leaf(nodes[id].ref) && nodes[id].depth < max_depth) {
        const Test& test = tree_.tests()[test_index(nodes[id].ref)];
        const std::size_t place = place_of(test);
        const bool is_new = place == clauses_.size();
        const Fork fork = divide(is_new ? open(test) : clauses_[place], test);
        at_test(id, fork);
        steps.push_back({id, place, is_new ? std::nullopt : std::optional(clauses_[place]), fork});
        if (is_new) clauses_.emplace_back();
        clauses_[place] = fork.sides[0];
        id = nodes.left(id);
        continue;
      }
      at_end(id);
      for (; !steps.empty() && steps.back().right; steps.pop_back())
        restore(steps.back().place, steps.back().before);
      if (steps.empty()) return;
      Step& step = steps.back();
      step.right = true;
      clauses_[step.place] = step.fork.sides[1];
      id = nodes.right(step.id);
    }
  }

 private:
  std::size_t place_of(const Test& test) {
    if (test.kind == TestKind::oblique) return clauses_.size();
    return places_.try_emplace(tree_.feature_of(test), clauses_.size()).first->second;
  }

  void restore(std::size_t place, const std::optional<Clause>& before) {
    if (before) {
      clauses_[place] = *before;
      return;
    }
    const Test& test = *clauses_.back().test;
    if (test.kind != TestKind::oblique) places_.erase(tree_.feature_of(test));
    clauses_.pop_back();
  }

  Clause open(const Test& test) {
    Clause clause{&test};
    clause.gaps = test.kind != TestKind::oblique;
    if (test.kind == TestKind::categorical)
      clause.end = count_categories(schema_.features[tree_.feature_of(test)]);
    return clause;
  }

  Fork divide(const Clause& known, const Test& test) {
    Fork fork{{known, known}};
    auto& [left, right] = fork.sides;
    Clause& without_gaps = test.missing_left ? right : left;
    without_gaps.gaps = false;
    if (test.kind == TestKind::categorical) {
      Clause& rest = test.missing_left ? left : right;
      rest.begin = without_gaps.end = orders_[tree_.feature_of(test)].bring_forward(
          tree_.category_sets()[test.source].codes(), known.begin, known.end);
      rest.values = rest.begin < rest.end;
    } else if (test.threshold == largest) {
      right.values = false;
    } else {
      if (left.at_most == nullptr || test.threshold < left.at_most->threshold) left.at_most = &test;
      if (right.above == nullptr || test.threshold > right.above->threshold) right.above = &test;
    }
    return fork;
  }

  const Schema& schema_;
  const Tree& tree_;
  std::vector<Clause> clauses_;
  std::unordered_map<std::size_t, std::size_t> places_;    // By feature, among the clauses.
  std::unordered_map<std::size_t, CategoryOrder> orders_;  // By feature.
};

}  // namespace stillwood::detail
