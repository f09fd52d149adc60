// Categories as the mean targets of their rows, which a tree can cut like any number.
//
// A row must not see its own target. So the rows that a booster learns from are dealt into parts,
// and each gets the means of the other parts. Every other row gets the means of them all, which are
// those that the model keeps. A mean is shrunk to that of all rows, and measured from there.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "stillwood/grow/boosting_rows.hpp"
#include "stillwood/model/derived.hpp"

namespace stillwood::detail {

/// A derived feature, and its value on each row of a boosted fit.
struct DerivedColumn {
  DerivedFeature feature;
  std::vector<double> values;
};

/// The categories of one feature, or of a pair, on each row.
struct Cells {
  DerivedFeature feature;             ///< All but its values.
  std::vector<std::uint32_t> of_row;  ///< An index into those.
  std::vector<bool> seen;             ///< By index: whether a training row has it.

  static Cells of_category(const BoostingRows& rows, std::uint32_t f, std::size_t n_codes) {
    std::vector<double> codes(rows.size());
    rows.read(f, codes.data());
    Cells cells{{DerivedFeature::Kind::by_category, f, f}, {}, std::vector<bool>(n_codes + 1)};
    for (const double code : codes) {
      const auto index = code >= 0 && code < static_cast<double>(n_codes)
                             ? static_cast<std::uint32_t>(code) + 1
                             : 0;
      if (cells.of_row.size() < rows.n_training()) cells.seen[index] = true;
      cells.of_row.push_back(cells.seen[index] ? index : 0);
    }
    return cells;
  }

  /// `categorical` says for each of the two whether its negative values are gaps.
  static Cells of_pair(const BoostingRows& rows, std::uint32_t a, std::uint32_t b,
                       const bool (&categorical)[2]) {
    Cells cells{{DerivedFeature::Kind::by_pair, a, b}, {}, {}};
    DerivedFeature& feature = cells.feature;
    const auto keep_distinct = [](std::vector<double>& values) {
      std::sort(values.begin(), values.end());
      values.erase(std::unique(values.begin(), values.end()), values.end());
    };
    std::vector<double> values[2];
    for (const int side : {0, 1}) {
      values[side].resize(rows.size());
      rows.read(side == 0 ? a : b, values[side].data());
      for (std::size_t i = 0; i < rows.n_training(); ++i) {
        if (values[side][i] >= (categorical[side] ? 0 : -largest))
          feature.levels[side].push_back(values[side][i]);
      }
      keep_distinct(feature.levels[side]);
    }
    for (std::size_t i = 0; i < rows.size(); ++i)
      values[0][i] = feature.cell_of(values[0][i], values[1][i]);
    feature.cells.assign(values[0].data(), values[0].data() + rows.n_training());
    keep_distinct(feature.cells);
    for (const double cell : values[0])
      cells.of_row.push_back(
          static_cast<std::uint32_t>(DerivedFeature::place_in(feature.cells, cell)));
    cells.seen.assign(feature.cells.size() + 1, true);
    return cells;
  }
};

class TargetMeans {
 public:
  static constexpr std::uint8_t n_parts = 10;

  /// `parts` has each training row's part, the same for rows that must stay together.
  TargetMeans(const BoostingRows& rows, std::vector<std::uint8_t> parts,
              const std::vector<std::uint32_t>& judges, const std::vector<double>& class_shares)
      : rows_(rows), parts_(std::move(parts)) {
    parts_.resize(rows.size(), n_parts);
    for (const std::uint32_t row : judges) parts_[row] = n_parts;
    std::vector<std::size_t> classes(class_shares.size());
    for (std::size_t k = 0; k < classes.size(); ++k) classes[k] = k;
    std::stable_sort(classes.begin(), classes.end(),
                     [&](auto a, auto b) { return class_shares[a] > class_shares[b]; });
    if (classes.size() <= 2) add_target([](double y) { return y; });
    for (std::size_t k = 0; classes.size() > 2 && k < std::min(classes.size(), most_classes); ++k)
      add_target(
          [label = static_cast<double>(classes[k])](double y) { return y == label ? 1.0 : 0.0; });
  }

  /// One mean, or one for each of the commonest classes.
  void add_means(const Cells& cells, std::vector<DerivedColumn>& columns) const {
    std::vector<double> sums;
    std::vector<double> weights;
    for (const std::vector<double>& target : targets_) {
      DerivedColumn& column =
          columns.emplace_back(DerivedColumn{cells.feature, std::vector<double>(rows_.size())});
      for (std::uint8_t part = 0; part <= n_parts; ++part) {
        sums.assign(cells.seen.size(), 0.0);
        weights.assign(cells.seen.size(), prior_rows);
        for (std::size_t i = 0; i < rows_.n_training(); ++i) {
          const double weight = parts_[i] == part || parts_[i] == n_parts ? 0 : rows_.weight(i);
          sums[cells.of_row[i]] += weight * target[i];
          weights[cells.of_row[i]] += weight;
        }
        for (std::size_t c = 0; c < sums.size(); ++c) sums[c] /= weights[c];
        for (std::size_t i = 0; i < rows_.size(); ++i)
          column.values[i] = parts_[i] == part ? sums[cells.of_row[i]] : column.values[i];
      }
      keep(cells, sums, column.feature);
    }
  }

  /// The number of other rows in a row's category.
  void add_counts(const Cells& cells, std::vector<DerivedColumn>& columns) const {
    std::vector<double> counts(cells.seen.size());
    for (std::size_t i = 0; i < rows_.size(); ++i)
      counts[cells.of_row[i]] += parts_[i] < n_parts ? 1 : 0;
    DerivedColumn& column = columns.emplace_back(DerivedColumn{cells.feature, {}});
    for (std::size_t i = 0; i < rows_.size(); ++i)
      column.values.push_back(counts[cells.of_row[i]] - (parts_[i] < n_parts ? 1 : 0));
    keep(cells, counts, column.feature);
  }

 private:
  static constexpr double prior_rows = 5;
  static constexpr std::size_t most_classes = 6;

  template <class Of>
  void add_target(Of of) {
    double sum = 0;
    double weight = 0;
    for (std::size_t i = 0; i < rows_.n_training(); ++i) {
      sum += parts_[i] < n_parts ? rows_.weight(i) * of(rows_.targets()[i]) : 0;
      weight += parts_[i] < n_parts ? rows_.weight(i) : 0;
    }
    std::vector<double>& target = targets_.emplace_back();
    for (std::size_t i = 0; i < rows_.n_training(); ++i)
      target.push_back(of(rows_.targets()[i]) - (weight > 0 ? sum / weight : 0));
  }

  /// A category that training never saw is a gap.
  static void keep(const Cells& cells, const std::vector<double>& values, DerivedFeature& feature) {
    for (std::size_t c = 0; c < values.size(); ++c)
      feature.values.push_back(values[cells.seen[c] ? c : 0]);
  }

  const BoostingRows& rows_;
  std::vector<std::uint8_t> parts_;  // By row; n_parts for one that is not learned from.
  std::vector<std::vector<double>> targets_;
};

}  // namespace stillwood::detail
