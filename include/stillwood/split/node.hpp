// The node that is being split: its rows, and what each adds to a side.
//
// Weights and responses are scaled by a power of two and rounded to whole numbers, just so far
// that all their sums are exact in a double. The scale is chosen anew in each node, so the rounding
// is no coarser than that of an ordinary sum over the node, whatever the data's units. In return no
// score depends on the order of the rows, and a row of weight 3 is exactly three rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/math.hpp"
#include "stillwood/core/scratch.hpp"
#include "stillwood/simd/lanes.hpp"
#include "stillwood/split/sample.hpp"

namespace stillwood::detail {

/// What each side of a test must hold. The weight is in the sample's units.
struct SideLimits {
  std::size_t rows = 1;
  double weight = 0;
};

class OpenNode : public NodeView {
 public:
  std::uint64_t key = 0;  ///< Seeds the node's random draws.

  /// Takes rows that are grouped by label. Returns false if they all have the same target. If every
  /// row weighs 1, a classification can save the time for its terms by `with_terms`.
  bool open(const RowData& data, Span<Row> node_rows, SideLimits limits, bool with_terms = true) {
    const bool classes = data.shape.task == Task::classification;
    if (classes && node_rows[0].label == node_rows[node_rows.size() - 1].label) return false;
    data_ = data;
    limits_ = limits;
    rows = node_rows.data();
    size = node_rows.size();
    totals = room(totals_, data.shape.width);
    min_side_rows = limits.rows;
    if (classes && !with_terms) return open_runs();
    terms = room(terms_, size);
    scale_weights();
    min_side_weight = weight_scale_(limits.weight);
    if (!classes) return counted() ? open_responses<true>() : open_responses<false>();
    counted() ? open_classes<true>() : open_classes<false>();
    return true;
  }

  const RowData& data() const { return data_; }
  SideLimits limits() const { return limits_; }
  bool has_classes() const { return data_.shape.task == Task::classification; }
  /// Whether the weights are plain counts of rows, unscaled.
  bool counted() const { return data_.weights == nullptr; }

  /// Adds the row at a position to `sums`, which has n_sums entries.
  void add(std::size_t position, double* sums) const {
    const Term& term = terms[position];
    if (targets == Targets::response) {
      sums[0] += term.response;
    } else if (targets == Targets::responses) {
      for (std::size_t s = 0; s < n_sums; ++s) sums[s] += responses_[position * n_sums + s];
    } else {
      sums[static_cast<int>(term.response)] += term.weight;
    }
  }

  /// Adds some of the node's rows, in any order, to `sums`, and returns their weight.
  double add(Span<const Row> some, double* sums) const {
    double sum = 0;
    for (const Row& row : some) {
      const double w = counted() ? scaled_weight<true>(row) : scaled_weight<false>(row);
      sum += w;
      if (has_classes()) {
        const auto* const labels = labels_.data();
        sums[std::lower_bound(labels, labels + n_sums, row.label) - labels] += w;
      }
      for (std::size_t s = 0; !has_classes() && s < n_sums; ++s) {
        sums[s] += counted() ? response<true>(row, w, s) : response<false>(row, w, s);
      }
    }
    return sum;
  }

  /// The weighted sum of squared deviations from the mean: weight times Gini impurity or variance.
  double sum_of_squares() const {
    double sum = 0;
    for (std::size_t s = 0; s < n_sums; ++s) {
      const double mean = totals[s] / weight;
      if (has_classes()) sum += mean * (weight - totals[s]);
      for (std::size_t i = 0; !has_classes() && i < size; ++i) {
        sum += terms[i].weight * square(target(i, s) - mean);
      }
    }
    return sum;
  }

  /// The scaled target of the row at a position, in regression.
  double target(std::size_t position, std::size_t s) const {
    const Term& term = terms[position];
    return (n_sums == 1 ? term.response : responses_[position * n_sums + s]) / term.weight;
  }

  /// The binary exponents that scaled the weights and the targets.
  int weight_exponent() const { return weight_exponent_; }
  int target_exponent() const { return target_exponent_; }

 private:
  void scale_weights() {
    weight_exponent_ = 0;
    if (!counted()) {
      double heaviest = 0;
      for (std::size_t i = 0; i < size; ++i)
        heaviest = std::max(heaviest, data_.weight_of(rows[i]));
      weight_exponent_ = 50 - bit_width(size) - exponent_of(heaviest);
    }
    weight_scale_ = PowerOfTwo(weight_exponent_);
  }

  template <bool Counted>
  double scaled_weight(const Row& row) const {
    if constexpr (Counted) return row.count;
    return std::max(1.0, round_whole(weight_scale_(data_.weight_of(row))));
  }

  template <bool Counted>
  double response(const Row& row, double w, std::size_t s) const {
    const double scaled = target_scale_(data_.responses_of(row)[s] - centres_[s]);
    return Counted ? w * round_whole(scaled) : round_whole(w * scaled);
  }

