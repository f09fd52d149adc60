// The one loop that grows every tree, given a sample, a splitter and the rules for stopping.
//
// A node is a range of the sample's rows, which splitters reorder in place. Its random key comes
// from its parent's key and its side, so a tree does not depend on the order in which it is grown.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "stillwood/core/distributions.hpp"
#include "stillwood/core/monitor.hpp"
#include "stillwood/grow/guide.hpp"
#include "stillwood/grow/leaves.hpp"
#include "stillwood/options/options.hpp"
#include "stillwood/split/splitter.hpp"

namespace stillwood::detail {

struct StopRules {
  Criterion criterion = Criterion::gini;  ///< Names the impurity that `min_gain` is measured in.
  std::size_t max_depth = SIZE_MAX;
  std::size_t min_split_rows = 2;
  std::size_t min_leaf_rows = 1;
  double min_leaf_share = 0;
  double min_gain = 0;  ///< The fall in impurity times the node's share of the weight.
  double significance = 1;
  std::optional<std::size_t> max_leaves;
  GrowthOrder order = GrowthOrder::gain;
};

class Grower {
 public:
  Grower(const Shape& shape, const StopRules& rules, Splitter& splitter, Monitor& monitor)
      : rules_(rules),
        splitter_(splitter),
        monitor_(monitor),
        builder_(shape),
        impurity_(additive_form(rules.criterion)) {}

  /// Reorders the sample's rows.
  Tree grow(Sample& sample, std::uint64_t key, const Guide* guide = nullptr) {
    sample_ = &sample;
    guide_ = guide;
    total_weight_ = sample.weight_of(sample.rows);
    limits_ = {rules_.min_leaf_rows, rules_.min_leaf_share * total_weight_};
    unit_weights_ =
        sample.weights == nullptr && total_weight_ == static_cast<double>(sample.rows.size());
    with_terms_ = !unit_weights_ || splitter_.needs_terms();
    builder_.reset();
    const Place root{0, sample.rows.size(), 0, key, guide == nullptr ? 0 : guide->root()};
    rules_.max_leaves ? grow_best_first(root, *rules_.max_leaves) : grow_depth_first(root);
    return builder_.finish();
  }

 private:
  struct Place {
    std::size_t begin;
    std::size_t end;
    std::size_t depth;
    std::uint64_t key;
    NodeRef step;  // In the guide.
  };

  static Criterion additive_form(Criterion criterion) {
    constexpr Criterion forms[] = {Criterion::gini, Criterion::entropy,
                                   Criterion::misclassification};
    return forms[static_cast<int>(impurity_of(criterion))];
  }

  Span<Row> rows_of(const Place& place) const {
    return {sample_->rows.data() + place.begin, place.end - place.begin};
  }

  Place child(const Place& place, std::size_t n_left, int side) const {
    const std::size_t middle = place.begin + n_left;
    return {side == 0 ? place.begin : middle, side == 0 ? middle : place.end, place.depth + 1,
            derive(place.key, static_cast<std::uint64_t>(side)),
            guide_ == nullptr ? 0 : guide_->steps[test_index(place.step)].child[side]};
  }

  void grow_depth_first(Place place) {
    const bool classes = sample_->shape.task == Task::classification;
    for (stack_.clear();;) {
      const Span<Row> rows = rows_of(place);
      const std::uint16_t label = rows[0].label;
      if (classes && label == rows[rows.size() - 1].label) {  // Most leaves, at least cost.
        const double weight =
            unit_weights_ ? static_cast<std::int32_t>(rows.size()) : sample_->weight_of(rows);
        builder_.add_leaf({weight, rows.size()}, label);
      } else if (try_split(place)) {
        builder_.add_test(split_.rule);
        stack_.push_back(child(place, split_.n_left, 1));
        place = child(place, split_.n_left, 0);
        continue;
      } else {
        leaves_.add(builder_, *sample_, rows);
      }
      if (stack_.empty()) return;
      place = stack_.back();
      stack_.pop_back();
    }
  }

  void grow_best_first(const Place& root, std::size_t max_leaves) {
    struct Candidate {
      Place place;
      Split split;
      std::size_t first_child = 0;  // 0 until its split is taken.
    };
    std::vector<Candidate> nodes;
    // Among equal priorities, the older node goes first.
    std::priority_queue<std::pair<double, std::ptrdiff_t>> queue;
    const auto add = [&](const Place& place) {
      const auto index = static_cast<std::ptrdiff_t>(nodes.size());
      nodes.push_back({place, {}, 0});
      if (!try_split(place)) return;
      nodes.back().split = split_;
      queue.emplace(priority_, -index);
    };
    add(root);
    for (std::size_t n_leaves = 1; n_leaves < max_leaves && !queue.empty(); ++n_leaves) {
      const auto index = static_cast<std::size_t>(-queue.top().second);
      queue.pop();
      nodes[index].first_child = nodes.size();
      for (const int side : {0, 1}) add(child(nodes[index].place, nodes[index].split.n_left, side));
    }
    for (std::vector<std::size_t> stack{0}; !stack.empty();) {
      const Candidate& node = nodes[stack.back()];
      stack.pop_back();
      if (node.first_child == 0) {
        leaves_.add(builder_, *sample_, rows_of(node.place));
        continue;
      }
      builder_.add_test(node.split.rule);
      stack.insert(stack.end(), {node.first_child + 1, node.first_child});
    }
  }

