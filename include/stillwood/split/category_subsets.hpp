// Tests on subsets of categories. Missing values are one more category.
//
// A feature with many categories can fit any node by chance, so it is held to more: its categories
// of one row are pooled, if most rows are such; it takes part only where the groups differ by more
// than chance explains; its means are shrunk before they are ordered; and its score loses the share
// due to chance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/random.hpp"
#include "stillwood/split/category_tally.hpp"
#include "stillwood/split/chooser.hpp"

namespace stillwood::detail {

enum class SubsetChoice : std::uint8_t { best, random };

class CategorySubsets final : public Generator {
 public:
  static constexpr std::size_t many_categories = 32;

  CategorySubsets(const Columns& columns, SubsetChoice choice)
      : columns_(columns), choice_(choice) {}

  /// Sums the node by category. Returns false if the feature cannot split it.
  bool tally(const OpenNode& node, std::size_t feature) {
    feature_ = feature;
    guarded_ = columns_.profiles[feature].n_categories > many_categories;
    tally_.count(node, columns_, feature, guarded_);
    trusted_share_ = 1;
    if (tally_.size() < 2) return false;
    if (!guarded_) return true;
    const auto [between, by_chance, total] = tally_.evidence(node);
    // By chance, the share of the sum of squares between the groups has a beta distribution.
    const auto n = static_cast<double>(node.size);
    const double within = std::max(0.0, 1 - by_chance / total) * (n - 1) / (n + 1);
    const double deviation = std::sqrt(2 * within / static_cast<double>(tally_.size() - 1));
    if (!(within > 1e-9 && between > by_chance * (1 + 3 * deviation))) return false;
    trusted_share_ = 1 - by_chance / between;
    tally_.sort_by_mean(node, total / (between - by_chance));  // The empirical Bayes prior.
    return true;
  }

  /// After tally(): chooses a subset, and returns its score or no_score.
  double choose(const OpenNode& node, Scorer& scorer, Random& random) {
    return choice_ == SubsetChoice::best ? choose_best(node, scorer)
                                         : choose_random(node, scorer, random);
  }

  bool guarded() const { return guarded_; }
  /// The sums of a subset that was chosen at random.
  const Side& left() const { return left_; }

  /// Remembers the chosen subset. Categories that the node lacks go with the missing values.
  void keep(const OpenNode& node) {
    Rule& rule = kept_;
    double left_weight = 0;
    rule.missing_left.reset();
    for (std::size_t g = 0; g < tally_.size(); ++g) {
      if (goes_left_[g]) left_weight += tally_[g].weight;
      if (tally_[g].code == CategoryTally::missing) rule.missing_left = goes_left_[g];
    }
    const bool missing_left = rule.missing_left.value_or(2 * left_weight > node.weight);
    rule.missing_left = missing_left;
    rule.kind = TestKind::categorical;
    rule.feature = static_cast<std::uint32_t>(feature_);
    rule.threshold = 0;
    auto& codes = rule.categories;
    codes.clear();
    for (std::size_t g = 0; g < tally_.size(); ++g) {
      if (goes_left_[g] == missing_left) continue;
      if (tally_[g].code == CategoryTally::pool) {
        codes.insert(codes.end(), tally_.pooled().begin(), tally_.pooled().end());
      } else {
        codes.push_back(tally_[g].code);
      }
    }
    std::sort(codes.begin(), codes.end());
  }

  void apply(const OpenNode& node, Partition& partition, Split& split) override {
    split.rule = kept_;
    partition.by_column(node, split, columns_.table);
  }

 private:
  static constexpr std::size_t few_groups = 6;

  /// The score of the best subset, or no_score.
  double choose_best(const OpenNode& node, Scorer& scorer) {
    // Try all subsets where an order may miss the best one, and they are few.
    const bool ordered = (node.layout == Layout::two_classes || node.layout == Layout::response) &&
                         node.min_side_rows == 1 && node.min_side_weight == 0;
    if (!guarded_ && !ordered && tally_.size() <= few_groups) return try_all(node, scorer);
    if (!guarded_) tally_.sort_by_mean(node, 0);
    double best = no_score;
    std::size_t best_size = 0;
    left_.clear(node);
    for (std::size_t size = 1; size < tally_.size(); ++size) {
      left_.add(tally_[size - 1]);
      const double score = scorer(left_);
      if (score > best) best_size = size;
      best = std::max(best, score);
    }
    choose_first(best_size);
    return discounted(best);
  }

  /// The score of a random subset, or no_score.
  double choose_random(const OpenNode& node, Scorer& scorer, Random& random) {
    if (!guarded_) tally_.shuffle(random);
    const std::size_t size = 1 + random.below(tally_.size() - 1);
    choose_first(size);
    left_.clear(node);
    for (std::size_t g = 0; g < size; ++g) left_.add(tally_[g]);
    return discounted(scorer(left_));
  }

  double discounted(double score) const { return score > 0 ? score * trusted_share_ : score; }

  void choose_first(std::size_t size) {
    goes_left_.assign(tally_.size(), false);
    std::fill_n(goes_left_.begin(), size, true);
  }

  double try_all(const OpenNode& node, Scorer& scorer) {
    double best = no_score;
    goes_left_.resize(tally_.size());
    for (unsigned subset = 1; subset < 1U << (tally_.size() - 1); ++subset) {
      const auto holds = [subset](std::size_t g) { return ((subset >> g) & 1) != 0; };
      left_.clear(node);
      for (std::size_t g = 0; g < tally_.size(); ++g) {
        if (holds(g)) left_.add(tally_[g]);
      }
      const double score = scorer(left_);
      for (std::size_t g = 0; score > best && g < tally_.size(); ++g) goes_left_[g] = holds(g);
      best = std::max(best, score);
    }
    return best;
  }

  const Columns& columns_;
  SubsetChoice choice_;
  CategoryTally tally_;
  std::size_t feature_ = 0;
  bool guarded_ = false;
  double trusted_share_ = 1;
  Side left_;
  std::vector<bool> goes_left_;
  Rule kept_;
};

}  // namespace stillwood::detail
