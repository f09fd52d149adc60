// Prediction on tables. A program that only loads and runs models needs just this header.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/parallel.hpp"
#include "stillwood/core/span.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/model/format.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/model/nodes.hpp"
#include "stillwood/predict/predictor.hpp"

namespace stillwood {

/// How to run a long call.
struct Execution {
  int n_jobs = 1;  ///< Threads; -1 for one per core.
  Progress progress;
};

namespace detail {

inline void check_table(const Model& model, const Table& x) {
  require(model.series() == nullptr, "the model takes series, not a table: use predict_series");
  require(x.columns() == model.n_features(), "X has ", x.columns(),
          " features, but the model takes ", model.n_features());
  require(x.data() != nullptr || x.rows() == 0, "X is a null pointer");
}

inline void check_room(std::size_t room, std::size_t rows, std::size_t width) {
  require(rows <= room / width, "out has room for ", room, " values, but ", rows, " rows of ",
          width, " are needed");
}

/// Loads each block of the table and calls `task(predictor, first_row, monitor)` on it.
template <class Task>
void for_each_block(const Model& model, const Table& x, const Execution& execution, Task task) {
  check_table(model, x);
  Monitor monitor(execution.progress);
  monitor.expect(x.rows());
  if (x.rows() == 1) {
    // No thread is started, and nothing is allocated once the scratch space has grown.
    auto& kept = of_this_thread<Predictor>();
    Monitor quiet;  // A callback could come back here while `kept` is in use.
    kept.block.load(model, x, 0, 1);
    task(kept, 0, quiet);
    return monitor.finish();
  }
  const Crew crew{thread_count(execution.n_jobs), monitor};
  const std::size_t shared =
      std::max<std::size_t>(64, (x.rows() + crew.threads - 1) / crew.threads);
  const std::size_t size = std::min(block_rows(model), shared);
  std::vector<Predictor> predictors(crew.threads);
  crew.for_each((x.rows() + size - 1) / size, [&](std::size_t b, std::size_t worker) {
    Predictor& predictor = predictors[worker];
    predictor.block.load(model, x, b * size, std::min(size, x.rows() - b * size));
    task(predictor, b * size, monitor);
    monitor.advance(predictor.block.size());
  });
  monitor.finish();
}

}  // namespace detail

/// Writes `model.width()` values per row: class probabilities, or a regression's outputs. A single
/// row starts no thread, and allocates only until the calling thread's scratch space has grown.
inline void predict(const Model& model, const Table& x, Span<double> out,
                    const Execution& execution = {}) {
  detail::check_room(out.size(), x.rows(), model.width());
  detail::for_each_block(
      model, x, execution, [&](auto& predictor, std::size_t first, auto& monitor) {
        predictor.predict_block(model, out.data() + first * model.width(), monitor);
      });
}

inline std::vector<double> predict(const Model& model, const Table& x) {
  std::vector<double> out(x.rows() * model.width());
  predict(model, x, out);
  return out;
}

/// Writes `model.width()` scores per row, for boosted trees or an auto forest: the prediction
/// before its link is undone. Those of classes are log probabilities up to a common term.
inline void predict_scores(const Model& model, const Table& x, Span<double> out,
                           const Execution& execution = {}) {
  detail::require(!model.is_average(), model.provenance().learner, " has no scores; use predict");
  detail::check_room(out.size(), x.rows(), model.width());
  detail::for_each_block(
      model, x, execution, [&](auto& predictor, std::size_t first, auto& monitor) {
        predictor.score_block(model, out.data() + first * model.width(), monitor);
      });
}

/// Writes the index of each row's most probable class: `model.n_labels()` of them per row.
inline void predict_classes(const Model& model, const Table& x, Span<std::int32_t> out,
                            const Execution& execution = {}) {
  detail::require(model.n_labels() > 0, "a regression model has no classes");
  detail::check_room(out.size(), x.rows(), model.n_labels());
  const auto& several = model.schema().output_classes;
  const std::size_t width = model.width();
  detail::for_each_block(
      model, x, execution, [&](auto& predictor, std::size_t first, auto& monitor) {
        double* const probabilities =
            detail::room(predictor.values, predictor.block.size() * width);
        predictor.predict_block(model, probabilities, monitor);
        const double* next = probabilities;
        for (std::size_t i = 0; i < predictor.block.size() * model.n_labels(); ++i) {
          const std::size_t size = several.empty() ? width : several[i % several.size()].size();
          out[first * model.n_labels() + i] =
              static_cast<std::int32_t>(detail::argmax({next, size}));
          next += size;
        }
      });
}

inline std::vector<std::int32_t> predict_classes(const Model& model, const Table& x) {
  std::vector<std::int32_t> out(x.rows() * model.n_labels());
  predict_classes(model, x, out);
  return out;
}

/// Writes, for each row and tree, the number of the leaf that the row reaches without noise.
inline void apply(const Model& model, const Table& x, Span<std::int64_t> out,
                  const Execution& execution = {}) {
  const std::size_t n_trees = model.n_trees();
  detail::check_room(out.size(), x.rows(), n_trees);
  std::vector<std::vector<std::int64_t>> ids(n_trees);
  for (std::size_t t = 0; t < n_trees; ++t) ids[t] = leaf_ids(model.tree(t));
  detail::for_each_block(model, x, execution, [&](auto& predictor, std::size_t first, auto&) {
    std::size_t t = 0;
    for (const detail::ReadyMember& member : model.members()) {
      const detail::Block& block = predictor.block_for(member);
      for (const std::size_t end = t + member.n_trees(); t < end; ++t) {
        const NodeRef* const leaves = predictor.crisp.leaves(model.tree(t), block);
        for (std::size_t i = 0; i < block.size(); ++i)
          out[(first + i) * n_trees + t] = ids[t][leaf_index(leaves[i])];
      }
    }
  });
}

/// A leaf that a row reaches, and its share of the prediction.
struct LeafShare {
  std::size_t tree;
  std::int64_t node;
  double weight;
};

/// The leaves behind the prediction for one row, heaviest first. Before calibration, the
/// prediction is the sum of their values (or votes) times these weights, which sum to 1.
inline std::vector<LeafShare> leaf_weights(const Model& model, const Table& row) {
  detail::require(row.rows() == 1, "leaf_weights explains one row; got ", row.rows());
  detail::require(model.is_average(), "leaf_weights applies to trees and forests, not to ",
                  model.provenance().learner);
  std::vector<LeafShare> shares;
  detail::for_each_block(model, row, {}, [&](detail::Predictor& predictor, std::size_t, auto&) {
    for (std::size_t t = 0; t < model.n_trees(); ++t) {
      const std::vector<std::int64_t> ids = leaf_ids(model.tree(t));
      const double weight = model.tree_share(t);
      if (!model.is_soft()) {
        const std::size_t leaf = detail::route(model.tree(t), model.schema().features,
                                               [&](std::size_t f) { return row(0, f); });
        shares.push_back({t, ids[leaf], weight});
        continue;
      }
      for (const auto& share :
           predictor.soft.leaves(model.members()[0], t, predictor.block, 0, 1)) {
        shares.push_back({t, ids[leaf_index(share.node)], weight * share.mass});
      }
    }
  });
  std::stable_sort(shares.begin(), shares.end(),
                   [](const LeafShare& a, const LeafShare& b) { return a.weight > b.weight; });
  return shares;
}

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
