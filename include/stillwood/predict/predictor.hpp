// Prediction on one thread, with scratch space that is kept from call to call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/model/model.hpp"
#include "stillwood/predict/block.hpp"
#include "stillwood/predict/crisp.hpp"
#include "stillwood/predict/soft.hpp"

namespace stillwood::detail {

/// Raises probabilities to a power and rescales them. Their order does not change.
inline void calibrate(Span<double> probabilities, double exponent) {
  const double top = *std::max_element(probabilities.begin(), probabilities.end());
  double sum = 0;
  for (double& p : probabilities) sum += p = pow(p / top, exponent);
  for (double& p : probabilities) p /= sum;
}

inline std::size_t argmax(Span<const double> values) {
  return static_cast<std::size_t>(std::max_element(values.begin(), values.end()) - values.begin());
}

/// Rows per block: enough to pay for fetching each tree, in a few megabytes at most.
inline std::size_t block_rows(const Model& model) {
  const std::size_t row_size = model.n_features() * (model.is_oblique() ? 2 : 1) + model.width();
  const std::size_t cached = std::clamp<std::size_t>((1 << 18) / row_size, 32, 8192);
  // A block's walks down all trees are one step between looks at the monitor.
  return std::clamp<std::size_t>((std::size_t{1} << 21) / model.n_trees(), 1, cached);
}

/// Turns one row's sums over trees of this total weight into its prediction.
inline void finish_prediction(const Model& model, double total_weight, Span<double> sums) {
  for (double& sum : sums) sum /= total_weight;
  if (model.softness().exponent != 1) {
    calibrate(sums, model.softness().exponent);
  } else if (model.is_soft() && model.task() == Task::classification) {
    for (double& p : sums) p = std::min(p, 1.0);
  }
  const std::vector<double>& factors = model.softness().class_factors;
  if (factors.empty()) return;
  double total = 0;
  for (std::size_t k = 0; k < sums.size(); ++k) total += sums[k] *= factors[k];
  for (double& p : sums) p /= total;
}

struct Predictor {
  Block block;
  CrispWalker crisp;
  SoftWalker soft;
  std::vector<double> values;  ///< For callers whose output is not the values themselves.

  /// Adds one tree's weighted prediction for each row of the loaded block.
  void add_tree(const Model& model, std::size_t t, double* sums, Monitor& monitor) {
    if (!model.is_soft()) return crisp.add_tree(model, t, block, sums);
    soft.add_tree(model, t, block, sums, monitor);
  }

  /// Writes width() values for each row of the loaded block.
  void predict_block(const Model& model, double* out, Monitor& monitor) {
    const std::size_t width = model.width();
    std::fill_n(out, block.size() * width, 0.0);
    if (model.is_soft()) {
      for (std::size_t t = 0; t < model.n_trees(); ++t)
        soft.add_tree(model, t, block, out, monitor);
    } else {
      crisp.add_trees(model, block, out);
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      finish_prediction(model, model.total_tree_weight(), {out + i * width, width});
    }
  }
};

}  // namespace stillwood::detail
