// Conversions that the bindings for series share.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "convert.hpp"
#include "stillwood/series/predict/windows.hpp"
#include "stillwood/series/signal/pattern.hpp"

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

Resampling resampling_of(std::optional<std::size_t> points, const std::string& method);

/// None is a table with no columns.
Table case_values_of(std::optional<py::array>& values);

/// Runs `write(series, case_values, out, execution)`, which writes `width` values for each series.
template <class T, class Write>
py::array_t<T> per_series(std::size_t width, const py::object& x,
                          std::optional<py::array>& case_values, int n_jobs,
                          const py::object& report, Write write) {
  const Collection collection(x);
  const Table table = case_values_of(case_values);
  py::array_t<T> out = matrix<T>(collection.series.size(), width);
  const Span<T> values = output_of(out);
  const Execution execution{n_jobs, progress_of(report)};
  without_gil([&] { write(SeriesList(collection.series), table, values, execution); });
  return out;
}

/// How a model reads its series.
py::dict layout_of(const SeriesParts& parts);

/// A classifier of windows that only Python can run. `classify` takes a matrix of them, and returns
/// `width` probabilities for each. It is borrowed, and the result takes the GIL itself.
detail::WindowClassifier foreign_classifier(py::handle classify, std::size_t n_channels,
                                            std::size_t window, std::size_t width);

void bind_series_export(py::module_& module);
void bind_series_fit(py::module_& module);
void bind_series_forest(py::module_& module);
void bind_series_stamps(py::module_& module);
void bind_series_windows(py::module_& module);

}  // namespace stillwood::python
