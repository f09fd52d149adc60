#include "convert.hpp"

namespace stillwood::python {
namespace {

/// Binds a function that writes `width(model)` values of type T for each row.
template <class T, class Width>
auto per_row(void (*write)(const Model&, const Table&, Span<T>, const Execution&), Width width) {
  return [=](const Model& model, py::object x, int n_jobs, const py::object& report) {
    const Table table = features_of(x);
    py::array_t<T> out = matrix<T>(table.rows(), width(model));
    const Span<T> values = output_of(out);
    const Execution execution{n_jobs, table.rows() == 1 ? Progress() : progress_of(report)};
    without_gil([&] { write(model, table, values, execution); });
    return out;
  };
}

}  // namespace

void bind_prediction(py::class_<Model>& model) {
  const auto bind = [&](const char* name, auto function) {
    model.def(name, function, "x"_a, "n_jobs"_a = 1, "report"_a = py::none());
  };
  bind("predict", per_row<double>(&predict, [](const Model& m) { return m.width(); }));
  bind("predict_scores",
       per_row<double>(&predict_scores, [](const Model& m) { return m.width(); }));
  bind("predict_classes",
       per_row<std::int32_t>(&predict_classes, [](const Model& m) { return m.n_labels(); }));
  bind("apply",
       per_row<std::int64_t>(&stillwood::apply, [](const Model& m) { return m.n_trees(); }));
  model.def(
      "leaf_weights",
      [](const Model& m, py::object row) {
        const Table table = features_of(row);
        std::vector<std::int64_t> trees;
        std::vector<std::int64_t> nodes;
        std::vector<double> weights;
        for (const LeafShare& share : without_gil([&] { return leaf_weights(m, table); })) {
          trees.push_back(static_cast<std::int64_t>(share.tree));
          nodes.push_back(share.node);
          weights.push_back(share.weight);
        }
        return py::make_tuple(array_of(trees), array_of(nodes), array_of(weights));
      },
      "row"_a);
}

}  // namespace stillwood::python
