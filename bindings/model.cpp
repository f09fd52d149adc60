#include <string>
#include <string_view>

#include "convert.hpp"
#include "stillwood/model/format/format.hpp"

namespace stillwood::python {
namespace {

py::bytes bytes_of(const Model& model) {
  return without_gil([&] { return to_bytes(model); });
}

Model model_of(const py::bytes& bytes) {
  const auto view = static_cast<std::string_view>(bytes);
  return without_gil([&] { return from_bytes(view); });
}

template <class Field>
auto per_feature(Field field) {
  return [field](const Model& model) {
    std::vector<double> values;
    for (const Feature& feature : model.schema().features) values.push_back(feature.*field);
    return array_of(values);
  };
}

template <class Features>
auto category_names(Features features) {
  return [features](const Model& model) {
    std::map<std::size_t, std::vector<std::string>> names;
    for (const std::size_t f : (model.*features)())
      names[f] = model.schema().features[f].categories;
    return names;
  };
}

template <class Field>
auto from_provenance(Field field) {
  return [field](const Model& model) { return model.provenance().*field; };
}

template <class Field>
std::vector<std::size_t> columns_where(const Model& model, Field field) {
  std::vector<std::size_t> columns;
  for (std::size_t f = 0; f < model.n_columns(); ++f) {
    if (model.schema().features[f].*field) columns.push_back(f);
  }
  return columns;
}

/// The name, kind, column and other number of each extracted feature.
py::list extracted_of(const Model& model) {
  const Schema& schema = model.schema();
  py::list all;
  for (std::size_t f = schema.n_columns(); f < schema.features.size(); ++f) {
    const ExtractedFeature& one = *schema.extraction_of(f);
    all.append(
        py::make_tuple(schema.name_of(f), static_cast<int>(one.kind), one.column, one.other));
  }
  return all;
}

py::tuple clock_of(const Model& model, std::size_t column) {
  const auto& kept = model.schema().features.at(column).clock;
  const ZoneOffsets clock = kept ? *kept : ZoneOffsets();
  return py::make_tuple(array_of(clock.changes), array_of(clock.offsets));
}

/// An encoded table, with the features of its dates after it.
py::array_t<double> with_extracted(const Model& model, py::object x) {
  const Table table = features_of(x);
  detail::check_table(model, table);
  const std::size_t width = model.schema().features.size();
  py::array_t<double> wide = matrix<double>(table.rows(), width);
  double* row = wide.mutable_data();
  for (std::size_t i = 0; i < table.rows(); ++i, row += width) {
    for (std::size_t f = 0; f < table.columns(); ++f) row[f] = table(i, f);
    model.schema().extract_dates(row);
  }
  return wide;
}

}  // namespace

py::class_<Model> bind_model(py::module_& module) {
  const auto unlocked = py::call_guard<WithoutGil>();
  py::class_<Model> model(module, "Model");
  // Pickles that are written call the class; __setstate__ opens those of earlier releases.
  model.def(py::init(&model_of), "data"_a)
      .def(py::pickle(&bytes_of, &model_of))
      .def("__reduce__",
           [](const Model& m) {
             return py::make_tuple(py::type::of<Model>(), py::make_tuple(bytes_of(m)));
           })
      .def(
          "__deepcopy__", [](const py::object& self, const py::object&) { return self; }, "memo"_a)
      .def("to_bytes", &bytes_of)
      .def_static("from_bytes", &model_of, "data"_a)
      .def("save", &save, "path"_a, unlocked)
      .def_static("load", &load, "path"_a, unlocked)
      .def("tree_model", &Model::tree_model, "tree"_a)
      .def("with_noise_level", &Model::with_noise_level, "levels"_a, unlocked)
      .def(
          "with_notes",
          [](const Model& m, const TextMap& notes) {
            ModelParts parts = m.parts();
            for (const auto& [key, value] : notes) parts.provenance.notes[key] = value;
            return Model(std::move(parts));
          },
          "notes"_a)
      .def_property_readonly("learner", from_provenance(&Provenance::learner))
      .def_property_readonly("options", from_provenance(&Provenance::options))
      .def_property_readonly("tuned", from_provenance(&Provenance::tuned))
      .def_property_readonly("notes", from_provenance(&Provenance::notes))
      .def_property_readonly("fingerprint", from_provenance(&Provenance::fingerprint))
      .def_property_readonly("seed", from_provenance(&Provenance::seed))
      .def_property_readonly("task",
                             [](const Model& m) {
                               return m.task() == Task::regression ? "regression"
                                                                   : "classification";
                             })
      .def_property_readonly("n_columns", on_self(&Model::n_columns))
      .def_property_readonly("n_inputs", on_self(&Model::n_features))
      .def_property_readonly("n_features",
                             [](const Model& m) { return m.schema().features.size(); })
      .def_property_readonly("extracted", &extracted_of)
      .def_property_readonly("text_columns",
                             [](const Model& m) { return columns_where(m, &Feature::text); })
      .def_property_readonly("unused_columns",
                             [](const Model& m) { return columns_where(m, &Feature::unused); })
      .def("clock", &clock_of, "column"_a)
      .def("with_extracted", &with_extracted, "x"_a)
      .def_property_readonly("width", on_self(&Model::width))
      .def_property_readonly("n_trees", on_self(&Model::n_trees))
      .def_property_readonly("n_nodes", on_self(&Model::n_nodes))
      .def_property_readonly("is_soft", on_self(&Model::is_soft))
      .def_property_readonly("is_oblique", on_self(&Model::is_oblique))
      .def_property_readonly("hard_voting",
                             [](const Model& m) { return m.is_average() && m.forest().votes(); })
      .def_property_readonly("tree_weights",
                             [](const Model& m) {
                               return m.is_average()
                                          ? m.parts().members[0].as<AveragedTrees>().tree_weights
                                          : std::vector<double>();
                             })
      .def_property_readonly("noise_levels", [](const Model& m) { return m.softness().levels; })
      .def_property_readonly("class_factors",
                             [](const Model& m) { return m.output().class_factors; })
      .def_property_readonly("exponent",
                             [](const Model& m) { return m.output().calibration.slope; })
      .def_property_readonly("is_calibrated",
                             [](const Model& m) { return !m.output().calibration.is_neutral(); })
      .def_property_readonly("is_average", [](const Model& m) { return m.is_average(); })
      .def_property_readonly("classes", [](const Model& m) { return m.schema().classes; })
      .def_property_readonly("output_classes",
                             [](const Model& m) { return m.schema().output_classes; })
      .def_property_readonly("feature_names",
                             [](const Model& m) { return m.schema().feature_names; })
      .def_property_readonly("centres", per_feature(&Feature::centre))
      .def_property_readonly("scales", per_feature(&Feature::scale))
      .def_property_readonly("column_labels",
                             [](const Model& m) { return m.schema().column_labels; })
      .def_property_readonly("categorical", category_names(&Model::categorical_features))
      .def_property_readonly("ordered", category_names(&Model::ordered_features))
      .def_property_readonly("zones",
                             [](const Model& m) { return description_of(m.schema()).zones; })
      .def_property_readonly("times",
                             [](const Model& m) { return description_of(m.schema()).times; });
  return model;
}

}  // namespace stillwood::python
