// The one way to make a tree: the grower, the pruner and the file reader all add its nodes in
// preorder. The links follow from that order, so no tree can hold a cycle or a loose end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "stillwood/core/error.hpp"
#include "stillwood/core/limits.hpp"
#include "stillwood/model/tree.hpp"

namespace stillwood::detail {

/// A test with its own side tables, apart from any tree.
struct Rule {
  TestKind kind = TestKind::numeric;
  std::uint32_t feature = 0;
  double threshold = 0;
  /// Unset where training saw no missing value: those then follow the heavier child.
  std::optional<bool> missing_left;
  std::vector<std::uint32_t> categories;  ///< Ascending; they go opposite to missing values.
  std::vector<ObliqueTerm> terms;
  std::vector<double> summary{};  ///< See Tree::summaries.
};

inline Rule rule_of(const Tree& tree, const Test& test) {
  Rule rule{test.kind, 0, test.threshold, test.missing_left, {}, {}};
  if (test.kind == TestKind::oblique) {
    rule.terms.assign(tree.terms_of(test).begin(), tree.terms_of(test).end());
  } else {
    rule.feature = static_cast<std::uint32_t>(tree.feature_of(test));
  }
  if (test.kind == TestKind::categorical)
    rule.categories = tree.category_sets()[test.source].codes();
  if (!tree.summaries().empty()) {
    const std::size_t size = tree.shape().width + 1;
    const double* const first =
        &tree.summaries()[static_cast<std::size_t>(&test - tree.tests().data()) * size];
    rule.summary.assign(first, first + size);
  }
  return rule;
}

/// Calls `visit(node)` in preorder. If it returns false for a test, the test's subtree is skipped.
template <class Visit>
void walk(const Tree& tree, Visit visit) {
  std::vector<NodeRef> stack{tree.root()};
  while (!stack.empty()) {
    const NodeRef node = stack.back();
    stack.pop_back();
    if (!visit(node) || is_leaf(node)) continue;
    const Test& test = tree.tests()[test_index(node)];
    stack.push_back(test.child[1]);
    stack.push_back(test.child[0]);
  }
}

/// How much of the training sample reached a leaf.
struct Support {
  double weight;
  std::size_t rows;
};

class TreeBuilder {
 public:
  static constexpr double heaviest_leaf = 1e100;

  explicit TreeBuilder(const Shape& shape) { tree_.shape_ = shape; }

  bool complete() const { return open_.empty() && !tree_.leaves_.empty(); }

  void add_test(const Rule& rule) {
    require_valid(!complete() && tree_.tests_.size() < limits::rows, "a tree has too many nodes");
    require_valid(rule.feature < tree_.shape_.n_features, "a test's feature is out of range");
    require_valid(std::isfinite(rule.threshold), "a threshold is not finite");
    std::uint32_t source = rule.feature;
    if (rule.kind != TestKind::numeric) {
      source = rule.kind == TestKind::categorical ? add_categories(rule) : add_terms(rule);
    }
    if (!rule.summary.empty() || !tree_.summaries_.empty()) add_summary(rule.summary);
    const auto index = static_cast<NodeRef>(tree_.tests_.size());
    link(index);
    Test& test = tree_.tests_.emplace_back();
    test.threshold = rule.threshold;
    test.source = source;
    test.kind = rule.kind;
    test.missing_left = rule.missing_left.value_or(false);
    Open& open = open_.emplace_back();
    open.test = index;
    open.follows_heavier = !rule.missing_left;
  }

  /// A leaf that holds one class.
  void add_leaf(Support support, std::size_t label) {
    require_valid(tree_.shape_.task == Task::classification && label < tree_.shape_.width,
                  "a leaf's class is out of range");
    close_leaf(support, label);
  }

  /// A leaf of probabilities or outputs.
  void add_leaf(Support support, const double* values, double spread) {
    const std::size_t width = tree_.shape_.width;
    const bool classes = tree_.shape_.task == Task::classification;
    double sum = 0;
    for (std::size_t k = 0; k < width; ++k) {
      require_valid(classes || tree_.shape_.n_labels > 0 ? values[k] >= 0 && values[k] <= 1
                                                         : std::abs(values[k]) <= limits::target,
                    "a leaf's value is out of range");
      sum += values[k];
      tree_.values_.push_back(values[k]);
    }
    require_valid(!classes || std::abs(sum - 1) < 1e-6, "a leaf's probabilities do not sum to 1");
    require_valid(spread >= 0 && spread <= 2 * limits::target, "a leaf's spread is out of range");
    if (spread > 0) {
      tree_.spreads_.resize(tree_.leaves_.size());
      tree_.spreads_.push_back(spread);
    }
    close_leaf(support, (classes ? width : 0) + n_valued_++);
  }

