// Every learner's options. Their names, meanings and defaults are the same in C, C++ and Python;
// option_table.hpp reads, writes and checks them, and docs/parameters.md describes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "stillwood/model/model.hpp"
#include "stillwood/split/score.hpp"
#include "stillwood/split/stabilisers.hpp"

namespace stillwood {

enum class Learner : std::uint8_t {
  decision_tree,
  random_forest,
  extra_trees,
  adaboost_m1,
  soft_forest,
  segment_and_combine,
  pattern_tree,
  pattern_forest
};

inline bool takes_series(Learner learner) { return learner >= Learner::segment_and_combine; }

enum class SplitterKind : std::uint8_t { best, uniform, gaussian };
enum class FeatureChoice : std::uint8_t { best, local_bootstrap, global_bootstrap };
enum class GrowthOrder : std::uint8_t { gain, impurity };
enum class GuideMode : std::uint8_t { features, thresholds };
/// Whether a tree of an ensemble gives its probabilities, or one vote for its best class.
enum class Voting : std::uint8_t { soft, hard };
enum class Perturbation : std::uint8_t { none, wagging, smearing, flipping };

/// A count if made from an integer, or a fraction if made from a double, as in scikit-learn.
struct Amount {
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Amount(Integer count) : value(static_cast<double>(count)) {}
  Amount(double fraction) : value(fraction), is_fraction(true) {}

  double value;
  bool is_fraction = false;
};

struct MaxFeatures {
  /// `by_size`, "auto" in text, is the pattern forest's: fewer candidates among more series.
  enum Rule : std::uint8_t { all, sqrt, log2, by_size, given };

  MaxFeatures(Rule named = all) : rule(named) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  MaxFeatures(Number number) : rule(given), amount(number) {}

  Rule rule;
  Amount amount = 1.0;
};

struct ClassWeight {
  enum Rule : std::uint8_t { none, balanced, balanced_subsample, given };

  ClassWeight(Rule named = none) : rule(named) {}
  ClassWeight(std::vector<double> by_class) : rule(given), weights(std::move(by_class)) {}

  Rule rule;
  std::vector<double> weights;
};

/// One number for all features, or one for each.
struct PerFeature {
  PerFeature(double all = 0) : values{all} {}
  PerFeature(std::vector<double> each) : values(std::move(each)) {}

  std::vector<double> values;
};

/// Leaves an option for `fit` to tune: `options.pruning = stillwood::automatic`.
struct Automatic {};
inline constexpr Automatic automatic{};

template <class T>
struct Tunable {
  Tunable(Automatic = automatic) {}
  template <class From, class = std::enable_if_t<std::is_convertible_v<From, T>>>
  Tunable(From from) : value(std::move(from)) {}

  bool is_auto() const { return !value; }

  std::optional<T> value;
};

struct Options {
  /// The defaults of a learner.
  Options(Learner kind, Task goal) : learner(kind), task(goal) {
    const bool classes = task == Task::classification;
    criterion = classes ? Criterion::gini : Criterion::squared_error;
    if (learner == Learner::pattern_tree) criterion = Criterion::normalized_entropy;
    if (learner == Learner::decision_tree || learner == Learner::pattern_tree ||
        learner == Learner::segment_and_combine) {
      return;
    }
    if (learner == Learner::adaboost_m1) {
      n_estimators = 50;
      criterion = Criterion::normalized_entropy;
      significance = 0.005;
      voting = Voting::hard;
      return;
    }
    n_estimators = 100;
    max_features = classes ? MaxFeatures(MaxFeatures::sqrt) : MaxFeatures(1.0);
    bootstrap = learner == Learner::random_forest;
    if (!bootstrap) splitter = SplitterKind::uniform;
    if (learner == Learner::pattern_forest) {
      n_estimators = 300;
      max_features = MaxFeatures::by_size;
    }
    if (learner == Learner::soft_forest) {
      noise_level = automatic;
      soft_cutoff = 0.1;
    }
  }

  Learner learner;
  Task task;

  // The choice of a test.
  Criterion criterion;
  SplitterKind splitter = SplitterKind::best;
  MaxFeatures max_features;
  double min_score = 0.1;
  ThresholdRule threshold = ThresholdRule::best;
  std::optional<double> threshold_strength;  ///< Unset: 2 for averaged thresholds, else 0.4.
  FeatureChoice feature_choice = FeatureChoice::best;
  std::size_t n_bootstraps = 50;
  GuideMode guide_mode = GuideMode::features;
  Tunable<bool> oblique;

  // The size of a tree.
  std::optional<std::size_t> max_depth;
  Amount min_samples_split = 2;
  Amount min_samples_leaf = 1;
  double min_weight_fraction_leaf = 0;
  std::optional<std::size_t> max_leaf_nodes;
  GrowthOrder growth_order = GrowthOrder::gain;
  double min_impurity_decrease = 0;
  std::optional<double> significance;
  std::optional<Tunable<double>> pruning;
  double ccp_alpha = 0;

  // Ensembles.
  std::size_t n_estimators = 1;
  bool bootstrap = false;
  bool replace = true;
  std::optional<Amount> max_samples;
  Perturbation perturbation = Perturbation::none;
  std::optional<double> perturbation_strength;  ///< Unset: 1 for smearing, 0.25 for flipping.
  bool fixed_structure = false;
  Voting voting = Voting::soft;

  // Soft prediction.
  Tunable<PerFeature> noise_level = 0.0;
  Tunable<bool> calibrate;
  double soft_cutoff = 0;

  // Series. docs/series-reference.md describes these.
  std::optional<std::size_t> resample;
  ResampleMethod resample_method = ResampleMethod::interpolate;
  Learner estimator = Learner::extra_trees;  ///< Classifies the windows of segment and combine.
  TextMap estimator_options;                 ///< Its options; by name, "estimator__max_depth".
  Tunable<std::size_t> window;
  std::optional<std::size_t> max_windows = 10000;
  Tunable<std::size_t> n_segments;
  std::size_t max_segments = 16;
  std::size_t n_patterns = 2048;
  std::size_t n_intervals = 5120;

  ClassWeight class_weight;
  std::optional<std::uint64_t> random_state;  ///< Unset: a fresh seed, which the model records.
  int n_jobs = 1;                             ///< Threads; -1 for one per core.
};

}  // namespace stillwood
