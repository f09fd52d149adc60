// What a pattern forest has learned, and why it predicts what it does.
#include <map>
#include <optional>
#include <string>

#include "series.hpp"
#include "stillwood/inspect/series_text.hpp"
#include "stillwood/series/explain/explanation.hpp"
#include "stillwood/series/predict/novelty.hpp"
#include "stillwood/series/predict/uncertainty.hpp"

namespace stillwood::python {
namespace {

/// The arguments of a TableCoder for the model's case values, or None if it takes none.
py::object case_columns_of(const Model& model) {
  const Schema& schema = detail::series_parts(model).case_schema;
  if (schema.features.empty()) return py::none();
  const TableDescription found = description_of(schema);
  return py::make_tuple(schema.features.size(), found.feature_names, found.categorical,
                        found.ordered, found.times, found.column_labels, found.zones);
}

py::tuple series_explanation_of(const Model& model, py::array series,
                                std::optional<py::array> case_values) {
  const Table table = table_of(series);
  const Table values = case_values_of(case_values);
  const Progress progress = progress_of(py::none());
  const SeriesExplanation found =
      without_gil([&] { return explain_series(model, table, values, progress); });
  const auto fields = [](const FrequencyShares& shares) {
    return py::make_tuple(shares.step, array_of(shares.amplitudes), array_of(shares.values));
  };
  return py::make_tuple(array_of(found.values), array_of(found.case_values), array_of(found.base),
                        array_of(found.output), fields(found.spectrum), fields(found.envelope));
}

py::list unusual_tests_of(const Model& model, py::array series,
                          std::optional<py::array> case_values, std::size_t most) {
  const Table table = table_of(series);
  const Table values = case_values_of(case_values);
  const Progress progress = progress_of(py::none());
  py::list all;
  for (const UnusualTest& test :
       without_gil([&] { return unusual_tests(model, table, values, progress); })) {
    if (all.size() == most) break;
    all.append(py::make_tuple(feature_name(model, test.feature), test.value, test.low, test.high,
                              test.share, test.feature));
  }
  return all;
}

py::list motifs_of(const Model& model) {
  const Progress progress = progress_of(py::none());
  const std::vector<double> importances =
      without_gil([&] { return motif_importances(model, progress); });
  py::list all;
  for (std::size_t m = 0; m < importances.size(); ++m) {
    const Motif& motif = model.series()->pool.motifs[m];
    const Frame& frame = motif.frame;
    all.append(py::make_tuple(m, importances[m], frame.channel, name_of(frame.view),
                              name_of(frame.invariance), array_of(motif.levels), frame.width,
                              describe_motif(model, m), frame.stride));
  }
  return all;
}

/// Binds a function of series and a request, such as a coverage, that writes `width_of(model,
/// request)` values for each.
template <class T, class Request, class Function, class WidthOf>
void bind_request(py::module_& module, const char* name, Function function, WidthOf width_of) {
  module.def(
      name,
      [=](const Model& model, const py::object& x, const Request& request, int n_jobs,
          const py::object& report, std::optional<py::array> case_values) {
        return per_series<T>(
            width_of(model, request), x, case_values, n_jobs, report,
            [&](SeriesList series, const Table& values, Span<T> out, const Execution& execution) {
              function(model, series, values, request, out, execution);
            });
      },
      "model"_a, "x"_a, "request"_a, "n_jobs"_a, "report"_a, "case_values"_a);
}

}  // namespace

void bind_series_forest(py::module_& module) {
  bind_request<double, std::vector<double>>(
      module, "predict_quantiles", &predict_series_quantiles,
      [](const Model&, const auto& levels) { return levels.size(); });
  bind_request<double, double>(module, "predict_interval", &predict_series_interval,
                               [](const Model&, double) { return std::size_t{2}; });
  bind_request<std::uint8_t, double>(module, "predict_set", &predict_series_set,
                                     [](const Model& model, double) { return model.width(); });
  module.def(
      "novelty",
      [](const Model& model, const py::object& x, int n_jobs, const py::object& report,
         std::optional<py::array> case_values) {
        return per_series<double>(1, x, case_values, n_jobs, report, [&](const auto&... arguments) {
          series_novelty(model, arguments...);
        });
      },
      "model"_a, "x"_a, "n_jobs"_a, "report"_a, "case_values"_a);
  module.def("unusual_tests", &unusual_tests_of, "model"_a, "series"_a, "case_values"_a, "most"_a);
  module.def(
      "novelty_limit", [](const Model& model) { return detail::novelty_of(model).limit; },
      "model"_a);
  module.def("case_columns", &case_columns_of, "model"_a);
  module.def("explain", &series_explanation_of, "model"_a, "series"_a, "case_values"_a);
  module.def(
      "case_value_importances",
      [](const Model& model) {
        const Progress progress = progress_of(py::none());
        return array_of(without_gil([&] { return case_value_importances(model, progress); }));
      },
      "model"_a);
  module.def("motifs", &motifs_of, "model"_a);
  module.def(
      "match_motif",
      [](const Model& model, std::size_t index, py::array series) {
        const Table table = table_of(series);
        const Progress progress = progress_of(py::none());
        const MotifMatch match =
            without_gil([&] { return match_motif(model, index, table, progress); });
        return py::make_tuple(match.distance, match.start, match.span, array_of(match.levels),
                              array_of(match.view));
      },
      "model"_a, "index"_a, "series"_a);
  module.def(
      "time_importances",
      [](const Model& model, std::size_t n_bins) {
        const Progress progress = progress_of(py::none());
        return array_of(without_gil([&] { return time_importances(model, n_bins, progress); }));
      },
      "model"_a, "n_bins"_a);
  module.def(
      "feature_values",
      [](const Model& model, const py::object& x, int n_jobs,
         std::optional<py::array> case_values) {
        return per_series<double>(
            model.n_features(), x, case_values, n_jobs, py::none(),
            [&](const auto&... arguments) { feature_values(model, arguments...); });
      },
      "model"_a, "x"_a, "n_jobs"_a, "case_values"_a);
  module.def(
      "feature_names",
      [](const Model& model) {
        std::vector<std::string> names(model.n_features());
        for (std::size_t f = 0; f < names.size(); ++f) names[f] = feature_name(model, f);
        return names;
      },
      "model"_a);
}

}  // namespace stillwood::python
