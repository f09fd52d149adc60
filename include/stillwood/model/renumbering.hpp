// A learner of series grows its trees over many derived features. The model keeps those in use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "stillwood/model/tree_builder.hpp"

namespace stillwood::detail {

/// A copy of a tree, in which `change(rule)` has been done to each test.
template <class Change>
std::shared_ptr<const Tree> with_rules(const Tree& tree, const Shape& shape, Change change) {
  TreeBuilder builder(shape);
  walk(tree, [&](NodeRef node) {
    if (is_leaf(node)) {
      builder.add_leaf(tree, leaf_index(node));
      return true;
    }
    Rule rule = rule_of(tree, tree.tests()[test_index(node)]);
    change(rule);
    builder.add_test(rule);
    return true;
  });
  return std::make_shared<const Tree>(builder.finish());
}

/// For trees whose tests are all numeric.
class FeatureRenumbering {
 public:
  /// The features keep their order.
  explicit FeatureRenumbering(const std::vector<std::shared_ptr<const Tree>>& trees) {
    for (const auto& tree : trees) {
      for (const Test& test : tree->tests()) {
        if (test.source >= numbers_.size()) numbers_.resize(test.source + 1U, unused);
        numbers_[test.source] = 0;
      }
    }
    for (std::size_t feature = 0; feature < numbers_.size(); ++feature) {
      if (numbers_[feature] == unused) continue;
      numbers_[feature] = static_cast<std::uint32_t>(kept_.size());
      kept_.push_back(feature);
    }
  }

  /// The old number of each new one.
  const std::vector<std::size_t>& kept() const { return kept_; }

  std::shared_ptr<const Tree> apply(const Tree& tree, const Shape& shape) const {
    return with_rules(tree, shape, [&](Rule& rule) { rule.feature = numbers_[rule.feature]; });
  }

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;

  std::vector<std::uint32_t> numbers_;
  std::vector<std::size_t> kept_;
};

}  // namespace stillwood::detail
