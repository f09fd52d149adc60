// How a pattern forest's trees and its ridge are joined, by their held-out predictions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/objective/losses.hpp"
#include "stillwood/series/training/training_series.hpp"
#include "stillwood/validation/blend.hpp"
#include "stillwood/validation/evident_range.hpp"

namespace stillwood::detail {

/// What the two members predict for the series of one set, by row index; NaN where they do not.
class MemberPredictions {
 public:
  MemberPredictions(std::size_t n_rows, std::size_t width)
      : width_(width), means_(n_rows * width, not_a_number), scores_(n_rows * width) {}

  /// Takes a row of each for each of `rows`. There may be no scores, or one for two classes.
  void set(Span<const Row> rows, const std::vector<double>& means,
           const std::vector<double>& scores) {
    const std::size_t n_scores = scores.size() / rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t end = (rows[i].index + std::size_t{1}) * width_;
      std::copy_n(&means[i * width_], width_, &means_[end - width_]);
      std::copy_n(scores.data() + i * n_scores, n_scores, scores_.data() + end - n_scores);
    }
  }

  std::size_t n_rows() const { return means_.size() / width_; }
  bool has(std::size_t row) const { return !std::isnan(means_[row * width_]); }
  Span<const double> means(std::size_t row) const { return {&means_[row * width_], width_}; }
  Span<const double> scores(std::size_t row) const { return {&scores_[row * width_], width_}; }

  /// Writes what a finished model makes of them.
  void finish(const Model& model, Span<double> out) const {
    std::vector<double> sums(width_);
    for (std::size_t row = 0; row < n_rows(); ++row) {
      const Span<double> own(&out[row * width_], width_);
      std::copy(means(row).begin(), means(row).end(), own.begin());
      if (!has(row)) continue;
      if (model.is_average()) {
        finish_average(model, own);
        continue;
      }
      const ReadyTrees& trees = *model.tree_members()[0];
      const ReadyMember& ridge = model.members()[1];
      for (std::size_t k = 0; k < width_; ++k)
        sums[k] = std::exchange(own[k], 0) * trees.total_tree_weight();
      blend(model.output(), trees, sums.data(), own);
      for (std::size_t s = 0; s < ridge.width(); ++s)
        sums[s] = scores(row)[width_ - ridge.width() + s] -
                  model.parts().members[1].as<LinearTerms>().base[s];
      blend(model.output(), ridge, sums.data(), own);
      calibrate_scores(model.output().calibration, own);
      undo_link(model, own);
    }
  }

 private:
  std::size_t width_;
  std::vector<double> means_;   // Of the trees.
  std::vector<double> scores_;  // Of the ridge.
};

/// Sets the members' weights and the calibration. With no `validation_rows`, the members count
/// equally.
inline void blend_members(const Sample& sample, Sample validation_rows,
                          const MemberPredictions& predictions, std::uint64_t key, Monitor& monitor,
                          ModelParts& model) {
  constexpr std::size_t most_validation_rows = 4000;
  const auto unseen = [&](const Row& row) { return !predictions.has(row.index); };
  validation_rows.rows.erase(
      std::remove_if(validation_rows.rows.begin(), validation_rows.rows.end(), unseen),
      validation_rows.rows.end());
  const bool classes = sample.shape.task == Task::classification;
  const bool has_ridge = model.members.size() == 2;
  if (!has_ridge && (!classes || validation_rows.rows.empty())) return;
  const ValidationPlan plan(sample, {}, validation_rows, most_validation_rows, key);
  Candidate trees{{}, true};
  Candidate ridge;
  for (const Row& row : plan.trials()[0].validation.rows) {
    for (const double mean : predictions.means(row.index)) trees.predictions.whole.push_back(mean);
    std::vector<double> own(predictions.scores(row.index).begin(),
                            predictions.scores(row.index).end());
    if (classes) softmax(own);
    ridge.predictions.whole.insert(ridge.predictions.whole.end(), own.begin(), own.end());
  }
  const auto objective =
      classes ? objective_of_classes(plan.shares()) : objective_of_targets(Loss::squared_error);
  // Both members are kept. The pull is that of two cases that they miss on either side.
  const Blender blender(plan, *objective, objective->scale(targets_of(plan)), {0, 4}, monitor);
  const Blend blend =
      blender.blend(has_ridge ? Blender::Candidates{&trees, &ridge} : Blender::Candidates{&trees});
  model.output.calibration = blend.calibration;
  if (!has_ridge) return;
  model.output.link = objective->link();
  const double share = blend.weights[1];
  model.members[0].weight = 1 - share;
  model.members[1].weight = share;
  model.provenance.tuned["ridge_weight"] = concat(share);
}

/// The ridge, unlike the trees, could pass an end that the targets plainly have. Several outputs
/// keep to the range that covers all of theirs.
inline void keep_to_evident_range(const SeriesFit& fit, ModelParts& model) {
  if (model.schema->task == Task::classification || model.members.size() == 1) return;
  OutputRule& rule = model.output;
  std::swap(rule.lowest, rule.highest);
  for (std::size_t s = 0; s < model.schema->n_outputs; ++s) {
    std::vector<double> targets;
    for (const TrainingSeries* series :
         {&fit.training, fit.validation ? &*fit.validation : nullptr}) {
      for (std::size_t i = 0; series != nullptr && i < series->sample().rows.size(); ++i)
        targets.push_back(series->sample().responses_of(series->sample().rows[i])[s]);
    }
    rule.lowest = std::min(rule.lowest, evident_end(targets, -1));
    rule.highest = std::max(rule.highest, evident_end(targets, 1));
  }
}

}  // namespace stillwood::detail
