#include <string>
#include <utility>

#include "convert.hpp"
#include "stillwood/variance/study.hpp"

namespace stillwood::python {
namespace {

py::tuple tuple_of(const Figure& figure) {
  return py::make_tuple(figure.mean, figure.standard_error, array_of(figure.per_row));
}

py::dict decompose(const Study& study, const std::string& name) {
  const ErrorReport report =
      without_gil([&] { return study.decompose(decomposition_named(name)); });
  return py::dict("error"_a = tuple_of(report.error), "noise"_a = tuple_of(report.noise),
                  "bias"_a = tuple_of(report.bias), "variance"_a = tuple_of(report.variance),
                  "errors"_a = array_of(report.errors), "error_variance"_a = report.error_variance);
}

void bind_test_set(py::module_& module) {
  py::class_<TestSet>(module, "TestSet")
      .def_static("of_labels",
                  [](const Vector<std::int32_t>& labels, std::size_t n_classes) {
                    return TestSet::of_labels(span_of(labels), n_classes);
                  })
      .def_static("of_probabilities",
                  [](py::array truth) { return TestSet::of_probabilities(table_of(truth)); })
      .def_static("of_targets",
                  [](py::array targets) { return TestSet::of_targets(table_of(targets)); })
      .def_static("of_function",
                  [](py::array targets, py::array truth) {
                    return TestSet::of_function(table_of(targets), table_of(truth));
                  })
      .def("set_groups", [](TestSet& test, const Vector<std::int64_t>& groups) {
        test.set_groups(span_of(groups));
      });
}

void bind_study(py::module_& module) {
  py::class_<Study>(module, "Study")
      .def(py::init<TestSet, std::size_t>(), "test"_a, "n_seeds"_a = 1)
      .def("add_classes",
           [](Study& study, const Vector<std::int32_t>& classes) {
             study.add_classes(span_of(classes));
           })
      .def("add_values", [](Study& study, py::array values) { study.add_values(table_of(values)); })
      .def("decompose", &decompose)
      .def("mean_values", [](const Study& study) { return array_of(study.mean_values()); })
      .def("vote_shares", [](const Study& study) { return array_of(study.vote_shares()); })
      .def("split_variance",
           [](const Study& study) {
             const VarianceSplit split = study.split_variance();
             return std::pair(split.sample, split.algorithm);
           })
      .def("difference", [](const Study& study, const Study& baseline, const std::string& name) {
        return tuple_of(
            without_gil([&] { return study.difference(baseline, decomposition_named(name)); }));
      });
}

void bind_moments(py::module_& module) {
  py::class_<PredictionMoments>(module, "PredictionMoments")
      .def(py::init<std::size_t, std::size_t>(), "rows"_a, "width"_a)
      .def("add", [](PredictionMoments& moments, py::array predictions,
                     double weight) { moments.add(table_of(predictions), weight); })
      .def("means", [](const PredictionMoments& moments) { return array_of(moments.means()); })
      .def("variances",
           [](const PredictionMoments& moments) { return array_of(moments.variances()); });
}

}  // namespace

void bind_variance(py::module_& module) {
  py::module_ variance = module.def_submodule("variance");
  variance.attr("decompositions") = decomposition_names;
  bind_test_set(variance);
  bind_study(variance);
  bind_moments(variance);
}

}  // namespace stillwood::python