  /// Copies a leaf of another tree.
  void add_leaf(const Tree& tree, std::size_t index) {
    const Leaf& leaf = tree.leaves()[index];
    const double* values = tree.values_of(leaf);
    if (values == nullptr) return add_leaf({leaf.weight, leaf.rows}, leaf.value);
    add_leaf({leaf.weight, leaf.rows}, values, tree.spread_of(index));
  }

  /// Copies all of another tree.
  void add_subtree(const Tree& tree) {
    walk(tree, [&](NodeRef node) {
      is_leaf(node) ? add_leaf(tree, leaf_index(node))
                    : add_test(rule_of(tree, tree.tests()[test_index(node)]));
      return true;
    });
  }

  /// The tree, in arrays of just its size. The builder is then ready for another.
  Tree finish() {
    require_valid(complete(), "a tree is cut short");
    Tree tree = tree_;
    reset();
    return tree;
  }

  void reset() {
    tree_.tests_.clear();
    tree_.leaves_.clear();
    tree_.values_.clear();
    tree_.spreads_.clear();
    tree_.summaries_.clear();
    tree_.category_sets_.clear();
    tree_.terms_.clear();
    tree_.n_terms_ = n_valued_ = 0;
    open_.clear();
  }

 private:
  /// A test on the path to the next node.
  struct Open {
    double left_weight = 0;
    NodeRef test = 0;
    std::uint8_t side = 0;
    bool follows_heavier = false;
  };

  void link(NodeRef node) {
    if (open_.empty()) return;
    tree_.tests_[test_index(open_.back().test)].child[open_.back().side] = node;
  }

  void close_leaf(Support support, std::size_t value) {
    require_valid(!complete(), "a tree has too many nodes");
    require_valid(support.weight > 0 && support.weight <= heaviest_leaf && support.rows >= 1 &&
                      support.rows <= limits::rows,
                  "a leaf's weight or row count is out of range");
    link(~static_cast<NodeRef>(tree_.leaves_.size()));
    Leaf& leaf = tree_.leaves_.emplace_back();
    leaf.weight = support.weight;
    leaf.rows = static_cast<std::uint32_t>(support.rows);
    leaf.value = static_cast<std::uint32_t>(value);
    double weight = support.weight;
    for (; !open_.empty() && open_.back().side == 1; open_.pop_back()) {
      const Open& open = open_.back();
      tree_.tests_[test_index(open.test)].missing_left |=
          open.follows_heavier & (open.left_weight > weight);
      weight += open.left_weight;
    }
    if (open_.empty()) return;
    open_.back().left_weight = weight;
    open_.back().side = 1;
  }

  void add_summary(const std::vector<double>& summary) {
    const Shape& shape = tree_.shape_;
    const auto in_range = [](double value) { return std::abs(value) <= limits::target; };
    require_valid(shape.task == Task::regression && shape.n_labels == 0 &&
                      summary.size() == shape.width + 1 &&
                      tree_.summaries_.size() == tree_.tests_.size() * summary.size() &&
                      std::all_of(summary.begin(), summary.end(), in_range) && summary.back() >= 0,
                  "a test's medians are malformed");
    tree_.summaries_.insert(tree_.summaries_.end(), summary.begin(), summary.end());
  }

  std::uint32_t add_categories(const Rule& rule) {
    const auto& codes = rule.categories;
    require_valid(
        rule.missing_left && !codes.empty() && codes.back() < limits::categories &&
            std::adjacent_find(codes.begin(), codes.end(), std::greater_equal<>()) == codes.end(),
        "a set of categories is malformed");
    tree_.category_sets_.emplace_back(rule.feature, codes);
    return static_cast<std::uint32_t>(tree_.category_sets_.size() - 1);
  }

  std::uint32_t add_terms(const Rule& rule) {
    if (tree_.n_terms_ == 0) tree_.n_terms_ = rule.terms.size();
    require_valid(!rule.terms.empty() && rule.terms.size() == tree_.n_terms_,
                  "a tree's oblique tests differ in size");
    const std::size_t index = tree_.terms_.size() / tree_.n_terms_;
    for (const ObliqueTerm& term : rule.terms) {
      require_valid(term.feature < tree_.shape_.n_features && std::abs(term.weight) <= 1,
                    "a term of an oblique test is out of range");
      tree_.terms_.push_back(term);
    }
    return static_cast<std::uint32_t>(index);
  }

  Tree tree_;
  std::vector<Open> open_;
  std::size_t n_valued_ = 0;
};

}  // namespace stillwood::detail
