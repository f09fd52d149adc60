// The exact search over a table's columns, as in CART and random forests.
//
// A feature with gaps is searched twice, with them sorted last and first. The first search also
// holds the test that parts present values from missing ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stillwood/split/column_splitter.hpp"
#include "stillwood/split/rank_lanes.hpp"
#include "stillwood/split/threshold_search.hpp"

namespace stillwood::detail {

class BestSplitter final : public ColumnSplitter {
 public:
  BestSplitter(const Columns& columns, const Ranks& ranks, const SplitOptions& options,
               Monitor& monitor)
      : ColumnSplitter(columns, options, monitor),
        ranks_(ranks),
        lanes_(ranks),
        search_(options, monitor) {}

  bool split(const OpenNode& node, Split& split) override {
    if (options_.bootstrap_feature_choice) {
      const std::optional<std::size_t> feature = most_chosen_feature(node, split);
      if (feature && split_on(node, *feature, split)) return true;
    }
    choose(node, split);
    return finish(node, split);
  }

  bool split_on(const OpenNode& node, std::size_t feature, Split& split) override {
    start(node, 1);
    offer(node, feature, split);
    flush(node);
    return finish(node, split);
  }

 private:
  struct Winner {
    double score = no_score;
    bool categorical = false;  // Its rule is then already in the Split.
    Lane lane;
    std::uint32_t cut = 0;
  };

  void start(const OpenNode& node, std::size_t n_candidates) {
    search_.start(node);
    lanes_.clear();
    winner_.score = no_score;
    // A stabiliser needs the winner's whole curve, which the kernels do not keep. Among many
    // candidates it pays to trace that one again.
    const bool kernels_suffice = options_.threshold == ThresholdRule::best;
    use_kernels_ = is_quadratic(options_.criterion) && node.targets != Targets::responses &&
                   !options_.plain && options_.threshold != ThresholdRule::median &&
                   (kernels_suffice || n_candidates > 2);
  }

  void choose(const OpenNode& node, Split& split) {
    start(node, options_.max_features);
    Random random(node.key);
    draw_candidates(
        node, random, [&](std::size_t feature) { offer(node, feature, split); },
        [&] { flush(node); });
  }

  void offer(const OpenNode& node, std::size_t feature, Split& split) {
    const ColumnProfile& profile = columns_.profiles[feature];
    if (profile.categorical) {
      if (!tally(node, feature)) return;
      const double score = categories_.choose_best(node, search_.scorer());
      if (score <= winner_.score) return;
      winner_ = {score, true, {feature}, 0};
      return categories_.write(node, split.rule);
    }
    if (profile.has_gaps) queue(node, feature, false);
    queue(node, feature, true);
  }

  void queue(const OpenNode& node, std::size_t feature, bool gaps_first) {
    lanes_.add(feature, gaps_first);
    if (lanes_.full()) flush(node);
  }

  void flush(const OpenNode& node) {
    if (lanes_.size() > 0 && lanes_.gather(node)) {
      varied_ = true;
      use_kernels_ ? lanes_.search(node) : lanes_.sort(node);
      std::size_t best = n_lanes;
      for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        const double score = use_kernels_          ? lanes_.score(lane)
                             : lanes_.varies(lane) ? search_.offer(lanes_.order(lane))
                                                   : no_score;
        best = score > winner_.score ? lane : best;
        winner_.score = std::max(winner_.score, score);
      }
      if (best < n_lanes) {
        winner_ = {winner_.score, false, lanes_[best], use_kernels_ ? lanes_.cut(node, best) : 0};
      }
    }
    lanes_.clear();
  }

  bool finish(const OpenNode& node, Split& split) {
    if (winner_.score == no_score) return false;
    if (!winner_.categorical) {
      const Lane lane = winner_.lane;
      if (use_kernels_ && options_.threshold == ThresholdRule::best) {
        ranks_.visit([&](const auto* matrix) { cut_by_rank(node, matrix + lane.feature, split); });
        return true;
      }
      if (use_kernels_) {
        use_kernels_ = false;
        winner_.score = no_score;
        lanes_.add(lane.feature, lane.gaps_first);
        flush(node);
      }
      const double threshold = search_.threshold(
          [&](std::size_t i) { return columns_.table(node.rows[i].index, lane.feature); });
      split.set_numeric(lane.feature, threshold, lane.gaps_first && threshold != largest);
    }
    apply_column_rule(node, split);
    return true;
  }

  /// Partitions by key, and finds on the way the two rows that the threshold lies between.
  template <class Rank>
  void cut_by_rank(const OpenNode& node, const Rank* column, Split& split) {
    const Lane lane = winner_.lane;
    const std::uint32_t cut = winner_.cut;
    const std::size_t stride = ranks_.row_stride();
    // With the key counted from just above the cut, and wrapping round, those are the extremes.
    std::uint64_t above = UINT64_MAX;
    std::uint64_t below = 0;
    std::uint32_t least_rank = UINT32_MAX;
    split.n_left = partition(node, [&](const Row& row, std::size_t) {
      const std::uint32_t rank = column[row.index * stride];
      const std::uint32_t key = lane.key(rank);
      const std::uint64_t item = KeySorter::item(key - cut - 1, row.index);
      above = std::min(above, item);
      below = std::max(below, item);
      least_rank = std::min(least_rank, rank);
      return key <= cut;
    });
    const double low = columns_.table(KeySorter::position(below), lane.feature);
    const double high = columns_.table(KeySorter::position(above), lane.feature);
    split.set_numeric(lane.feature, std::isnan(high) ? largest : midpoint(low, high),
                      least_rank == 0 ? std::optional(lane.gaps_first) : std::nullopt);
  }

  /// The feature that wins in the most bootstrap samples of the node (thesis, section 6.3.4).
  std::optional<std::size_t> most_chosen_feature(const OpenNode& node, Split& scratch) {
    Random random(derive(node.key, 3));
    std::vector<std::size_t> chosen;
    for (std::size_t b = 0; b < options_.n_bootstraps; ++b) {
      monitor_.poll();
      if (!bootstrap_.draw(node, random)) continue;
      choose(bootstrap_.node, scratch);
      if (winner_.score != no_score) chosen.push_back(winner_.lane.feature);
    }
    return most_frequent(chosen);
  }

  const Ranks& ranks_;
  RankLanes lanes_;
  ThresholdSearch search_;
  NodeBootstrap bootstrap_;
  Winner winner_;
  bool use_kernels_ = false;
};

}  // namespace stillwood::detail
