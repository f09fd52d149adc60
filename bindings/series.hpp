// Conversions that the bindings for series share.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "convert.hpp"
#include "stillwood/signal/pattern.hpp"

namespace stillwood::python {

/// Views of series, with the arrays that they view.
struct Collection {
  /// From any sequence of matrices, such as an array of shape (cases, channels, time).
  explicit Collection(const py::object& x);

  std::vector<Table> series;
  std::vector<py::object> arrays;
};

/// A pattern as Python has it: each part is a list of (length, level).
using PatternParts = std::vector<std::vector<std::pair<std::size_t, double>>>;
PatternParts parts_of(const Pattern& pattern);

void bind_series_fit(py::module_& module);

}  // namespace stillwood::python
