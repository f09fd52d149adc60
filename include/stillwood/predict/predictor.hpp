// Prediction on one thread, with scratch space that is kept from call to call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/linkage.hpp"
#include "stillwood/core/monitor.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/predict/block.hpp"
#include "stillwood/predict/crisp.hpp"
#include "stillwood/predict/output.hpp"
#include "stillwood/predict/small_trees.hpp"
#include "stillwood/predict/soft.hpp"

namespace stillwood::detail {

/// Rows per block: enough to pay for fetching each tree, in a few megabytes at most.
inline std::size_t block_rows(const Model& model) {
  // Small trees are fetched once for so many rows, however large the block. Fewer wide rows stay
  // in the cache.
  const std::size_t n_trees = std::max<std::size_t>(model.n_trees(), 1);
  const std::size_t n_features = model.schema().features.size();
  if (model.n_trees() > 0 && model.tree_members()[0]->small_trees() && n_features <= 4096)
    return model.is_soft() ? 4 * byte_rows : n_features > 256 ? byte_step : byte_rows;
  const std::size_t row_size = n_features * (model.is_oblique() ? 2 : 1) + model.width();
  // Large trees are worth more rows than the cache holds, unless the rows are the larger part.
  const std::size_t nodes = model.is_soft() ? 0 : model.n_nodes() / n_trees;
  const std::size_t worth = nodes > row_size ? std::min((1 << 20) / row_size, nodes) : 0;
  const std::size_t least = std::clamp<std::size_t>((1 << 21) / row_size, 1, 32);
  const std::size_t cached = std::max(
      std::clamp<std::size_t>((model.is_soft() ? 1 << 18 : 1 << 17) / row_size, least, 8192),
      worth);
  // A block's walks down all trees are one step between looks at the monitor.
  return std::clamp<std::size_t>((std::size_t{1} << 21) / n_trees, 1, cached);
}

class Predictor {
 public:
  Block block;
  CrispWalker crisp;
  SoftWalker soft;
  std::vector<double> values;  ///< For callers whose output is not the values themselves.

  /// Adds one tree's weighted prediction for each row of the loaded block.
  void add_tree(const ReadyTrees& member, std::size_t t, double* sums, Monitor& monitor);

  /// The loaded block as a member's trees read it. Valid until the next call.
  const Block& block_for(const ReadyTrees& member) {
    if (member.derived().empty()) return block;
    extended_.extend(block, member.derived());
    return extended_;
  }

  /// Writes the model's width() values for each row of the loaded block.
  void predict_block(const Model& model, double* out, Monitor& monitor);

  /// The same for a model that is not an average, before its link is undone.
  void score_block(const Model& model, double* out, Monitor& monitor);

 private:
  void write_sums(const ReadyLinear& member, double* sums, Monitor&) {
    for (std::size_t i = 0; i < block.size(); ++i)
      member.evaluate(block.row(i), sums + i * member.width());
  }

  void write_sums(const ReadyTrees& member, double* sums, Monitor& monitor) {
    if (SmallTreeWalker::suits(member, block.size())) return small_.sum_trees(member, block, sums);
    std::fill_n(sums, block.size() * member.width(), 0.0);
    if (!member.is_soft()) return crisp.add_trees(member, block_for(member), sums);
    soft.add_trees(member, block, sums, monitor);
  }

  SmallTreeWalker small_;
  Block extended_;
  std::vector<double> sums_;
};

}  // namespace stillwood::detail

#if STILLWOOD_DEFINES(predict)

namespace stillwood::detail {

STILLWOOD_FUNC void Predictor::add_tree(const ReadyTrees& member, std::size_t t, double* sums,
                                        Monitor& monitor) {
  if (!member.is_soft()) return crisp.add_tree(member, t, block, sums);
  soft.add_tree(member, t, block, sums, monitor);
}

STILLWOOD_FUNC void Predictor::predict_block(const Model& model, double* out, Monitor& monitor) {
  const std::size_t width = model.width();
  if (!model.is_average()) {
    score_block(model, out, monitor);
    for (std::size_t i = 0; i < block.size(); ++i) undo_link(model, {out + i * width, width});
    return;
  }
  const ReadyTrees& member = model.forest();
  write_sums(member, out, monitor);
  for (std::size_t k = 0; k < block.size() * width; ++k) out[k] /= member.total_tree_weight();
  for (std::size_t i = 0; i < block.size(); ++i) finish_average(model, {out + i * width, width});
}

STILLWOOD_FUNC void Predictor::score_block(const Model& model, double* out, Monitor& monitor) {
  const std::size_t width = model.width();
  std::fill_n(out, block.size() * width, 0.0);
  const auto add = [&](const auto& member) {
    double* const sums = room(sums_, block.size() * member.width());
    write_sums(member, sums, monitor);
    for (std::size_t i = 0; i < block.size(); ++i)
      blend(model.output(), member, sums + i * member.width(), {out + i * width, width});
  };
  for (const ReadyMember& member : model.members()) member.visit(add);
  for (std::size_t i = 0; i < block.size(); ++i) {
    calibrate_scores(model.output().calibration, {out + i * width, width});
    add_offsets(block.offsets(i), {out + i * width, width});
  }
}

}  // namespace stillwood::detail
#endif
