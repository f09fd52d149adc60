// Fitting a model to a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/grow/ensemble.hpp"
#include "stillwood/learn/dataset.hpp"
#include "stillwood/learn/merge.hpp"
#include "stillwood/learn/table/robust_scales.hpp"
#include "stillwood/learn/table/training_table.hpp"
#include "stillwood/learn/training_targets.hpp"
#include "stillwood/options/option_table.hpp"
#include "stillwood/tune/pruning_choice.hpp"
#include "stillwood/tune/softness_choice.hpp"

namespace stillwood {

/// What a fit can use besides its options and data. All of it is optional.
struct FitExtras {
  /// Judges each "auto" option in place of internal folds. No tree learns from it.
  const Dataset* validation = nullptr;
  /// A single tree whose features, or whole tests (see Options::guide_mode), a tree follows.
  const Model* guide = nullptr;
  /// A forest whose trees and seed are kept. With the same data and options, the result is the
  /// forest that one fit gives.
  const Model* warm_start = nullptr;
  /// Grows the trees from this index on, to share one forest out among machines. See `merge`.
  std::size_t first_tree = 0;
  Progress progress;
};

namespace detail {

/// A model with everything but its trees.
inline ModelParts begin_model(const Options& options, Schema schema, std::uint64_t seed,
                              std::uint64_t fingerprint) {
  ModelParts parts;
  Member& member = parts.members.emplace_back();
  member.aggregation = options.voting == Voting::hard ? Aggregation::vote : Aggregation::mean;
  member.softness = {options.noise_level.value.value_or(0.0).values, options.soft_cutoff};
  const std::size_t n_levels = member.softness.levels.size();
  require(n_levels == 1 || n_levels == schema.features.size(), "noise_level has ", n_levels,
          " values; give one, or one for each of ", schema.features.size(), " features");
  parts.schema = std::make_shared<const Schema>(std::move(schema));
  parts.provenance = {
      option_text(options.learner),  option_texts(options), {}, {}, seed, fingerprint,
      impurity_of(options.criterion)};
  parts.provenance.options.erase("n_jobs");  // The model does not depend on it.
  return parts;
}

/// The class weights that act on the rows. A leaf of one class is the same whatever it weighs, and
/// a soft forest has hardly any other, so there the weights act on the probabilities instead.
inline ClassWeight weights_of_rows(const Options& options) {
  if (options.learner != Learner::soft_forest) return options.class_weight;
  std::vector<double> kept = options.class_weight.weights;
  for (double& weight : kept) weight = weight > 0 ? 1 : 0;
  return kept.empty() ? ClassWeight() : ClassWeight(kept);
}

inline std::vector<double> class_factors(const ClassWeight& rule, const Sample& sample) {
  if (rule.rule == ClassWeight::none) return {};
  std::vector<double> factors =
      rule.rule == ClassWeight::given ? rule.weights : balancing_weights(sample);
  const double most = *std::max_element(factors.begin(), factors.end());
  for (double& factor : factors) factor = std::max(factor / most, 1e-100);
  return factors;
}

class TableFit {
 public:
  TableFit(const Options& options, const Dataset& data, const FitExtras& extras)
      : options_(options),
        data_(data),
        extras_(extras),
        monitor_(extras.progress),
        crew_{thread_count(options.n_jobs), monitor_},
        targets_(data, data.x.rows(), data.x.columns(), options.task, weights_of_rows(options)),
        schema_(targets_.schema()),
        table_(data, targets_.sample(), schema_, monitor_) {}

