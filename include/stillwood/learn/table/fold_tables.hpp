// The binned tables that the recipes of an auto forest learn from: one for each trial.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "stillwood/learn/table/boosting_setup.hpp"
#include "stillwood/tune/pair_screen.hpp"
#include "stillwood/tune/target_means.hpp"

namespace stillwood::detail {

/// Columns, some of which are derived features.
struct FoldTable {
  BinnedColumns columns;
  std::vector<DerivedFeature> derived;
};

class FoldTables {
 public:
  /// A categorical column with more categories than this is replaced by its means and counts.
  static constexpr std::size_t few_categories = 8;

  FoldTables(TableFit& fit, const BoostingRows& rows, const HeldOut& held_out)
      : fit_(fit),
        rows_(rows),
        profiles_(fit.table().columns().profiles),
        // Finer bins than the rows can tell apart would only take time.
        max_bins_(std::clamp<std::size_t>(
            count_of(2 * std::sqrt(static_cast<double>(rows.n_training()))), 32, most_bins)),
        columns_(bin_columns(rows, profiles_, max_bins_, usual_leaf_rows(rows), fit.crew)) {
    std::vector<std::uint8_t> parts(rows.n_training());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::size_t index = fit.sample().rows[i].index;
      const std::uint64_t unit = fit.data.groups.empty()
                                     ? fit.identities()[i]
                                     : static_cast<std::uint64_t>(fit.data.groups[index]);
      parts[rows.place_of(index, false)] =
          derive(derive(fit.seed, Stream::means), unit) % TargetMeans::n_parts;
    }
    for (const Trial& trial : held_out.trials())
      means_.emplace_back(rows, parts, judges_of(rows, trial), held_out.shares());
  }

  /// The columns as they are.
  std::vector<FoldTable> plain() const {
    return std::vector<FoldTable>(means_.size(), {columns_, {}});
  }

  std::vector<FoldTable> with_means() const {
    std::vector<FoldTable> tables(means_.size());
    for (std::uint32_t f = 0; f < profiles_.size(); ++f) {
      if (profiles_[f].n_categories > few_categories) {
        add_statistics(Cells::of_category(rows_, f, profiles_[f].n_codes), true, tables);
        continue;
      }
      for (FoldTable& table : tables) table.columns.push_back(columns_[f]);
    }
    return tables;
  }

  /// Adds the pairs that a screen finds among the columns that are tested most. Returns false if
  /// it finds none.
  bool add_pairs(const PairScreen& screen, const std::vector<double>& usage,
                 std::vector<FoldTable>& tables) const {
    constexpr std::size_t few_values = 12;
    std::vector<std::uint32_t> order(profiles_.size());
    std::iota(order.begin(), order.end(), 0U);
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return usage[a] > usage[b]; });
    std::vector<PairScreen::Number> numbers;
    std::vector<std::uint32_t> categories;
    for (const std::uint32_t f : order) {
      // A pair's value need not rise with either of its features.
      if (direction_of(fit_.options.monotonic_cst.by_position, f) != 0) continue;
      const std::vector<double>& edges = columns_[f]->edges;
      if (edges.size() < few_values) {
        if (!profiles_[f].constant && categories.size() < 48) categories.push_back(f);
      } else if (numbers.size() < 64 && !fit_.schema().features[f].is_ordered()) {
        numbers.push_back(
            {f, std::max(edges[edges.size() * 9 / 10] / 2 - edges[edges.size() / 10] / 2, 1e-300)});
      }
    }
    const std::size_t n_before = tables[0].derived.size();
    KeySorter sorter;
    for (const DerivedFeature& feature : screen.of_numbers(numbers)) {
      DerivedColumn column{feature, std::vector<double>(rows_.size())};
      for (std::size_t i = 0; i < rows_.size(); ++i)
        column.values[i] = feature(rows_.value(i, feature.first), rows_.value(i, feature.second));
      const auto binned = bin(column, tables[0], sorter);
      for (FoldTable& table : tables) {
        table.columns.push_back(binned);
        table.derived.push_back(feature);
      }
    }
    const auto negatives_are_gaps = [&](std::size_t f) {
      return profiles_[f].categorical || fit_.schema().features[f].is_ordered();
    };
    for (const DerivedFeature& pair : screen.of_categories(categories))
      add_statistics(
          Cells::of_pair(rows_, pair.first, pair.second,
                         {negatives_are_gaps(pair.first), negatives_are_gaps(pair.second)}),
          false, tables);
    return tables[0].derived.size() > n_before;
  }

 private:
  /// As the next derived feature of a table.
  std::shared_ptr<BinnedColumn> bin(const DerivedColumn& column, const FoldTable& table,
                                    KeySorter& sorter) const {
    return std::make_shared<BinnedColumn>(bin_numbers(profiles_.size() + table.derived.size(),
                                                      column.values, rows_.n_training(), max_bins_,
                                                      sorter));
  }

  void add_statistics(const Cells& cells, bool with_counts, std::vector<FoldTable>& tables) const {
    fit_.crew.for_each(tables.size(), [&](std::size_t t, std::size_t) {
      std::vector<DerivedColumn> columns;
      means_[t].add_means(cells, columns);
      if (with_counts) means_[t].add_counts(cells, columns);
      KeySorter sorter;
      for (DerivedColumn& column : columns) {
        tables[t].columns.push_back(bin(column, tables[t], sorter));
        tables[t].derived.push_back(std::move(column.feature));
      }
    });
  }

  TableFit& fit_;
  const BoostingRows& rows_;
  const std::vector<ColumnProfile>& profiles_;
  std::size_t max_bins_;
  BinnedColumns columns_;           // By feature.
  std::vector<TargetMeans> means_;  // By trial.
};

}  // namespace stillwood::detail
