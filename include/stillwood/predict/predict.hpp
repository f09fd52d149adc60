// Prediction on tables. A program that only loads and runs models needs just this header.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/core/span.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/model/format/format.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/model/nodes.hpp"
#include "stillwood/predict/execution.hpp"

namespace stillwood {

/// Writes `model.width()` values per row: class probabilities, or a regression's outputs. A single
/// row starts no thread, and allocates only until the calling thread's scratch space has grown.
void predict(const Model& model, const Table& x, Span<double> out, const Execution& execution = {});

/// The same, into a new vector, on one thread.
std::vector<double> predict(const Model& model, const Table& x);

/// Writes `model.width()` scores per row, for boosted trees or an auto forest: the prediction
/// before its link is undone. Those of classes are log probabilities up to a common term.
void predict_scores(const Model& model, const Table& x, Span<double> out,
                    const Execution& execution = {});

/// Writes the index of each row's most probable class: `model.n_labels()` of them per row.
void predict_classes(const Model& model, const Table& x, Span<std::int32_t> out,
                     const Execution& execution = {});

/// The same, into a new vector, on one thread.
std::vector<std::int32_t> predict_classes(const Model& model, const Table& x);

/// Writes, for each row and tree, the number of the leaf that the row reaches without noise.
void apply(const Model& model, const Table& x, Span<std::int64_t> out,
           const Execution& execution = {});

/// A leaf that a row reaches, and its share of the prediction.
struct LeafShare {
  std::size_t tree;
  std::int64_t node;
  double weight;
};

/// The leaves behind the prediction for one row, heaviest first. Before calibration, the
/// prediction is the sum of their values (or votes) times these weights, which sum to 1.
std::vector<LeafShare> leaf_weights(const Model& model, const Table& row);

}  // namespace stillwood

#if STILLWOOD_DEFINES(predict)
#include "stillwood/predict/each_block.hpp"

namespace stillwood {

STILLWOOD_FUNC void predict(const Model& model, const Table& x, Span<double> out,
                            const Execution& execution) {
  detail::check_room(out.size(), x.rows(), model.width());
  detail::for_each_block(
      model, x, execution, [&](auto& predictor, std::size_t first, auto& monitor) {
        predictor.predict_block(model, out.data() + first * model.width(), monitor);
      });
}

STILLWOOD_FUNC std::vector<double> predict(const Model& model, const Table& x) {
  std::vector<double> out(x.rows() * model.width());
  predict(model, x, out);
  return out;
}

STILLWOOD_FUNC void predict_scores(const Model& model, const Table& x, Span<double> out,
                                   const Execution& execution) {
  detail::require(!model.is_average(), model.provenance().learner, " has no scores; use predict");
  detail::check_room(out.size(), x.rows(), model.width());
  detail::for_each_block(
      model, x, execution, [&](auto& predictor, std::size_t first, auto& monitor) {
        predictor.score_block(model, out.data() + first * model.width(), monitor);
      });
}

STILLWOOD_FUNC void predict_classes(const Model& model, const Table& x, Span<std::int32_t> out,
                                    const Execution& execution) {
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

STILLWOOD_FUNC std::vector<std::int32_t> predict_classes(const Model& model, const Table& x) {
  std::vector<std::int32_t> out(x.rows() * model.n_labels());
  predict_classes(model, x, out);
  return out;
}

STILLWOOD_FUNC void apply(const Model& model, const Table& x, Span<std::int64_t> out,
                          const Execution& execution) {
  const std::size_t n_trees = model.n_trees();
  detail::require(n_trees > 0, "the model has no trees, and so no leaves");
  detail::check_room(out.size(), x.rows(), n_trees);
  std::vector<std::vector<std::int64_t>> ids(n_trees);
  for (std::size_t t = 0; t < n_trees; ++t) ids[t] = leaf_ids(model.tree(t));
  detail::for_each_block(model, x, execution, [&](auto& predictor, std::size_t first, auto&) {
    std::size_t t = 0;
    for (const detail::ReadyTrees* const member : model.tree_members()) {
      const detail::Block& block = predictor.block_for(*member);
      for (const std::size_t end = t + member->n_trees(); t < end; ++t) {
        const NodeRef* const leaves = predictor.crisp.leaves(model.tree(t), block);
        for (std::size_t i = 0; i < block.size(); ++i)
          out[(first + i) * n_trees + t] = ids[t][leaf_index(leaves[i])];
      }
    }
  });
}

STILLWOOD_FUNC std::vector<LeafShare> leaf_weights(const Model& model, const Table& row) {
  detail::require(row.rows() == 1, "leaf_weights explains one row; got ", row.rows());
  detail::require(model.is_average(), "leaf_weights applies to trees and forests, not to ",
                  model.provenance().learner);
  std::vector<LeafShare> shares;
  detail::for_each_block(model, row, {}, [&](detail::Predictor& predictor, std::size_t, auto&) {
    for (std::size_t t = 0; t < model.n_trees(); ++t) {
      const std::vector<std::int64_t> ids = leaf_ids(model.tree(t));
      const double weight = model.tree_share(t);
      if (!model.is_soft()) {
        const std::size_t leaf =
            detail::route(model.tree(t), model.schema().features,
                          [&](std::size_t f) { return predictor.block.row(0)[f]; });
        shares.push_back({t, ids[leaf], weight});
        continue;
      }
      for (const auto& share : predictor.soft.leaves(model.forest(), t, predictor.block, 0, 1)) {
        shares.push_back({t, ids[leaf_index(share.node)], weight * share.mass});
      }
    }
  });
  std::stable_sort(shares.begin(), shares.end(),
                   [](const LeafShare& a, const LeafShare& b) { return a.weight > b.weight; });
  return shares;
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
