// A valid member, with what prediction derives from it. Each of these refers to the member.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "stillwood/core/span.hpp"
#include "stillwood/core/visit.hpp"
#include "stillwood/model/member.hpp"
#include "stillwood/model/tree_lanes.hpp"

namespace stillwood::detail {

/// Where a member stands in its model's blend.
struct MemberPlace {
  MemberPlace(const Member& member, const Schema& schema)
      : weight(member.weight),
        end(member.outcome ? schema.width_before(*member.outcome + 1) : schema.shape().width) {}

  double weight;
  std::size_t end;  ///< Its sums belong to the last of the model's scores before this one.
};

/// Averaged or summed trees, which the same walks serve.
class ReadyTrees {
 public:
  ReadyTrees(const AveragedTrees& mean, const MemberPlace& place, const Schema& schema)
      : trees_(mean.trees),
        tree_weights_(mean.tree_weights),
        place_(place),
        cutoff_(mean.softness.cutoff),
        n_features_(schema.features.size()),
        width_(mean.trees[0]->shape().width),
        votes_(mean.votes) {
    for (std::size_t t = 0; t < n_trees(); ++t) {
      total_weight_ += tree_weight(t);
      if (mean.softness.is_soft()) soft_trees_.emplace_back(tree(t), schema, mean.softness);
    }
    prepare_small_trees(mean.trees);
  }

  ReadyTrees(const SummedTrees& sum, const MemberPlace& place, const Schema& schema)
      : trees_(sum.trees),
        base_(sum.base),
        derived_(sum.derived),
        place_(place),
        total_weight_(1),
        n_features_(schema.features.size() + sum.derived.size()),
        width_(sum.base.size()),
        trees_per_round_(sum.trees_per_round()) {
    prepare_small_trees(sum.trees);
  }

  /// In the model's blend.
  double weight() const { return place_.weight; }
  /// The first of the model's scores that its sums belong to.
  std::size_t first_score() const { return place_.end - width_; }
  bool is_sum() const { return !base_.empty(); }
  /// Empty for a mean.
  Span<const double> base() const { return base_; }
  Span<const DerivedFeature> derived() const { return derived_; }
  /// The model's, and the derived ones.
  std::size_t n_features() const { return n_features_; }
  /// The sums that its trees add to, for one row.
  std::size_t width() const { return width_; }
  /// The first of the sums that a tree adds to.
  std::size_t first_sum(std::size_t t) const { return t % trees_per_round_; }
  /// So many trees add to each sum once.
  std::size_t trees_per_round() const { return trees_per_round_; }
  Task task() const { return tree(0).shape().task; }
  /// The classes that its trees tell apart; 0 for regression trees.
  std::size_t n_classes() const { return task() == Task::classification ? width_ : 0; }
  bool votes() const { return votes_; }
  Span<const std::shared_ptr<const Tree>> trees() const { return trees_; }
  std::size_t n_trees() const { return trees_.size(); }
  const Tree& tree(std::size_t t) const { return *trees_[t]; }
  double tree_weight(std::size_t t) const { return tree_weights_.empty() ? 1 : tree_weights_[t]; }
  /// What the sums are divided by.
  double total_tree_weight() const { return total_weight_; }
  bool is_soft() const { return !soft_trees_.empty(); }
  /// Only for a soft member.
  const SoftTree& soft_tree(std::size_t t) const { return soft_trees_[t]; }
  double soft_cutoff() const { return cutoff_; }
  const std::optional<SmallTrees>& small_trees() const { return small_trees_; }
  const std::optional<TreeLanes>& tree_lanes() const { return tree_lanes_; }
  bool has_scalar_trees() const { return task() == Task::regression && tree(0).shape().width == 1; }
  /// Whether small trees add to the sums of one row at a time. Else they go sum by sum.
  bool adds_by_row() const { return is_sum() && trees_per_round_ < width_; }
  /// Of small trees: what each leaf adds to the tree's sum k, or with `adds_by_row`, to all of
  /// them.
  const double* leaf_values(std::size_t t, std::size_t k = 0) const {
    if (adds_by_row()) return tree(t).values().data();
    return &leaf_values_[leaf_starts_[t] + (k == 0 ? 0 : k * tree(t).leaves().size())];
  }

 private:
  void prepare_small_trees(const Trees& trees) {
    // Each sum takes a pass over the leaves of every tree that adds to it.
    constexpr std::size_t most_sums = 8;
    // A forest's thresholds seldom recur, so that coding a row for large trees would not pay.
    if (!is_soft() && (is_sum() || tree(0).shape().width <= most_sums))
      small_trees_ = SmallTrees::of(trees, is_sum() ? 256 : 64);
    if (!small_trees_) return;
    tree_lanes_ = TreeLanes::of(*small_trees_, n_trees());
    if (!adds_by_row()) tabulate_leaves();
  }