  /// Finds where each class ends by bisection.
  bool open_runs() {
    std::uint32_t* const ends = room(run_ends_, data_.shape.width);
    std::uint16_t* const labels = room(labels_, data_.shape.width);
    const std::uint16_t last = rows[size - 1].label;
    std::size_t slot = 0;
    std::size_t begin = 0;
    for (std::uint16_t label = rows[0].label; label != last; label = rows[begin].label) {
      std::size_t inside = begin;
      for (std::size_t span = size - begin; span > 1; span -= span / 2) {
        inside += rows[inside + span / 2].label == label ? span / 2 : 0;
      }
      labels[slot] = label;
      totals_[slot] = static_cast<std::int32_t>(inside + 1 - begin);
      ends[slot++] = static_cast<std::uint32_t>(begin = inside + 1);
    }
    labels[slot] = last;
    totals_[slot] = static_cast<std::int32_t>(size - begin);
    ends[slot] = static_cast<std::uint32_t>(size);
    n_sums = slot + 1;
    targets = n_sums == 2 ? Targets::two_classes : Targets::classes;
    terms = nullptr;
    run_ends = ends;
    weight = static_cast<std::int32_t>(size);
    min_side_weight = limits_.weight;
    weight_exponent_ = target_exponent_ = 0;
    return true;
  }

  template <bool Counted>
  void open_classes() {
    std::uint32_t* const ends = room(run_ends_, data_.shape.width);
    std::uint16_t* const labels = room(labels_, data_.shape.width);
    Term* const out = terms_.data();
    double* const sums = totals_.data();
    std::int64_t slot = 0;
    std::uint16_t label = rows[0].label;
    double sum = 0;
    for (std::size_t i = 0, n = size; i < n; ++i) {
      const Row row = rows[i];
      slot += row.label != label;
      label = row.label;
      const double w = scaled_weight<Counted>(row);
      out[i].weight = w;
      out[i].response = static_cast<double>(slot);
      sums[slot] = sum += w;
      ends[slot] = static_cast<std::uint32_t>(i + 1);
    }
    n_sums = static_cast<std::size_t>(slot) + 1;
    for (std::size_t s = n_sums; s-- > 0;) {
      labels[s] = rows[ends[s] - 1].label;
      sums[s] -= s > 0 ? sums[s - 1] : 0;
    }
    targets = n_sums == 2 ? Targets::two_classes : Targets::classes;
    run_ends = ends;
    weight = sum;
    target_exponent_ = 0;
  }

  template <bool Counted>
  bool open_responses() {
    n_sums = data_.shape.width;
    targets = n_sums == 1 ? Targets::response : Targets::responses;
    Term* const out = terms_.data();
    double range = 0;
    room(centres_, n_sums);
    for (std::size_t s = 0; s < n_sums; ++s) {
      double low = infinity;
      double high = -infinity;
      double sum = 0;
      for (std::size_t i = 0, n = size; i < n; ++i) {
        const double y = data_.responses_of(rows[i])[s];
        low = std::min(low, y);
        high = std::max(high, y);
        sum += out[i].weight = scaled_weight<Counted>(rows[i]);
      }
      weight = sum;
      centres_[s] = low / 2 + high / 2;
      range = std::max(range, high - low);
    }
    if (range == 0) return false;
    target_exponent_ = (Counted ? 49 - exponent_of(weight) : -1) - exponent_of(range);
    target_scale_ = PowerOfTwo(target_exponent_);
    if (n_sums > 1) room(responses_, size * n_sums);
    for (std::size_t s = 0; s < n_sums; ++s) {
      double sum = 0;
      for (std::size_t i = 0, n = size; i < n; ++i) {
        sum += (n_sums == 1 ? out[i].response : responses_[i * n_sums + s]) =
            response<Counted>(rows[i], out[i].weight, s);
      }
      totals_[s] = sum;
    }
    return true;
  }

  RowData data_;
  SideLimits limits_;
  int weight_exponent_ = 0;
  int target_exponent_ = 0;
  PowerOfTwo weight_scale_;
  PowerOfTwo target_scale_;
  std::vector<Term> terms_;
  std::vector<double> totals_;
  std::vector<double> centres_;
  std::vector<double> responses_;
  std::vector<std::uint32_t> run_ends_;
  std::vector<std::uint16_t> labels_;
};

/// A bootstrap sample of a node, drawn within each class so that none is lost.
class NodeBootstrap {
 public:
  static constexpr std::uint32_t not_drawn = UINT32_MAX;

  /// Returns false if the sample has a single target.
  bool draw(const OpenNode& of, Random& random) {
    places_.assign(of.size, 0);
    const Span<const Row> all(of.rows, of.size);
    for (std::size_t s = 0, begin = 0; begin < of.size; ++s) {
      const std::size_t end = of.has_classes() ? of.run_ends[s] : of.size;
      const double share = of.has_classes() ? of.totals[s] / of.weight : 1;
      const double n_draws = std::max(1.0, round_whole(share * static_cast<double>(of.size)));
      RowDraws(of.data(), all.subspan(begin, end - begin))
          .draw(static_cast<std::size_t>(n_draws), random, &places_[begin]);
      begin = end;
    }
    rows_.clear();
    for (std::size_t i = 0; i < of.size; ++i) {
      const auto count = static_cast<std::uint16_t>(std::min(places_[i], max_count));
      places_[i] = count == 0 ? not_drawn : static_cast<std::uint32_t>(rows_.size());
      if (count > 0) rows_.push_back({all[i].index, all[i].label, count});
    }
    RowData data = of.data();
    data.weights = nullptr;
    node.key = random.bits();
    const double share = of.min_side_weight / of.weight;
    return rows_.size() >= 2 * of.min_side_rows &&
           node.open(data, rows_, {of.min_side_rows, share * static_cast<double>(of.size)});
  }

  /// Where the row at a position of the original node is in this one, or `not_drawn`.
  std::uint32_t place_of(std::size_t position) const { return places_[position]; }

  OpenNode node;

 private:
  std::vector<std::uint32_t> places_;
  std::vector<Row> rows_;
};

}  // namespace stillwood::detail
