// Extra-trees' tests, whose thresholds are drawn rather than searched.
//
// RandomSplitter is the usual algorithm (Geurts, Ernst and Wehenkel, 2006): the best of
// `max_features` candidates, each cut uniformly between its extremes. GaussianSplitter is the
// thesis' (table 7.3). In both, missing values take the side that scores better, and parting them
// from the present values is one more candidate.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "stillwood/simd/random_cuts.hpp"
#include "stillwood/split/column_splitter.hpp"
#include "stillwood/split/score_deviation.hpp"

namespace stillwood::detail {

class RandomSplitter : public ColumnSplitter {
 public:
  RandomSplitter(const Columns& columns, const SplitOptions& options, Monitor& monitor)
      : ColumnSplitter(columns, options, monitor), scorer_(options.criterion) {
    columns.table.visit([&](const auto* data) {
      using T = std::decay_t<decltype(*data)>;
      cut_columns_ = STILLWOOD_KERNEL(cut_columns<T>);
      partition_lane_ = STILLWOOD_KERNEL(partition_lane<T>);
    });
  }

  bool needs_terms() const override {
    const auto& profiles = columns_.profiles;
    return options_.plain ||
           std::any_of(profiles.begin(), profiles.end(), [](const ColumnProfile& profile) {
             return profile.has_gaps || profile.categorical;
           });
  }

  bool split(const OpenNode& node, Split& split) override {
    Random random(node.key);
    start(node, split);
    offer_columns(node, random);
    return finish(node);
  }

  bool split_on(const OpenNode& node, std::size_t feature, Split& split) override {
    Random random(node.key);
    start(node, split);
    offer(node, feature, random);
    flush(node);
    return finish(node);
  }

 protected:
  void start(const OpenNode& node, Split& split) {
    scorer_.bind(node);
    split_ = &split;
    best_score_ = no_score;
    n_queued_ = 0;

    cuts_.left = room(lane_sums_, node.n_sums * n_lanes);
  }

  void offer_columns(const OpenNode& node, Random& random) {
    draw_candidates(
        node, random, [&](std::size_t feature) { offer(node, feature, random); },
        [&] { flush(node); });
  }

  bool finish(const OpenNode& node) {
    if (best_score_ == no_score) return false;
    if (kept_lane_ == nullptr) {
      apply_column_rule(node, *split_);
    } else {
      split_->n_left =
          partition_lane_(node, kept_lane_, split_->rule.threshold, spare_rows(node.size));
    }
    return true;
  }

  /// Whether a score of the plain search is the best so far, which it then becomes.
  bool leads(double score) {
    if (score <= best_score_) return false;
    best_score_ = score;
    kept_lane_ = nullptr;
    return true;
  }

  /// Offers a random subset of categories. Returns its left side, if it splits the node.
  const Side* offer_categories(const OpenNode& node, std::size_t feature, Random& random) {
    if (!tally(node, feature)) return nullptr;
    const double score = categories_.choose_random(node, scorer_, random);
    if (leads(score)) categories_.write(node, split_->rule);
    return score == no_score ? nullptr : &categories_.left();
  }

  /// The plain search: offers one feature, cut at `draw(values, low, high)`. Returns the left side
  /// of its best test, if that splits the node.
  template <class Draw>
  const Side* offer_cut(const OpenNode& node, std::size_t feature, Draw draw) {
    double* const values = room(values_, node.size);
    double low = infinity;
    double high = -infinity;
    for (std::size_t i = 0; i < node.size; ++i) {
      values[i] = columns_.table(node.rows[i].index, feature);
      low = std::min(low, values[i]);
      high = std::max(high, values[i]);
    }
    if (low > high) return nullptr;
    const double threshold = low < high ? draw(values, low, high) : high;
    for (Side& side : sides_) side.clear(node);
    auto& [left, right, gaps] = sides_;
    for (std::size_t i = 0; i < node.size; ++i) {
      sides_[(values[i] > threshold) + 2 * std::isnan(values[i])].add(node, i);
    }
    varied_ |= low < high || gaps.rows > 0;
    const Side* chosen = nullptr;
    double top = no_score;
    const auto consider = [&](const Side& side, double cut, std::optional<bool> missing_left) {
      const double score = side.score(node, scorer_);
      if (score > top) chosen = &side;
      top = std::max(top, score);
      if (leads(score)) split_->set_numeric(feature, cut, missing_left);
    };
    if (left.rows > 0 && right.rows > 0) consider(left, threshold, std::nullopt);
    if (gaps.rows == 0) return chosen;
    gaps.add(left);
    if (left.rows > 0 && right.rows > 0) consider(gaps, threshold, true);
    right.add(left);
    consider(right, largest, false);
    return chosen;
  }

  /// After a kernel has filled `cuts_`: the score of one lane.
  double lane_score(const OpenNode& node, std::size_t lane) {
    if (is_quadratic(options_.criterion) || cuts_.scores[lane] == no_score)
      return cuts_.scores[lane];
    std::vector<double>& sums = sides_[0].sums;
    sums.resize(node.n_sums);
    for (std::size_t s = 0; s < node.n_sums; ++s) sums[s] = cuts_.left[s * n_lanes + lane];
    return scorer_(sums.data(), cuts_.left_weights[lane]);
  }

  Scorer scorer_;
  Split* split_ = nullptr;
  double best_score_ = no_score;
  RandomCuts cuts_;
  std::vector<double> values_;

