#include "series.hpp"

#include <optional>
#include <string>

#include "stillwood/inspect/series_text.hpp"
#include "stillwood/options/options.hpp"
#include "stillwood/series/predict/predict.hpp"
#include "stillwood/series/signal/channels.hpp"

namespace stillwood::python {

Collection::Collection(const py::object& x) {
  for (const py::handle item : x) {
    auto array = item.cast<py::array>();
    series.push_back(table_of(array));
    arrays.push_back(std::move(array));
  }
}

PatternParts parts_of(const Pattern& pattern) {
  PatternParts parts;
  for (const Pattern::Part& part : pattern.parts()) {
    parts.emplace_back();
    for (const Segment& segment : part) parts.back().emplace_back(segment.length, segment.level);
  }
  return parts;
}

Resampling resampling_of(std::optional<std::size_t> points, const std::string& method) {
  Resampling resampling{points};
  detail::require(detail::read_option(method, resampling.method),
                  "method must be interpolate or mean; got '", method, "'");
  detail::check_resampling(resampling);
  return resampling;
}

Table case_values_of(std::optional<py::array>& values) {
  return values ? table_of(*values) : Table();
}

py::dict layout_of(const SeriesParts& parts) {
  return py::dict("n_channels"_a = parts.n_channels, "channel_names"_a = parts.channel_names,
                  "min_length"_a = parts.min_length, "points"_a = parts.resampling.points,
                  "method"_a = detail::option_text(parts.resampling.method),
                  "sample_rate"_a = parts.sample_rate, "rate_as_seen"_a = parts.rate_as_seen(),
                  "duration"_a = parts.duration());
}

namespace {

Pattern pattern_of(const PatternParts& given) {
  std::vector<Pattern::Part> parts;
  for (const auto& part : given) {
    parts.emplace_back();
    for (const auto& [length, level] : part) parts.back().push_back({length, level});
  }
  return Pattern(std::move(parts));
}

void check_to_learn(const py::object& x, const std::vector<std::string>& names) {
  const Collection collection(x);
  const std::vector<Table>& series = collection.series;
  for (std::size_t i = 0; i < series.size(); ++i) {
    detail::check_channels(series[i], names.empty() ? series[0].rows() : names.size(), {"X", i});
  }
  if (!series.empty()) detail::check_channels_to_learn(series, names);
}

py::list resample_all(const py::object& x, std::size_t n_channels,
                      std::optional<std::size_t> points, const std::string& method,
                      std::size_t needed) {
  const Resampling resampling = resampling_of(points, method);
  const Collection collection(x);
  py::list all;
  detail::Signal signal;
  for (std::size_t i = 0; i < collection.series.size(); ++i) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    signal.load(collection.series[i], n_channels, resampling, {"X", i}, needed);
    py::array_t<double> array = matrix<double>(n_channels, signal.length());
    std::copy(signal.values().begin(), signal.values().end(), array.mutable_data());
    all.append(array);
  }
  return all;
}

void bind_signals(py::module_& module) {
  module.def("resample", &resample_all, "x"_a, "n_channels"_a, "points"_a, "method"_a,
             "needed"_a = 1);
  module.def("check_channels_to_learn", &check_to_learn, "x"_a, "names"_a);
  module.def("check_channel_names", &check_channel_names, "known"_a, "given"_a, "name"_a);
  module.def(
      "piecewise_constant",
      [](py::array series, std::optional<std::size_t> n_segments, std::size_t max_segments) {
        const Table table = table_of(series);
        const Progress progress = progress_of(py::none());
        const auto segments = without_gil(
            [&] { return piecewise_constant(table, {n_segments, max_segments}, progress); });
        return parts_of(Pattern({segments}))[0];
      },
      "series"_a, "n_segments"_a, "max_segments"_a);
  module.def(
      "segments_of",
      [](const std::vector<std::vector<double>>& samples) {
        return parts_of(Pattern::of_samples(samples));
      },
      "samples"_a);
  module.def(
      "describe",
      [](const PatternParts& parts, std::optional<double> rate) {
        return describe(pattern_of(parts), rate);
      },
      "parts"_a, "rate"_a = py::none());
  module.def(
      "match",
      [](const PatternParts& parts, py::array series) {
        const Table table = table_of(series);
        const Progress progress = progress_of(py::none());
        const Match match = without_gil([&] { return pattern_of(parts).match(table, progress); });
        return py::make_tuple(match.distance, match.starts);
      },
      "parts"_a, "series"_a);
}

py::tuple path_of(const Model& model, py::array series) {
  const Table table = table_of(series);
  const Progress progress = progress_of(py::none());
  const MatchPath path = without_gil([&] { return match_path(model, table, progress); });
  py::list steps;
  for (const PathStep& step : path.steps) {
    steps.append(py::make_tuple(step.node, step.feature, step.match.distance, step.match.starts,
                                step.threshold, step.found));
  }
  return py::make_tuple(steps, path.leaf);
}

void bind_models(py::module_& module) {
  module.def(
      "predict",
      [](const Model& model, const py::object& x, int n_jobs, const py::object& report,
         std::optional<py::array> case_values) {
        return per_series<double>(
            model.width(), x, case_values, n_jobs, report,
            [&](const auto&... arguments) { predict_series(model, arguments...); });
      },
      "model"_a, "x"_a, "n_jobs"_a, "report"_a, "case_values"_a = py::none());
  module.def("match_path", &path_of, "model"_a, "series"_a);
  module.def(
      "layout", [](const Model& model) { return layout_of(detail::series_parts(model)); },
      "model"_a);
  module.def(
      "patterns",
      [](const Model& model) {
        py::list patterns;
        for (const PatternTest& test : detail::series_parts(model).patterns) {
          patterns.append(py::make_tuple(test.channel, parts_of(test.pattern)));
        }
        return patterns;
      },
      "model"_a);
}

}  // namespace

void bind_series(py::module_& module) {
  py::module_ series = module.def_submodule("series");
  bind_signals(series);
  bind_models(series);
  bind_series_forest(series);
  bind_series_export(series);
  bind_series_fit(series);
  bind_series_stamps(series);
  bind_series_windows(series);
}

}  // namespace stillwood::python
