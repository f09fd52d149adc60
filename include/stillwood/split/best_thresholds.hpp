// The generator of exact tests on numeric columns, as in CART and random forests.
//
// A feature with gaps is searched twice, with them sorted last and first. The first search also
// holds the test that parts present values from missing ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "stillwood/split/category_subsets.hpp"
#include "stillwood/split/chooser.hpp"
#include "stillwood/split/rank_lanes.hpp"
#include "stillwood/split/threshold_search.hpp"

namespace stillwood::detail {

class BestThresholds final : public Generator {
 public:
  static constexpr SubsetChoice subset_choice = SubsetChoice::best;

  BestThresholds(const Columns& columns, const SplitOptions& options, Monitor& monitor,
                 const Ranks& ranks)
      : columns_(columns),
        options_(options),
        ranks_(ranks),
        lanes_(ranks),
        search_(options, monitor) {}

  void start(const OpenNode& node, std::size_t n_candidates) {
    lanes_.clear();
    // A stabiliser needs the winner's whole curve, which the kernels do not keep. Among many
    // candidates it pays to trace that one again.
    use_kernels_ = is_quadratic(options_.criterion) && node.layout != Layout::responses &&
                   !options_.plain && options_.threshold != ThresholdRule::median &&
                   (options_.threshold == ThresholdRule::best || n_candidates > 2);
    if (!use_kernels_) search_.start(node);
  }

  bool add(const OpenNode& node, std::size_t feature, Random& /*random*/, Chooser& chooser) {
    const auto queue = [&](bool gaps_first) {
      lanes_.add(feature, gaps_first);
      return lanes_.full() && flush(node, chooser);
    };
    const bool varied = columns_.profiles[feature].has_gaps && queue(false);
    return queue(true) || varied;
  }

  bool flush(const OpenNode& node, Chooser& chooser) {
    const bool varied = lanes_.size() > 0 && lanes_.gather(node);
    if (varied) use_kernels_ ? offer_by_kernels(node, chooser) : offer_curves(node, chooser);
    lanes_.clear();
    return varied;
  }

  void apply(const OpenNode& node, Partition& partition, Split& split) override {
    const std::size_t feature = kept_.feature;
    if (use_kernels_ && options_.threshold == ThresholdRule::best) {
      return ranks_.visit(
          [&](const auto* matrix) { cut_by_rank(node, matrix + feature, partition, split); });
    }
    if (use_kernels_) trace_kept(node);
    const double threshold = search_.threshold(
        [&](std::size_t i) { return columns_.table(node.rows[i].index, feature); });
    split.set_numeric(feature, threshold, kept_.gaps_first && threshold != largest);
    partition.by_column(node, split, columns_.table);
  }

 private:
  void offer_by_kernels(const OpenNode& node, Chooser& chooser) {
    lanes_.search(node);
    std::size_t best = 0;
    for (std::size_t lane = 1; lane < lanes_.size(); ++lane) {
      best = lanes_.score(lane) > lanes_.score(best) ? lane : best;
    }
    if (!chooser.offer(lanes_.score(best), *this, lanes_[best].feature)) return;
    kept_ = lanes_[best];
    kept_cut_ = lanes_.cut(node, best);
  }

  void offer_curves(const OpenNode& node, Chooser& chooser) {
    lanes_.sort(node);
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      if (!lanes_.varies(lane)) continue;
      const double score = search_.offer(lanes_.order(lane));
      if (chooser.offer(score, *this, lanes_[lane].feature)) kept_ = lanes_[lane];
    }
  }

  void trace_kept(const OpenNode& node) {
    lanes_.add(kept_.feature, kept_.gaps_first);
    lanes_.gather(node);
    lanes_.sort(node);
    search_.start(node);
    search_.offer(lanes_.order(0));
  }

  /// Partitions by key, and finds on the way the two rows that the threshold lies between.
  template <class Rank>
  void cut_by_rank(const OpenNode& node, const Rank* column, Partition& partition, Split& split) {
    const Lane lane = kept_;
    const std::uint32_t cut = kept_cut_;
    const std::size_t stride = ranks_.row_stride();
    // With the key counted from just above the cut, and wrapping round, those are the extremes.
    std::uint64_t above = UINT64_MAX;
    std::uint64_t below = 0;
    std::uint32_t least_rank = UINT32_MAX;
    split.n_left = partition.by(node, [&](const Row& row, std::size_t) {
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

  const Columns& columns_;
  SplitOptions options_;
  const Ranks& ranks_;
  RankLanes lanes_;
  ThresholdSearch search_;
  bool use_kernels_ = false;
  Lane kept_;
  std::uint32_t kept_cut_ = 0;  // The highest key that goes left, if the kernels found it.
};

}  // namespace stillwood::detail
