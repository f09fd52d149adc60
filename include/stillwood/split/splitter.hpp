// What the grower asks of every way to find a test.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "stillwood/core/batches.hpp"
#include "stillwood/core/monitor.hpp"
#include "stillwood/model/tree_builder.hpp"
#include "stillwood/split/node.hpp"
#include "stillwood/split/score.hpp"
#include "stillwood/split/stabilisers.hpp"

namespace stillwood::detail {

struct SplitOptions {
  Criterion criterion = Criterion::gini;
  std::size_t max_features = 1;
  ThresholdRule threshold = ThresholdRule::best;
  double threshold_strength = 0;
  bool bootstrap_feature_choice = false;
  std::size_t n_bootstraps = 50;
  double min_score = 0;
  bool plain = false;  ///< Leaves the vector kernels out. Tests hold the kernels to the result.
};

struct Split {
  Rule rule;
  std::size_t n_left = 0;

  void set_numeric(std::size_t feature, double threshold, std::optional<bool> missing_left) {
    rule.kind = TestKind::numeric;
    rule.feature = static_cast<std::uint32_t>(feature);
    rule.threshold = threshold;
    rule.missing_left = missing_left;
  }
};

/// One per thread. Its random draws come from the node's key alone.
class Splitter {
 public:
  Splitter() = default;
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  virtual ~Splitter() = default;

  /// Finds a test, and moves the rows that it sends left to the front, keeping the order within
  /// each side. Returns false, with no row moved, if there is none.
  virtual bool split(const OpenNode& node, Split& split) = 0;

  /// The same, with the feature given.
  virtual bool split_on(const OpenNode& node, std::size_t feature, Split& split) = 0;

  /// False if, in classification, it can do without a node's terms when every row weighs 1.
  virtual bool needs_terms() const { return true; }

  /// The value of a feature, for any row of the training data.
  virtual double value(std::size_t row, std::size_t feature) = 0;

  /// Moves the rows for which `goes_left(row, position)` holds to the front, and counts them.
  template <class GoesLeft>
  std::size_t partition(const NodeView& node, GoesLeft goes_left) {
    Row* const rows = node.rows;
    Row* const right = spare_rows(node.size);
    std::size_t n_left = 0;
    in_batches<8>(
        node.size, [&](std::size_t i) -> std::size_t { return goes_left(rows[i], i); },
        [&](std::size_t i, std::size_t left) {
          const Row row = rows[i];
          rows[n_left] = row;
          right[i - n_left] = row;
          n_left += left;
        });
    std::memcpy(rows + n_left, right, (node.size - n_left) * sizeof(Row));
    return n_left;
  }

  /// Partitions by a numeric or categorical rule, given `value_of(row, position)`. If no value is
  /// missing, a numeric rule forgets its direction for missing values.
  template <class ValueOf>
  void apply_rule(const NodeView& node, Split& split, ValueOf value_of) {
    Rule& rule = split.rule;
    const bool missing_left = rule.missing_left.value_or(false);
    if (rule.kind == TestKind::categorical) {
      const CategorySet set(rule.feature, rule.categories);
      const bool small = set.is_small();
      split.n_left = partition(node, [&](const Row& row, std::size_t i) {
        const double code = value_of(row, i);
        return (small ? set.contains_small(code) : set.contains(code)) != missing_left;
      });
      return;
    }
    bool gaps = false;
    split.n_left = partition(node, [&, threshold = rule.threshold](const Row& row, std::size_t i) {
      const double x = value_of(row, i);
      gaps |= std::isnan(x);
      return (x <= threshold) | (missing_left & std::isnan(x));
    });
    rule.missing_left = gaps ? std::optional(missing_left) : std::nullopt;
  }

 protected:
  Row* spare_rows(std::size_t size) { return room(spare_rows_, size); }

 private:
  std::vector<Row> spare_rows_;
};

using SplitterFactory = std::function<std::unique_ptr<Splitter>(Monitor&)>;

}  // namespace stillwood::detail