  Model run() {
    const Model* const warm = extras_.warm_start;
    const std::uint64_t seed = warm != nullptr ? warm->provenance().seed : resolve_seed(options_);
    const bool soft_forest = options_.learner == Learner::soft_forest;
    if (soft_forest) make_scales_robust(data_.x, targets_.sample(), schema_, monitor_);
    model_ =
        begin_model(options_, schema_, seed, targets_.fingerprint(data_.x) + extras_.first_tree);
    if (extras_.validation != nullptr) read_validation(*extras_.validation);
    if (extras_.guide != nullptr) read_guide(*extras_.guide);
    if (warm != nullptr) keep_trees(*warm);
    const std::size_t n_kept = model_.members[0].trees.size();
    const std::size_t n_new = options_.n_estimators - n_kept;
    monitor_.expect(n_new);

    const SplitOptions split = split_options(options_, data_.x.columns());
    Recipe recipe{options_, table_.splitters(options_.splitter, split, crew_),
                  guide_ ? &*guide_ : nullptr, seed};
    if (soft_forest) choose_tests(recipe, split);
    const Ensemble grown =
        grow_ensemble(recipe, targets_.sample(), extras_.first_tree + n_kept, n_new, crew_);
    model_.members[0].trees.insert(model_.members[0].trees.end(), grown.trees.begin(),
                                   grown.trees.end());
    model_.members[0].tree_weights = grown.weights;
    if (options_.pruning && options_.pruning->is_auto()) tune_pruning(recipe);
    if (options_.noise_level.is_auto() || wants_calibration(options_)) tune_softness(recipe);
    if (soft_forest)
      model_.output.class_factors = class_factors(options_.class_weight, targets_.sample());
    monitor_.finish();
    return Model(std::move(model_));
  }

 private:
  static constexpr std::size_t n_folds = 5;
  static constexpr std::size_t pruning_folds = 10;
  static constexpr std::size_t pilot_trees = 20;
  static constexpr std::size_t judging_rows = 2000;

  void read_validation(const Dataset& validation) {
    const Table& x = validation.x;
    require(x.columns() == data_.x.columns(), "X_val has ", x.columns(), " features, but X has ",
            data_.x.columns());
    require(x.rows() >= 1 && x.data() != nullptr, "X_val has no rows");
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (std::size_t f = 0; f < x.columns(); ++f) check_value(schema_, i, f, x(i, f), "X_val");
    }
    Outcomes outcomes = validation;
    outcomes.classes = schema_.classes;
    validation_.emplace(outcomes, x.rows(), x.columns(), options_.task, weights_of_rows(options_),
                        "y_val");
    require(validation_->sample().shape == schema_.shape(), "y_val and y differ in their outputs");
  }

  void read_guide(const Model& guide) {
    require(options_.learner == Learner::decision_tree, "only a decision tree can have a guide");
    require(options_.feature_choice == FeatureChoice::best,
            "feature_choice cannot apply with a guide, which chooses the features");
    require(options_.guide_mode == GuideMode::features || options_.threshold == ThresholdRule::best,
            "threshold cannot apply with guide_mode='thresholds'");
    require(!guide.is_oblique(), "the guide has oblique tests");
    check_same_features(schema_, guide.schema(), "the guide");
    guide_.emplace(only_tree(guide, "guide"), options_.guide_mode);
  }

  void keep_trees(const Model& warm) {
    require(options_.learner == Learner::random_forest || options_.learner == Learner::extra_trees,
            "warm_start applies only to random_forest and extra_trees");
    require(warm.provenance().learner == model_.provenance.learner, "warm_start is a ",
            warm.provenance().learner, " model");
    check_same_schema(schema_, warm.schema(), "with warm_start, the earlier model");
    require(warm.n_trees() <= options_.n_estimators, "n_estimators=", options_.n_estimators,
            " must be at least the ", warm.n_trees(), " trees that warm_start keeps");
    model_.members[0].trees = warm.parts().members[0].trees;
    // The kept trees' noise stays in the units that it had.
    for (std::size_t f = 0; f < schema_.features.size(); ++f) {
      schema_.features[f].centre = warm.schema().features[f].centre;
      schema_.features[f].scale = warm.schema().features[f].scale;
    }
    model_.schema = std::make_shared<const Schema>(schema_);
    // Out-of-bag rows are found by drawing again, which needs the same data and sampling.
    bool same = warm.provenance().fingerprint == model_.provenance.fingerprint;
    for (const char* name : {"bootstrap", "replace", "max_samples", "fixed_structure"}) {
      const auto old = warm.provenance().options.find(name);
      same &=
          old == warm.provenance().options.end() || old->second == model_.provenance.options[name];
    }
    if (!same) model_.provenance.fingerprint = 0;
  }

