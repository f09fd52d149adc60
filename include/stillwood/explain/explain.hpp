// Each prediction of a model of tables as a base value plus one SHAP value for each feature. See
// docs/explanations.md, and game.hpp for the method.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/explain/explained_scale.hpp"
#include "stillwood/predict/predict.hpp"

namespace stillwood {

namespace detail {
class Game;
}

/// These matter only where an explanation is not exact.
struct ExplainOptions {
  static constexpr std::size_t most_permutations = 1000000;

  std::size_t n_permutations = 32;  ///< Rounded up to an even number.
  std::uint64_t seed = 0;
};

/// Where an explanation is written.
struct ExplanationBuffers {
  Span<double> values;             ///< By row, feature and output.
  Span<double> output{};           ///< By row and output. May be left out.
  Span<double> standard_errors{};  ///< Of the values. May be left out.
};

/// A model made ready to be explained, in one pass over its nodes. It is immutable, cheap to copy,
/// and safe to share between threads. A row's values do not depend on the other rows.
class Explainer {
 public:
  /// `progress` counts trees.
  explicit Explainer(const Model& model, const ExplainOptions& options = {},
                     const Progress& progress = {});

  /// The model's columns. Each has the credit for what is extracted from it.
  std::size_t n_features() const { return model_->n_columns(); }
  /// The model's width, or 1 for log-odds.
  std::size_t n_outputs() const;
  ExplainedScale scale() const;
  /// If not, some of the values are estimates, with standard errors.
  bool is_exact() const;
  /// The outputs when no feature is known.
  const std::vector<double>& base_values() const;

  /// For each row and output, the base value and the features' values add up to `out.output`.
  void explain(const Table& x, const ExplanationBuffers& out,
               const Execution& execution = {}) const;

 private:
  static constexpr std::size_t block_rows = 32;
  static constexpr std::size_t few_rows = 2;

  struct Worker;

  static void check_room(Span<double> out, const char* name, std::size_t rows, std::size_t width) {
    detail::require(rows <= out.size() / width, name, " has room for ", out.size(), " values, but ",
                    rows, " rows of ", width, " are needed");
  }

  void explain_block(Worker& worker, std::size_t first, const ExplanationBuffers& out,
                     detail::Monitor& monitor) const;

  /// The prediction and the values are long sums in different orders. For targets in the millions,
  /// their rounding would show in the ninth decimal; the largest value takes it up.
  void absorb_rounding(double total, double* values) const;

  std::shared_ptr<const Model> model_;  // The game refers to it.
  ExplainOptions options_;
  std::shared_ptr<const detail::Game> game_;
  std::vector<double> base_values_;
};

/// The SHAP values of some rows.
struct Explanation {
  std::size_t n_outputs = 0;
  ExplainedScale scale = ExplainedScale::value;
  bool exact = true;
  std::vector<double> base_values;      ///< By output.
  std::vector<double> values;           ///< By row, feature and output.
  std::vector<double> output;           ///< By row and output: what those add up to.
  std::vector<double> standard_errors;  ///< Of the values; none if they are exact.
};

/// Explains the rows of `x`. For repeated calls, make an Explainer once instead.
Explanation explain(const Model& model, const Table& x, const ExplainOptions& options = {},
                    const Execution& execution = {});

}  // namespace stillwood

#if STILLWOOD_DEFINES(inspect)
#include "stillwood/core/parallel.hpp"
#include "stillwood/explain/game.hpp"
#include "stillwood/explain/paths.hpp"
#include "stillwood/explain/permutations.hpp"

namespace stillwood {

struct Explainer::Worker {
  Worker(const detail::Game& game, const ExplainOptions& options)
      : sampler(game, (options.n_permutations + 1) / 2, options.seed) {}

