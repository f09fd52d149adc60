// Streams, and segment and combine's prediction with a classifier that only Python can run.
#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "series.hpp"
#include "stillwood/series/predict/predict.hpp"

namespace stillwood::python {

detail::WindowClassifier foreign_classifier(py::handle classify, std::size_t n_channels,
                                            std::size_t window, std::size_t width) {
  constexpr std::size_t block_values = std::size_t{1} << 20;
  return {window, width, std::max<std::size_t>(1, block_values / (window * n_channels)),
          [classify, width](const Table& windows, Span<const std::size_t> rows, double* out,
                            detail::Monitor&) {
            const WithGil held;
            py::array_t<double> x = matrix<double>(rows.size(), windows.columns());
            double* to = x.mutable_data();
            for (const std::size_t row : rows) {
              for (std::size_t f = 0; f < windows.columns(); ++f) *to++ = windows(row, f);
            }
            const auto probabilities =
                call_python(classify, py::make_tuple(x)).cast<Vector<double>>();
            detail::require(span_of(probabilities).size() == rows.size() * width,
                            "the estimator must give one probability per class");
            std::copy_n(probabilities.data(), rows.size() * width, out);
          }};
}

namespace {

struct ForeignModel : Bound {
  /// From what layout_of gave.
  ForeignModel(const py::dict& layout, std::size_t n_classes, py::function function)
      : width(n_classes), classify(std::move(function)) {
    parts.n_channels = layout["n_channels"].cast<std::size_t>();
    parts.min_length = layout["min_length"].cast<std::size_t>();
    parts.resampling = resampling_of(layout["points"].cast<std::optional<std::size_t>>(),
                                     layout["method"].cast<std::string>());
    detail::require(parts.n_channels > 0 && parts.min_length > 0, "the window is empty");
  }

  detail::WindowClassifier classifier() const {
    return foreign_classifier(classify, parts.n_channels, parts.min_length, width);
  }

  py::array_t<double> predict(const py::object& x, const py::object& report) const {
    const Collection collection(x);
    const std::vector<Table>& series = collection.series;
    py::array_t<double> out = matrix<double>(series.size(), width);
    detail::Monitor monitor(progress_of(report));
    monitor.expect(series.size());
    detail::SeriesPredictor reader;
    const auto signal_at = [&](std::size_t i) -> const detail::Signal& {
      monitor.advance();
      return reader.load(parts, series[i], {"X", i});
    };
    detail::WindowAverager().average(classifier(), series.size(), signal_at, out.mutable_data(),
                                     monitor);
    monitor.finish();
    return out;
  }

  SeriesParts parts;
  std::size_t width;
  py::function classify;
};

/// A SeriesStream's twin, around a foreign model that must outlive it.
class ForeignStream : public detail::WindowStream {
 public:
  ForeignStream(const ForeignModel& model, std::optional<std::size_t> memory, std::size_t step)
      : WindowStream(detail::stream_shape(model.parts, std::nullopt, step, model.width, true),
                     memory),
        classifier_(model.classifier()) {}

  void update(const Table& samples, Span<double> out, Span<double> novelties,
              const Progress& progress) {
    if (!novelties.empty()) novelty();
    WindowStream::update(classifier_, samples, out, {}, progress);
  }

  static double novelty() { detail::fail("novelty needs a pattern_forest model"); }

  WindowStream& windows() { return *this; }

 private:
  detail::WindowClassifier classifier_;
};

class BoundStream : public Bound {
 public:
  BoundStream(const Model& model, std::optional<std::size_t> memory, std::size_t step,
              std::optional<std::size_t> window, std::vector<double> case_values)
      : width_(model.width()),
        stream_(SeriesStream(model, memory, {window, step, std::move(case_values)})) {}

  BoundStream(const ForeignModel& model, std::optional<std::size_t> memory, std::size_t step)
      : width_(model.width), stream_(ForeignStream(model, memory, step)) {}

  py::array_t<double> update(py::array samples, std::optional<py::array_t<double>> novelties) {
    const Table table = table_of(samples);
    py::array_t<double> out = matrix<double>(table.columns(), width_);
    const Span<double> values = output_of(out);
    const Progress progress = progress_of(py::none());
    const Span<double> beside = novelties ? output_of(*novelties) : Span<double>();
    alone([&](auto& stream) { stream.update(table, values, beside, progress); });
    return out;
  }

  double novelty() {
    double found = 0;
    alone([&](auto& stream) { found = stream.novelty(); });
    return found;
  }

  void reset() {
    alone([](auto& stream) { stream.reset(); });
  }

  /// A pickle holds the model too, so the state need not name it.
  py::bytes state() {
    std::string bytes;
    alone([&](auto& stream) { bytes = stream.windows().state(); });
    return bytes;
  }

  void restore(const std::string& bytes) {
    alone([&](auto& stream) { stream.windows().restore(bytes); });
  }

 private:
  /// The GIL does not guard a stream while it works.
  template <class Task>
  void alone(Task task) {
    without_gil([&] {
      const std::lock_guard lock(mutex_);
      std::visit(task, stream_);
    });
  }

  std::size_t width_;
  std::variant<SeriesStream, ForeignStream> stream_;
  std::mutex mutex_;
};

}  // namespace

void bind_series_windows(py::module_& module) {
  using Memory = std::optional<std::size_t>;
  module.attr("DEFAULT_MEMORY") = SeriesStream::default_memory;
  py::class_<ForeignModel>(module, "ForeignModel")
      .def(py::init<const py::dict&, std::size_t, py::function>(), "layout"_a, "width"_a,
           "classify"_a)
      .def("predict", &ForeignModel::predict, "x"_a, "report"_a);
  py::class_<BoundStream>(module, "Stream")
      .def(py::init<const Model&, Memory, std::size_t, Memory, std::vector<double>>(), "model"_a,
           "memory"_a, "step"_a, "window"_a = py::none(), "case_values"_a = py::list())
      .def(py::init<const ForeignModel&, Memory, std::size_t>(), "model"_a, "memory"_a, "step"_a,
           py::keep_alive<1, 2>())
      .def("reset", &BoundStream::reset, py::pos_only())
      .def("state", &BoundStream::state, py::pos_only())
      .def("restore", &BoundStream::restore, "state"_a)
      .def("novelty", &BoundStream::novelty, py::pos_only())
      .def("update", &BoundStream::update, "samples"_a, "novelties"_a = py::none());
}

}  // namespace stillwood::python