  /// Finds and applies the node's test, if it should have one.
  bool try_split(const Place& place) {
    const Span<Row> rows = rows_of(place);
    if (rows.size() < rules_.min_split_rows || place.depth >= rules_.max_depth || place.step < 0 ||
        !node_.open(*sample_, rows, limits_, with_terms_)) {
      return false;
    }
    unpolled_rows_ += rows.size();
    if (unpolled_rows_ > 4096) {
      unpolled_rows_ = 0;
      monitor_.poll();
    }
    node_.key = place.key;
    if (place.depth == 0) root_exponent_ = node_.target_exponent();
    if (!(guide_ == nullptr ? splitter_.split(node_, split_) : follow_guide(place))) return false;
    const bool judged = rules_.min_gain > 0 || rules_.significance < 1 || rules_.max_leaves;
    return !judged || worthwhile(rows);
  }

  bool follow_guide(const Place& place) {
    const Rule& rule = guide_->steps[test_index(place.step)].rule;
    if (guide_->mode == GuideMode::features) return splitter_.split_on(node_, rule.feature, split_);
    split_.rule = rule;
    splitter_.apply_rule(node_, split_, [&](const Row& row, std::size_t) {
      return splitter_.value(row.index, rule.feature);
    });
    split_.rule.missing_left = rule.missing_left;
    return sides_allowed(node_, split_.n_left, measure_left(rows_of(place)));
  }

  double measure_left(Span<Row> rows) {
    left_.assign(node_.n_sums, 0.0);
    return node_.add({rows.data(), split_.n_left}, left_.data());
  }

  /// Applies the rules that need the test's gain, and sets the node's priority.
  bool worthwhile(Span<Row> rows) {
    const double left_weight = measure_left(rows);
    const double share = std::ldexp(node_.weight, -node_.weight_exponent()) / total_weight_;
    const bool classes = node_.has_classes();
    const auto score = [&](Scorer& scorer) {
      scorer.bind(node_);
      return scorer(left_.data(), left_weight) / scorer.unit();
    };
    const double fall = score(impurity_);
    const double gain = share * fall / static_cast<double>(classes ? 1 : node_.n_sums);
    if (std::ldexp(gain, -2 * node_.target_exponent()) < rules_.min_gain) return false;

    const bool by_impurity = rules_.order == GrowthOrder::impurity;
    double mixture = 0;      // Entropy or variance.
    double association = 0;  // G^2 per row; in regression the share of variance removed.
    if (by_impurity || rules_.significance < 1) {
      association = classes ? 2 * ln2 * score(entropy_) : 0;
      mixture = (classes ? entropy_.class_entropy() : node_.sum_of_squares()) / node_.weight;
      if (!classes && mixture > 0) association = fall / mixture * static_cast<double>(node_.n_sums);
    }
    priority_ = std::ldexp(by_impurity ? share * mixture : gain,
                           2 * (root_exponent_ - node_.target_exponent()));
    if (rules_.significance >= 1) return true;
    const double n_rows = share * static_cast<double>(sample_->rows.size());
    return n_rows * association >= critical_value(classes ? node_.n_sums - 1 : node_.n_sums);
  }

  double critical_value(std::size_t degrees) {
    const auto [entry, is_new] = critical_values_.try_emplace(degrees, 0);
    if (is_new) entry->second = chi_squared_critical(rules_.significance, degrees);
    return entry->second;
  }

  StopRules rules_;
  Splitter& splitter_;
  Monitor& monitor_;
  TreeBuilder builder_;
  Scorer impurity_;
  Scorer entropy_{Criterion::entropy};
  LeafMaker leaves_;
  OpenNode node_;
  Split split_;
  Sample* sample_ = nullptr;
  const Guide* guide_ = nullptr;
  SideLimits limits_;
  double total_weight_ = 0;
  bool unit_weights_ = false;
  bool with_terms_ = true;
  double priority_ = 0;
  int root_exponent_ = 0;
  std::size_t unpolled_rows_ = 0;
  std::vector<Place> stack_;
  std::vector<double> left_;
  std::map<std::size_t, double> critical_values_;
};

}  // namespace stillwood::detail