  detail::Predictor predictor;
  detail::PathIntegrator<few_rows> narrow;
  detail::PathIntegrator<block_rows> wide;
  detail::PermutationSampler sampler;
  std::vector<double> output;
  std::vector<double> values;  // By row of the block, feature and output.
  std::vector<double> errors;  // Of one row.
};

STILLWOOD_FUNC Explainer::Explainer(const Model& model, const ExplainOptions& options,
                                    const Progress& progress)
    : model_(std::make_shared<const Model>(model)), options_(options) {
  detail::require(model.series() == nullptr, "the model takes series, not a table");
  detail::require(
      options.n_permutations >= 4 && options.n_permutations <= ExplainOptions::most_permutations,
      "n_permutations must be from 4 to ", ExplainOptions::most_permutations, "; got ",
      options.n_permutations);
  detail::Monitor monitor(progress);
  monitor.expect(model.n_trees());
  game_ = std::make_shared<const detail::Game>(*model_, monitor);
  base_values_ = game_->base();
  for (double& base : base_values_) base = model.output().clip(base);
}

STILLWOOD_FUNC std::size_t Explainer::n_outputs() const { return game_->scale().n_outputs(); }

STILLWOOD_FUNC ExplainedScale Explainer::scale() const { return game_->scale().kind(); }

STILLWOOD_FUNC bool Explainer::is_exact() const { return game_->is_exact(); }

STILLWOOD_FUNC const std::vector<double>& Explainer::base_values() const { return base_values_; }

STILLWOOD_FUNC void Explainer::explain(const Table& x, const ExplanationBuffers& out,
                                       const Execution& execution) const {
  detail::check_table(*model_, x);
  detail::require(x.score_offsets().empty(),
                  "explain takes no offset; a row's offset adds to its base value");
  check_room(out.values, "values", x.rows(), n_features() * n_outputs());
  if (!out.output.empty()) check_room(out.output, "output", x.rows(), n_outputs());
  if (!out.standard_errors.empty())
    check_room(out.standard_errors, "standard_errors", x.rows(), n_features() * n_outputs());
  detail::Monitor monitor(execution.progress);
  monitor.expect(x.rows());
  const detail::Executor executor{detail::thread_count(execution.n_jobs), monitor};
  const std::size_t size =
      std::clamp<std::size_t>((x.rows() + executor.threads - 1) / executor.threads, 1, block_rows);
  // A bad value is refused before the rows above it have taken their time.
  detail::Block block;
  for (std::size_t first = size; first < x.rows(); first += size, monitor.poll())
    block.load(*model_, x, first, std::min(size, x.rows() - first));
  std::vector<std::unique_ptr<Worker>> workers(executor.threads);
  executor.for_each((x.rows() + size - 1) / size, [&](std::size_t b, std::size_t w) {
    if (!workers[w]) workers[w] = std::make_unique<Worker>(*game_, options_);
    workers[w]->predictor.block.load(*model_, x, b * size, std::min(size, x.rows() - b * size));
    explain_block(*workers[w], b * size, out, monitor);
  });
  monitor.finish();
}

STILLWOOD_FUNC void Explainer::explain_block(Worker& worker, std::size_t first,
                                             const ExplanationBuffers& out,
                                             detail::Monitor& monitor) const {
  const detail::Block& block = worker.predictor.block;
  const std::size_t width = n_outputs();
  const Schema& schema = model_->schema();
  const std::size_t size = schema.features.size() * width;
  const std::size_t out_size = n_features() * width;
  double* const all_values = schema.extracted.empty()
                                 ? &out.values[first * size]
                                 : detail::room(worker.values, block.size() * size);
  double* totals = detail::room(worker.output, block.size() * width);
  game_->scale().of_block(worker.predictor, totals, monitor);
  const OutputRule& rule = model_->output();
  for (std::size_t k = 0; !out.output.empty() && k < block.size() * width; ++k)
    out.output[first * width + k] = rule.clip(totals[k]);
  if (block.size() <= few_rows) {
    worker.narrow.explain(*game_, worker.predictor, all_values, monitor);
  } else {
    worker.wide.explain(*game_, worker.predictor, all_values, monitor);
  }
  for (std::size_t i = 0; i < block.size(); ++i, totals += width) {
    double* const values = all_values + i * size;
    double* const errors = detail::room(worker.errors, size);
    const double clipped = rule.clip(totals[0]) - base_values_[0];
    for (std::size_t k = 0; k < width; ++k) totals[k] -= game_->base()[k];
    game_->add_linear_terms(block.row(i), values);
    if (is_exact()) {
      std::fill_n(errors, size, 0.0);
    } else {
      worker.sampler.explain(block.row(i), totals, values, errors, monitor);
    }
    if (rule.clips() && clipped != totals[0]) {  // Each value loses the same share to the clipping.
      for (std::size_t f = 0; f < size; ++f) {
        values[f] *= clipped / totals[0];
        errors[f] *= clipped / totals[0];
      }
      totals[0] = clipped;
    }
    double* const by_column = &out.values[(first + i) * out_size];
    if (by_column != values) schema.credit_columns(values, width, by_column);
    // The error of a sum is at most the sum of the errors.
    if (!out.standard_errors.empty())
      schema.credit_columns(errors, width, &out.standard_errors[(first + i) * out_size]);
    for (std::size_t k = 0; k < width; ++k) absorb_rounding(totals[k], by_column + k);
    monitor.advance();
  }
}

STILLWOOD_FUNC void Explainer::absorb_rounding(double total, double* values) const {
  const std::size_t width = n_outputs();
  const ExtractedFeature* const extracted = model_->schema().extraction_of(game_->some_player());
  double* largest = values + (extracted ? extracted->column : game_->some_player()) * width;
  double sum = 0;
  for (std::size_t f = 0; f < n_features(); ++f) {
    sum += values[f * width];
    if (std::abs(values[f * width]) > std::abs(*largest)) largest = values + f * width;
  }
  if (*largest != 0 || !is_exact()) *largest += total - sum;
}

STILLWOOD_FUNC Explanation explain(const Model& model, const Table& x,
                                   const ExplainOptions& options, const Execution& execution) {
  const Explainer explainer(model, options);
  detail::check_table(model, x);
  Explanation made{explainer.n_outputs(),
                   explainer.scale(),
                   explainer.is_exact(),
                   explainer.base_values(),
                   {},
                   {},
                   {}};
  made.output.resize(x.rows() * made.n_outputs);
  made.values.resize(made.output.size() * model.n_columns());
  made.standard_errors.resize(made.exact ? 0 : made.values.size());
  explainer.explain(x, {made.values, made.output, made.standard_errors}, execution);
  return made;
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