 private:
  void offer(const OpenNode& node, std::size_t feature, Random& random) {
    const ColumnProfile& profile = columns_.profiles[feature];
    if (profile.categorical) {
      offer_categories(node, feature, random);
    } else if (profile.has_gaps) {
      offer_uniform_cut(node, feature, random.uniform());
    } else {
      queued_[n_queued_] = feature;
      cuts_.fractions[n_queued_] = random.uniform();
      if (++n_queued_ == n_lanes) flush(node);
    }
  }

  void offer_uniform_cut(const OpenNode& node, std::size_t feature, double fraction) {
    offer_cut(node, feature, [fraction](const double*, double low, double high) {
      return cut_between(low, high, fraction);
    });
  }

  void flush(const OpenNode& node) {
    const std::size_t size = std::exchange(n_queued_, 0);
    if (size == 0 || options_.plain || node.targets == Targets::responses) {
      for (std::size_t i = 0; i < size; ++i)
        offer_uniform_cut(node, queued_[i], cuts_.fractions[i]);
      return;
    }
    const Table& table = columns_.table;
    for (std::size_t lane = 0; lane < n_lanes; ++lane) {
      cuts_.columns[lane] = table.offset(0, queued_[std::min(lane, size - 1)]);
    }
    cuts_.values = table.is_double() ? static_cast<void*>(room(doubles_[1], node.size * n_lanes))
                                     : room(floats_[1], node.size * n_lanes);
    cut_columns_(node, table.data(), table.row_stride(), cuts_);
    std::size_t best = n_lanes;
    for (std::size_t lane = 0; lane < size; ++lane) {
      varied_ |= cuts_.lows[lane] < cuts_.highs[lane];
      const double score = lane_score(node, lane);
      best = score > best_score_ ? lane : best;
      best_score_ = std::max(best_score_, score);
    }
    if (best == n_lanes) return;
    split_->set_numeric(queued_[best], cuts_.thresholds[best], std::nullopt);
    kept_lane_ = static_cast<const char*>(cuts_.values) +
                 best * (table.is_double() ? sizeof(double) : sizeof(float));
    table.is_double() ? doubles_[0].swap(doubles_[1]) : floats_[0].swap(floats_[1]);
  }

  decltype(&portable::cut_columns<float>) cut_columns_ = nullptr;
  decltype(&portable::partition_lane<float>) partition_lane_ = nullptr;
  std::size_t queued_[n_lanes] = {};
  std::size_t n_queued_ = 0;
  const void* kept_lane_ = nullptr;  // The values of the best test, if a kernel found it.
  Side sides_[3];

  // The values of the lanes that hold the best test, and of those being tried.
  std::vector<float> floats_[2];
  std::vector<double> doubles_[2];
  std::vector<double> lane_sums_;
};

/// Tries each feature once, in random order, with a threshold drawn from the normal distribution
/// that fits its values in the node. The first test that reaches `min_score` in normalised entropy
/// (in regression, in the share of variance removed) is taken, or else the best one seen.
class GaussianSplitter final : public RandomSplitter {
 public:
  using RandomSplitter::RandomSplitter;

  bool needs_terms() const override { return true; }

  bool split(const OpenNode& node, Split& split) override {
    Random random(node.key);
    start(node, split);
    if (node.has_classes()) filter_.bind(node);
    const double squares = node.has_classes() ? 0 : node.sum_of_squares();
    for (int round = 0; round < rounds && best_score_ == no_score; ++round) {
      varied_ = false;
      for (draws_.restart(); !draws_.exhausted();) {
        monitor_.poll_after(node.size);
        const std::size_t feature = draws_.next(random);
        const double best_before = std::exchange(best_score_, no_score);
        split_ = &trial_;
        const Side* left = offer_feature(node, feature, random);
        split_ = &split;
        const bool passes = left != nullptr && filter(node, *left, squares) >= options_.min_score;
        if (passes || best_score_ > best_before) split.rule = trial_.rule;
        if (passes) return finish(node);
        best_score_ = std::max(best_score_, best_before);
      }
      if (!varied_) return false;
    }
    // Rounding or the size limits can defeat every draw. A uniform cut splits whatever varies.
    return finish(node) || RandomSplitter::split(node, split);
  }

 private:
  static constexpr int rounds = 8;

  double filter(const OpenNode& node, const Side& left, double squares) {
    if (node.has_classes()) return filter_(left.sums.data(), left.weight);
    return quadratic_gain(node, left.sums.data(), left.weight) / node.weight / squares;
  }

  const Side* offer_feature(const OpenNode& node, std::size_t feature, Random& random) {
    if (columns_.profiles[feature].constant) return nullptr;
    if (columns_.profiles[feature].categorical) return offer_categories(node, feature, random);
    return offer_cut(node, feature, [&](const double* values, double low, double high) {
      const PowerOfTwo scale = PowerOfTwo::normalising(std::max(-low, high));
      Moments moments;
      for (std::size_t i = 0; i < node.size; ++i) {
        if (!std::isnan(values[i])) moments.add(node.terms[i].weight, scale(values[i]));
      }
      const double drawn = moments.mean() + std::sqrt(moments.variance()) * random.normal();
      return PowerOfTwo(exponent_of(std::max(-low, high)))(drawn);
    });
  }

  Scorer filter_{Criterion::normalized_entropy};
  Split trial_;
};

}  // namespace stillwood::detail
