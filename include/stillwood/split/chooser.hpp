// How a splitter is put together: generators offer candidate tests, and one chooser takes the best.
//
// A candidate is a score and a rule. Most lose, so only the score is handed over. The generator
// remembers its candidate whenever that takes the lead, and writes the rule out if it wins.
#pragma once

#include <cstddef>

#include "stillwood/split/node.hpp"
#include "stillwood/split/partition.hpp"
#include "stillwood/split/splitter.hpp"

namespace stillwood::detail {

class Generator {
 public:
  Generator() = default;
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  virtual ~Generator() = default;

  /// Fills in the split for the last of its candidates that led, by way of `partition`.
  virtual void apply(const OpenNode& node, Partition& partition, Split& split) = 0;
};

class Chooser {
 public:
  explicit Chooser(Criterion criterion) : scorer_(criterion) {}

  /// Forgets all offers.
  void start(const OpenNode& node) {
    scorer_.bind(node);
    best_ = no_score;
    leader_ = nullptr;
  }

  Scorer& scorer() { return scorer_; }

  /// Returns whether the candidate takes the lead. The first of equal scores keeps it, so a random
  /// order of offers breaks ties at random.
  bool offer(double score, Generator& generator, std::size_t feature) {
    if (score <= best_) return false;
    best_ = score;
    leader_ = &generator;
    feature_ = feature;
    return true;
  }

  bool has_leader() const { return leader_ != nullptr; }
  std::size_t leading_feature() const { return feature_; }

  /// Splits the node by the best candidate. Returns false if there was none.
  bool finish(const OpenNode& node, Split& split) {
    if (has_leader()) leader_->apply(node, partition_, split);
    return has_leader();
  }

 private:
  Scorer scorer_;
  Partition partition_;
  double best_ = no_score;
  Generator* leader_ = nullptr;
  std::size_t feature_ = 0;
};

}  // namespace stillwood::detail