  void tabulate_leaves() {
    for (std::size_t t = 0; t < n_trees(); ++t) {
      leaf_starts_.push_back(leaf_values_.size());
      for (std::size_t k = 0; k < tree(t).shape().width; ++k) {
        for (const Leaf& leaf : tree(t).leaves()) {
          const double* const values = votes() ? nullptr : tree(t).values_of(leaf);
          const double vote = values == nullptr && tree(t).class_of(leaf) == k ? 1 : 0;
          leaf_values_.push_back(tree_weight(t) * (values == nullptr ? vote : values[k]));
        }
      }
    }
  }

  Span<const std::shared_ptr<const Tree>> trees_;
  Span<const double> tree_weights_;
  Span<const double> base_;
  Span<const DerivedFeature> derived_;
  MemberPlace place_;
  double total_weight_ = 0;
  double cutoff_ = 0;
  std::size_t n_features_;
  std::size_t width_;
  std::size_t trees_per_round_ = 1;
  bool votes_ = false;
  std::vector<SoftTree> soft_trees_;
  std::optional<SmallTrees> small_trees_;
  std::optional<TreeLanes> tree_lanes_;
  std::vector<double> leaf_values_;  // By tree, sum and leaf.
  std::vector<std::size_t> leaf_starts_;
};

class ReadyLinear {
 public:
  ReadyLinear(const LinearTerms& terms, const Schema& schema, const MemberPlace& place)
      : terms_(&terms), features_(schema.features), place_(place) {
    for (const Feature& feature : features_) {
      centres_.push_back(feature.centre);
      scales_.push_back(feature.scale);
    }
  }

  const LinearTerms& terms() const { return *terms_; }
  double weight() const { return place_.weight; }
  std::size_t first_score() const { return place_.end - width(); }
  std::size_t width() const { return terms_->base.size(); }

  /// Writes what one row adds to each score. Each sum runs in the order of the features.
  void evaluate(const double* row, double* sums) const {
    constexpr std::size_t batch = 256;
    const std::size_t n_scores = width();
    std::fill_n(sums, n_scores, 0.0);
    for (std::size_t first = 0; first < features_.size(); first += batch) {
      const std::size_t size = std::min(batch, features_.size() - first);
      double inputs[batch];
      read(row, first, size, inputs);
      const float* const weights = &terms_->weights[first * n_scores];
      std::size_t s = 0;
      for (; s + 8 <= n_scores; s += 8) add<8>(inputs, size, weights + s, sums + s);
      for (; s + 4 <= n_scores; s += 4) add<4>(inputs, size, weights + s, sums + s);
      for (; s + 2 <= n_scores; s += 2) add<2>(inputs, size, weights + s, sums + s);
      if (s < n_scores) add<1>(inputs, size, weights + s, sums + s);
    }
    for (std::size_t s = 0; s < n_scores; ++s) sums[s] *= terms_->units[s];
  }

 private:
  /// LinearTerms::input for some features, without a branch unless one is missing or overflows.
  void read(const double* row, std::size_t first, std::size_t size, double* inputs) const {
    for (std::size_t i = 0; i < size; ++i)
      inputs[i] = (row[first + i] - centres_[first + i]) / scales_[first + i];
    for (std::size_t i = 0; i < size; ++i) {
      if (!(std::abs(inputs[i]) <= 1e6))
        inputs[i] = features_[first + i].standardised(row[first + i]);
    }
    const double bound = terms_->bound;
    for (std::size_t i = 0; i < size; ++i) {
      const double rounded = static_cast<float>(inputs[i]);
      const double raised = rounded > -bound ? rounded : -bound;
      inputs[i] = raised < bound ? raised : bound;
    }
  }

  /// The product of two floats is exact, so it does not matter if it is fused.
  template <std::size_t N>
  void add(const double* inputs, std::size_t size, const float* weights, double* sums) const {
    double own[N];
    std::copy_n(sums, N, own);
    for (std::size_t i = 0, step = width(); i < size; ++i) {
      for (std::size_t s = 0; s < N; ++s) own[s] += inputs[i] * weights[i * step + s];
    }
    std::copy_n(own, N, sums);
  }

  const LinearTerms* terms_;
  Span<const Feature> features_;
  std::vector<double> centres_;
  std::vector<double> scales_;
  MemberPlace place_;
};

class ReadyMember {
 public:
  ReadyMember(const Member& member, const Schema& schema)
      : kind_(member.visit(
            [&](const AveragedTrees& mean) {
              return Kind(ReadyTrees(mean, {member, schema}, schema));
            },
            [&](const SummedTrees& sum) { return Kind(ReadyTrees(sum, {member, schema}, schema)); },
            [&](const LinearTerms& terms) {
              return Kind(ReadyLinear(terms, schema, {member, schema}));
            })) {}

  /// Takes one handler for each kind. See Member::visit.
  template <class... Handlers>
  decltype(auto) visit(Handlers... handlers) const {
    return visit_with(kind_, handlers...);
  }

  /// The sums that it gives one row.
  std::size_t width() const {
    return visit([](const auto& any) { return any.width(); });
  }

 private:
  using Kind = std::variant<ReadyTrees, ReadyLinear>;

  Kind kind_;
};

}  // namespace stillwood::detail
