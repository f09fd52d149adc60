// What the splitters over a table's columns share: the drawing of candidates.
#pragma once

#include <cstddef>

#include "stillwood/core/monitor.hpp"
#include "stillwood/split/category_search.hpp"
#include "stillwood/split/columns.hpp"
#include "stillwood/split/splitter.hpp"

namespace stillwood::detail {

class ColumnSplitter : public Splitter {
 public:
  ColumnSplitter(const Columns& columns, const SplitOptions& options, Monitor& monitor)
      : columns_(columns), options_(options), monitor_(monitor), draws_(columns.table.columns()) {}

  double value(std::size_t row, std::size_t feature) override {
    return columns_.table(row, feature);
  }

 protected:
  /// Offers `max_features` features in random order, and more if none of them varies in the node.
  /// `offer(feature)` may queue its work until `flush()`; both set `varied_`. The first of equal
  /// scores wins, so ties are broken at random.
  template <class Offer, class Flush>
  void draw_candidates(const OpenNode& node, Random& random, Offer offer, Flush flush) {
    varied_ = false;
    n_candidates_ = options_.max_features;
    for (draws_.restart(); !draws_.exhausted();) {
      const std::size_t feature = draws_.next(random);
      if (!columns_.profiles[feature].constant) offer(feature);
      monitor_.poll_after(draws_.n_drawn() % 64 == 0 ? node.size * 64 : node.size / 16);
      if (draws_.n_drawn() < n_candidates_) continue;
      flush();
      if (varied_) return;
    }
    flush();
  }

  /// Sums the node by category, if the feature can split it. One with many categories that shows
  /// nothing here, such as an identifier, gives up its place among the candidates.
  bool tally(const OpenNode& node, std::size_t feature) {
    const bool splits = categories_.tally(node, columns_, feature);
    varied_ |= splits;
    n_candidates_ += !splits && categories_.guarded();
    return splits;
  }

  /// Partitions by a rule on a column.
  void apply_column_rule(const OpenNode& node, Split& split) {
    const Table& table = columns_.table;
    table.visit([&](const auto* data) {
      const auto* const column = data + table.offset(0, split.rule.feature);
      apply_rule(node, split, [column, stride = table.row_stride()](const Row& row, std::size_t) {
        return static_cast<double>(column[row.index * stride]);
      });
    });
  }

  const Columns& columns_;
  SplitOptions options_;
  Monitor& monitor_;
  FeatureDraws draws_;
  CategorySearch categories_;
  bool varied_ = false;

 private:
  std::size_t n_candidates_ = 0;
};

}  // namespace stillwood::detail
