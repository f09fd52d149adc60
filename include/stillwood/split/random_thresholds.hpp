// The generator of extra-trees' tests on numeric columns (Geurts, Ernst and Wehenkel, 2006): each
// is cut uniformly between its extremes in the node.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "stillwood/simd/random_cuts.hpp"
#include "stillwood/split/category_subsets.hpp"
#include "stillwood/split/chooser.hpp"
#include "stillwood/split/plain_cut.hpp"

namespace stillwood::detail {

/// The score of one lane that a kernel has cut. `left` is scratch space.
inline double lane_score(const NodeView& node, const RandomCuts& cuts, std::size_t lane,
                         Scorer& scorer, Side& left) {
  if (scorer.quadratic() || cuts.scores[lane] == no_score) return cuts.scores[lane];
  left.sums.resize(node.n_sums);
  for (std::size_t s = 0; s < node.n_sums; ++s) left.sums[s] = cuts.left[s * n_lanes + lane];
  return scorer(left.sums.data(), cuts.left_weights[lane]);
}

class RandomThresholds final : public Generator {
 public:
  static constexpr SubsetChoice subset_choice = SubsetChoice::random;

  RandomThresholds(const Columns& columns, const SplitOptions& options, Monitor& /*monitor*/)
      : columns_(columns), plain_only_(options.plain), plain_(columns.table) {
    columns.table.visit([&](const auto* data) {
      using T = std::decay_t<decltype(*data)>;
      cut_columns_ = STILLWOOD_KERNEL(cut_columns<T>);
      partition_lane_ = STILLWOOD_KERNEL(partition_lane<T>);
    });
  }

  void start(const OpenNode& node, std::size_t /*n_candidates*/) {
    n_queued_ = 0;
    cuts_.left = room(lane_sums_, node.n_sums * n_lanes);
  }

  bool add(const OpenNode& node, std::size_t feature, Random& random, Chooser& chooser) {
    const double fraction = random.uniform();
    if (columns_.profiles[feature].has_gaps) return offer_plain(node, feature, fraction, chooser);
    queued_[n_queued_] = feature;
    cuts_.fractions[n_queued_] = fraction;
    return ++n_queued_ == n_lanes && flush(node, chooser);
  }

  bool flush(const OpenNode& node, Chooser& chooser) {
    const std::size_t size = std::exchange(n_queued_, 0);
    if (size > 0 && !plain_only_ && node.layout != Layout::responses)
      return offer_by_kernel(node, size, chooser);
    bool varied = false;
    for (std::size_t i = 0; i < size; ++i)
      varied |= offer_plain(node, queued_[i], cuts_.fractions[i], chooser);
    return varied;
  }

  void apply(const OpenNode& node, Partition& partition, Split& split) override {
    split.set_numeric(kept_feature_, kept_threshold_, std::nullopt);
    split.n_left = partition_lane_(node, kept_lane_, kept_threshold_, partition.spare(node.size));
  }

 private:
  bool offer_plain(const OpenNode& node, std::size_t feature, double fraction, Chooser& chooser) {
    const double score = plain_.cut(
        node, feature, chooser.scorer(),
        [&](const double*, double low, double high) { return cut_between(low, high, fraction); });
    if (chooser.offer(score, plain_, feature)) plain_.keep();
    return plain_.varies();
  }

  bool offer_by_kernel(const OpenNode& node, std::size_t size, Chooser& chooser) {
    const Table& table = columns_.table;
    for (std::size_t lane = 0; lane < n_lanes; ++lane) {
      cuts_.columns[lane] = table.offset(0, queued_[std::min(lane, size - 1)]);
    }
    cuts_.values = table.is_double() ? static_cast<void*>(room(doubles_[1], node.size * n_lanes))
                                     : room(floats_[1], node.size * n_lanes);
    cut_columns_(node, table.data(), table.row_stride(), cuts_);
    bool varied = false;
    std::size_t best = 0;
    double top = no_score;
    for (std::size_t lane = 0; lane < size; ++lane) {
      varied |= cuts_.lows[lane] < cuts_.highs[lane];
      const double score = lane_score(node, cuts_, lane, chooser.scorer(), left_);
      best = score > top ? lane : best;
      top = std::max(top, score);
    }
    if (!chooser.offer(top, *this, queued_[best])) return varied;
    kept_feature_ = queued_[best];
    kept_threshold_ = cuts_.thresholds[best];
    kept_lane_ = static_cast<const char*>(cuts_.values) +
                 best * (table.is_double() ? sizeof(double) : sizeof(float));
    table.is_double() ? doubles_[0].swap(doubles_[1]) : floats_[0].swap(floats_[1]);
    return varied;
  }

  const Columns& columns_;
  bool plain_only_;
  PlainCut plain_;
  decltype(&portable::cut_columns<float>) cut_columns_ = nullptr;
  decltype(&portable::partition_lane<float>) partition_lane_ = nullptr;
  RandomCuts cuts_;
  std::size_t queued_[n_lanes] = {};
  std::size_t n_queued_ = 0;
  std::size_t kept_feature_ = 0;
  double kept_threshold_ = 0;
  const void* kept_lane_ = nullptr;  // The values of the kept test.

  // The values of the lanes that hold the kept test, and of those being tried.
  std::vector<float> floats_[2];
  std::vector<double> doubles_[2];
  std::vector<double> lane_sums_;
  Side left_;
};

}  // namespace stillwood::detail
