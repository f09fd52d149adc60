// The data that a fit takes. Nothing here is copied or changed; it must outlive the call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/span.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/data/description.hpp"

namespace stillwood {

/// What is known of each case, besides its inputs.
struct Outcomes {
  Span<const std::int32_t> labels;  ///< Classification: each row's class, from 0 up.
  Table targets;                    ///< Regression: one column per output.
  Span<const double> weights;       ///< Optional. Only their ratios matter.
  /// Optional. Internal cross-validation keeps the rows of a group in one fold.
  Span<const std::int64_t> groups;
  /// Optional. Without names, there are as many classes as the highest label needs, named by
  /// number.
  std::vector<std::string> classes;
};

/// The indices of some rows to learn from, and of others to validate the result by.
struct RowSplit {
  std::vector<std::size_t> learning;
  std::vector<std::size_t> validation;
};

/// A training table with its labels or targets. It views your arrays, and copies none of them.
struct Dataset : Outcomes, TableDescription {
  Dataset() = default;
  Dataset(const Table& inputs, Span<const std::int32_t> class_labels) : x(inputs) {
    labels = class_labels;
  }
  Dataset(const Table& inputs, Span<const double> responses) : x(inputs) {
    targets = Table(responses.data(), responses.size(), 1);
  }

  /// A coded table, with what its Encoder says of the columns.
  Dataset(const Table& inputs, TableDescription description)
      : TableDescription(std::move(description)), x(inputs) {}

  Table x;
  /// For several labels per row, which `labels` then holds row after row: the names of each one's
  /// classes, in place of `classes`. Any of the lists may be empty, as that may.
  std::vector<std::vector<std::string>> output_classes;
  std::vector<RowSplit> splits;  ///< Optional. They take the place of the model's own folds.
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
