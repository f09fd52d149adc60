// Everything that a program might do with a model file that it has been handed.
#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "stillwood/explain/explain.hpp"
#include "stillwood/inspect/export_rules.hpp"
#include "stillwood/inspect/export_text.hpp"
#include "stillwood/inspect/importances.hpp"
#include "stillwood/model/format/format.hpp"
#include "stillwood/predict/uncertainty.hpp"
#include "stillwood/series/explain/importances.hpp"
#include "stillwood/series/predict/novelty.hpp"
#include "stillwood/tree/pruning.hpp"

namespace fuzz {

/// A file with a right checksum, given all that comes before it.
inline std::string sealed(std::string_view body) {
  stillwood::detail::ByteWriter out;
  out.raw(body);
  out.fixed(stillwood::detail::crc32(body), 4);
  return out.take();
}

inline void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

inline std::vector<double> predictions(const stillwood::Model& model) {
  using namespace stillwood;
  const std::size_t rows = model.series() == nullptr ? 30 : model.series()->n_channels;
  const std::size_t columns = model.series() == nullptr ? model.n_features() : 40;
  std::vector<double> x(rows * columns);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = i % 13 == 5 ? detail::not_a_number : static_cast<double>(i * 7 % 5) - 1;
  }
  const Table table[] = {Table(x.data(), rows, columns)};
  if (model.series() == nullptr) return predict(model, table[0]);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  const Progress in_time = [=](std::size_t, std::size_t) {
    return std::chrono::steady_clock::now() < deadline;
  };
  std::vector<double> out(model.width());
  try {
    predict_series(model, table, out, {1, in_time});
    if (model.series()->novelty)
      series_novelty(model, table, {}, {&out.emplace_back(), 1}, {1, in_time});
  } catch (const Error&) {
    out.clear();  // The series may be too short for the model, and a model may be slow.
  }
  return out;
}

inline void use_uncertainty(const stillwood::Model& model) {
  using namespace stillwood;
  if (!has_uncertainty(model) || model.series() != nullptr) return;
  const std::vector<double> zeros(model.n_features());
  const Table row(zeros.data(), 1, zeros.size());
  std::vector<std::uint8_t> set(model.width());
  if (model.task() == Task::classification) return predict_set(model, row, 0.8, set);
  const double levels[] = {0.1, 0.9};
  double ends[2];
  predict_quantiles(model, row, levels, ends);
  expect(std::isfinite(ends[0]) && std::isfinite(ends[1]) && ends[0] <= ends[1], "quantiles cross");
  predict_interval(model, row, 0.8, ends);
  expect(ends[0] <= ends[1], "an interval is empty");
}

/// On a row of zeros, as a sparse matrix.
inline void use_table_calls(const stillwood::Model& model) {
  using namespace stillwood;
  if (model.series() != nullptr) return;
  const int starts[] = {0, 0};
  const SparseMatrix row = SparseMatrix::from_csr(1, model.n_features(), starts, starts, starts, 0);
  const std::vector<double> zeros(model.n_features());
  expect(predict(model, row) == predict(model, Table(zeros.data(), 1, zeros.size())),
         "a sparse row has another prediction");
  if (model.n_labels() > 0)
    expect(predict_classes(model, row).size() == model.n_labels(), "a label has no class");
  try {
    const Explanation made = explain(model, row, {4, 0});
    expect(made.values.size() == made.n_outputs * zeros.size(), "a feature has no SHAP value");
  } catch (const Error& error) {
    expect(error.kind() == ErrorKind::invalid_argument, "a model was refused after it had loaded");
  }
}

/// Returns false if the file is refused. Throws std::logic_error if it is taken and then
/// misbehaves.
inline bool use_model(std::string_view bytes) {
  using namespace stillwood;
  std::optional<Model> loaded;
  try {
    loaded = from_bytes(bytes);
  } catch (const Error&) {
    return false;
  }
  const Model& model = *loaded;
  for (const double value : predictions(model))
    expect(std::isfinite(value), "a prediction is not finite");
  for (const double share : feature_importances(model))
    expect(std::isfinite(share), "an importance is not finite");
  use_uncertainty(model);
  use_table_calls(model);
  expect(!export_text(model).empty(), "the text is empty");
  if (model.n_trees() > 0) {
    expect(export_rules(model.tree_model(0)).size() == model.tree(0).leaves().size(),
           "a leaf has no rule");
    expect(prune(model.tree_model(0), 1).n_nodes() <= model.tree(0).n_nodes(),
           "pruning grew the tree");
  }
  const std::string again = to_bytes(model);
  expect(to_bytes(from_bytes(again)) == again, "saving changed the model");
  return true;
}

}  // namespace fuzz