  Folds folds(std::size_t size) {
    const Sample& sample = targets_.sample();
    return {sample, row_identities(data_.x, sample, monitor_), data_.groups, size,
            derive(model_.provenance.seed, Stream::folds)};
  }

  void tune_pruning(Recipe& recipe) {
    const Tree& tree = *model_.members[0].trees[0];
    const double beta =
        validation_ ? choose_beta(tree, recipe, validation_->sample(), extras_.validation->x)
                    : choose_beta(tree, recipe, folds(pruning_folds), crew_);
    model_.members[0].trees[0] =
        std::make_shared<const Tree>(Pruner::by_information(tree).prune(beta));
    model_.provenance.tuned["pruning"] = concat(beta);
    recipe.options.pruning = beta;
  }

  Trial validation_trial(ModelParts model) const {
    Trial trial{std::move(model), extras_.validation->x, validation_->sample()};
    thin(trial.held_out, 5 * judging_rows, model_.provenance.seed);
    return trial;
  }

  /// Small models of a recipe, and rows to judge them by. None if the rows cannot be parted.
  std::vector<Trial> pilots(const Recipe& recipe) {
    const std::size_t n_trees = std::min(pilot_trees, options_.n_estimators);
    if (!validation_) {
      if (!folds_) folds_.emplace(folds(n_folds));
      return grow_pilots(recipe, model_, data_.x, *folds_, n_trees, judging_rows, crew_);
    }
    ModelParts pilot = model_;
    monitor_.expect(n_trees);
    pilot.members[0].trees = grow_forest(recipe, targets_.sample(), 0, n_trees, crew_).trees;
    Trial trial = validation_trial(std::move(pilot));
    trial.share_of_forest =
        static_cast<double>(n_trees) / static_cast<double>(options_.n_estimators);
    return {trial};
  }

  /// Gives a soft forest oblique tests, unless the options or the pilots speak against them.
  void choose_tests(Recipe& recipe, const SplitOptions& split) {
    Recipe oblique = recipe;
    oblique.splitters = nullptr;
    if (options_.oblique.value.value_or(true))
      oblique.splitters = table_.oblique_splitters(schema_, split, monitor_);
    bool chosen = oblique.splitters != nullptr;
    if (chosen && options_.oblique.is_auto()) {
      const std::vector<Trial> with = pilots(oblique);
      if (!with.empty()) {
        verdict_ = SoftnessJudge(with, crew_).judge(options_);
        const std::vector<Trial> without = pilots(recipe);
        SoftnessJudge judge(without, crew_);
        // The oblique forest has the other's candidates too, so a near tie goes to it.
        chosen = judge.judge(verdict_->levels).loss > 0.97 * verdict_->loss;
        if (!chosen) verdict_ = judge.judge(options_);
      }
    }
    if (options_.oblique.is_auto()) model_.provenance.tuned["oblique"] = option_text(chosen);
    if (chosen) recipe = std::move(oblique);
  }

  void tune_softness(const Recipe& recipe) {
    if (validation_ || !verdict_) {
      const auto trials = validation_ ? std::vector{validation_trial(model_)} : pilots(recipe);
      verdict_ = trials.empty() ? Verdict() : SoftnessJudge(trials, crew_).judge(options_);
    }
    adopt(*verdict_, options_, model_);
  }

  const Options& options_;
  const Dataset& data_;
  const FitExtras& extras_;
  Monitor monitor_;
  Crew crew_;
  TrainingTargets targets_;
  Schema schema_;
  TrainingTable table_;
  std::optional<TrainingTargets> validation_;
  std::optional<Guide> guide_;
  std::optional<Folds> folds_;
  std::optional<Verdict> verdict_;
  ModelParts model_;
};

}  // namespace detail

/// Fits a model. The same options, seed and data give the same bits for any number of threads.
inline Model fit(const Options& options, const Dataset& data, const FitExtras& extras = {}) {
  validate(options);
  detail::check_data_kind(options, false);
  detail::check_description(data);
  detail::require(extras.guide != nullptr || options.guide_mode == GuideMode::features,
                  "guide_mode applies only with a guide");
  return detail::TableFit(options, data, extras).run();
}

}  // namespace stillwood
