// The one list of options: each one's name, the learners that have it, and the values it accepts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/error.hpp"
#include "stillwood/core/limits.hpp"
#include "stillwood/options/option_text.hpp"
#include "stillwood/options/options.hpp"

namespace stillwood {
namespace detail {

struct OptionEntry {
  std::string_view name;
  bool applies;   ///< Whether the learner has it.
  bool in_range;  ///< Whether its present value is accepted.
  std::string accepted;
};

inline bool between(double value, double low, double high) { return value >= low && value <= high; }

inline bool all_at_least_zero(const std::vector<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double v) { return between(v, 0, largest); });
}

inline bool amount_ok(const Amount& amount, double least_count, double most_fraction = 1) {
  return amount.is_fraction ? amount.value > 0 && amount.value <= most_fraction
                            : amount.value >= least_count;
}

/// Calls `visit(entry, field)` for every option. `O` is Options, or const Options.
template <class O, class Visit>
void for_each_option(O& o, Visit visit) {
  const bool classes = o.task == Task::classification;
  const bool tree = o.learner == Learner::decision_tree;
  const bool bagged = o.learner == Learner::random_forest;
  const bool extra = o.learner == Learner::extra_trees;
  const bool boosted = o.learner == Learner::adaboost_m1;
  const bool soft = o.learner == Learner::soft_forest;
  const bool forest = bagged || extra;
  const bool series = takes_series(o.learner);
  const bool windows = o.learner == Learner::segment_and_combine;
  const bool patterns = o.learner == Learner::pattern_tree;
  const bool pooled = o.learner == Learner::pattern_forest;
  const bool single = tree || patterns;
  const bool classic = single || forest;  // These have scikit-learn's size limits.
  const auto option = [&](std::string_view name, auto& field, bool applies, bool in_range,
                          const std::string& accepted) {
    visit(OptionEntry{name, applies, in_range, accepted}, field);
  };
  const auto choice = [&](std::string_view name, auto& field, bool applies) {
    option(name, field, applies, true, OptionText<std::decay_t<decltype(field)>>::choices());
  };
  const auto number = [&](std::string_view name, auto& field, bool applies, double most) {
    option(name, field, applies, between(field, 0, most),
           most == largest ? "a finite number of at least 0" : concat("a number from 0 to ", most));
  };

  option("criterion", o.criterion, !soft && !windows,
         classes != (o.criterion == Criterion::squared_error),
         classes ? "one of gini, entropy, normalized_entropy, gain_ratio, kolmogorov_smirnov, "
                   "misclassification for classification"
                 : "squared_error for regression");
  option("splitter", o.splitter, tree || extra, !extra || o.splitter != SplitterKind::best,
         tree ? "one of best, random, gaussian" : "uniform or gaussian");
  option("max_features", o.max_features, !boosted && !windows && !patterns,
         amount_ok(o.max_features.amount, 1) &&
             (pooled || o.max_features.rule != MaxFeatures::by_size),
         concat(pooled ? "auto, " : "",
                "sqrt, log2, none, a count of at least 1 or a fraction in (0, 1]"));
  number("min_score", o.min_score, extra, 1);
  choice("threshold", o.threshold, single);
  const double strongest = o.threshold == ThresholdRule::averaged ? largest : 1;
  option("threshold_strength", o.threshold_strength, single,
         between(o.threshold_strength.value_or(0), 0, strongest),
         "none or a number from 0 to 1 (or higher for averaged thresholds)");
  choice("feature_choice", o.feature_choice, tree);
  option("n_bootstraps", o.n_bootstraps, single,
         o.n_bootstraps >= 1 && o.n_bootstraps <= limits::trees,
         concat("a count from 1 to ", limits::trees));
  choice("guide_mode", o.guide_mode, tree);
  option("oblique", o.oblique, soft, true, "auto, true or false");

  option("max_depth", o.max_depth, !windows, o.max_depth.value_or(1) >= 1,
         "none or a count of at least 1");
  option("min_samples_split", o.min_samples_split, classic, amount_ok(o.min_samples_split, 2),
         "a count of at least 2 or a fraction in (0, 1]");
  option("min_samples_leaf", o.min_samples_leaf, !windows, amount_ok(o.min_samples_leaf, 1),
         "a count of at least 1 or a fraction in (0, 1]");
  number("min_weight_fraction_leaf", o.min_weight_fraction_leaf, classic, 0.5);
  option("max_leaf_nodes", o.max_leaf_nodes, classic, o.max_leaf_nodes.value_or(2) >= 2,
         "none or a count of at least 2");
  choice("growth_order", o.growth_order, single);
  number("min_impurity_decrease", o.min_impurity_decrease, classic, largest);
  option("significance", o.significance, single || boosted,
         between(o.significance.value_or(0), 0, 1), "none or a number from 0 to 1");
  option("pruning", o.pruning, single,
         !o.pruning || between(o.pruning->value.value_or(0), 0, largest),
         "none, auto or a finite number of at least 0");
  number("ccp_alpha", o.ccp_alpha, classic, largest);

  option("n_estimators", o.n_estimators, !single && !windows,
         o.n_estimators >= 1 && o.n_estimators <= limits::trees,
         concat("a count from 1 to ", limits::trees));
  choice("bootstrap", o.bootstrap, forest);
  choice("replace", o.replace, bagged);
  option("max_samples", o.max_samples, forest,
         !o.max_samples || amount_ok(*o.max_samples, 1, o.replace ? largest : 1),
         "none, a count of at least 1 or a positive fraction (at most 1 without replacement)");
  option("perturbation", o.perturbation, bagged,
         o.perturbation != (classes ? Perturbation::smearing : Perturbation::flipping),
         classes ? "none, wagging or flipping for classification"
                 : "none, wagging or smearing for regression");
  option("perturbation_strength", o.perturbation_strength, bagged,
         between(o.perturbation_strength.value_or(0), 0, classes ? 1 : 100),
         classes ? "none or a number from 0 to 1" : "none or a number from 0 to 100");
  choice("fixed_structure", o.fixed_structure, bagged);
  choice("voting", o.voting, bagged && classes);

  option("noise_level", o.noise_level, !series,
         !o.noise_level.value || all_at_least_zero(o.noise_level.value->values),
         "auto, a finite number of at least 0, or one such number per feature");
  option("calibrate", o.calibrate, classes && !series, true, "auto, true or false");
  number("soft_cutoff", o.soft_cutoff, !series, 0.5);

  const auto count_up_to = [](std::size_t count, std::size_t most) {
    return count >= 1 && count <= most;
  };
  option("resample", o.resample, series, count_up_to(o.resample.value_or(1), limits::resampled),
         concat("none or a count from 1 to ", limits::resampled));
  choice("resample_method", o.resample_method, series);
  option("estimator", o.estimator, windows, !takes_series(o.estimator),
         "a learner for tables, such as extra_trees or decision_tree");
  option("window", o.window, windows, count_up_to(o.window.value.value_or(1), limits::features),
         concat("auto or a count from 1 to ", limits::features));
  option("max_windows", o.max_windows, windows, o.max_windows.value_or(1) >= 1,
         "none or a count of at least 1");
  option("n_segments", o.n_segments, patterns,
         count_up_to(o.n_segments.value.value_or(1), limits::parts),
         concat("auto or a count from 1 to ", limits::parts));
  option("max_segments", o.max_segments, patterns, count_up_to(o.max_segments, limits::parts),
         concat("a count from 1 to ", limits::parts));
  constexpr std::size_t largest_pool = 1000000;
  option("n_patterns", o.n_patterns, pooled, o.n_patterns <= largest_pool,
         concat("a count from 0 to ", largest_pool));
  option("n_intervals", o.n_intervals, pooled,
         o.n_intervals <= largest_pool && (o.n_intervals > 0 || o.n_patterns > 0),
         concat("a count from 0 to ", largest_pool, ", and not 0 if n_patterns is"));

  option("class_weight", o.class_weight, classes,
         all_at_least_zero(o.class_weight.weights) &&
             (forest || o.class_weight.rule != ClassWeight::balanced_subsample),
         concat("none, balanced, ", forest ? "balanced_subsample, " : "",
                "or one finite weight of at least 0 per class"));
  option("random_state", o.random_state, true, true, "none or a whole number of at least 0");
  option("n_jobs", o.n_jobs, true, o.n_jobs != 0, "a number of threads, or -1 for one per core");
}

[[noreturn]] inline void fail_option(const OptionEntry& entry, std::string_view text) {
  fail(entry.name, " must be ", entry.accepted, "; got '", text, "'");
}

[[noreturn]] inline void fail_unknown_option(const Options& options, std::string_view name) {
  fail("'", name, "' is not an option of ", option_text(options.learner), " for ",
       option_text(options.task));
}

/// Refuses an option that has been set, but that the other options leave without effect.
inline void check_combinations(const Options& o) {
  const Options unset(o.learner, o.task);
  const auto needs = [](bool is_set, bool has_effect, const char* name, const char* condition) {
    require(!is_set || has_effect, name, " applies only with ", condition);
  };
  const bool searched = o.splitter == SplitterKind::best;
  const bool gaussian = o.splitter == SplitterKind::gaussian;
  const auto rule = o.threshold;
  needs(rule != ThresholdRule::best, searched, "threshold", "splitter='best'");
  needs(o.feature_choice != FeatureChoice::best, searched, "feature_choice", "splitter='best'");
  needs(o.threshold_strength.has_value(),
        rule >= ThresholdRule::smoothed && rule <= ThresholdRule::averaged, "threshold_strength",
        "threshold='smoothed', 'aggregated' or 'averaged'");
  needs(o.n_bootstraps != unset.n_bootstraps,
        rule >= ThresholdRule::local_bootstrap || o.feature_choice != FeatureChoice::best,
        "n_bootstraps", "a bootstrap for threshold or feature_choice");
  needs(o.min_score != unset.min_score, gaussian, "min_score", "splitter='gaussian'");
  needs(option_text(o.max_features) != option_text(unset.max_features), !gaussian, "max_features",
        "a splitter other than 'gaussian', which tries features until one passes min_score");
  needs(o.growth_order != unset.growth_order, o.max_leaf_nodes.has_value(), "growth_order",
        "max_leaf_nodes");
  needs(o.ccp_alpha > 0, !o.pruning, "ccp_alpha",
        "pruning=none: they are two scales for one thing");
  needs(o.max_samples.has_value(), o.bootstrap, "max_samples", "bootstrap=true");
  needs(!o.replace, o.bootstrap, "replace", "bootstrap=true");
  needs(o.perturbation_strength.has_value(), o.perturbation >= Perturbation::smearing,
        "perturbation_strength", "perturbation='smearing' or 'flipping'");
  needs(o.resample_method != unset.resample_method, o.resample.has_value(), "resample_method",
        "resample");
  needs(o.max_segments != unset.max_segments, o.n_segments.is_auto(), "max_segments",
        "n_segments='auto'");
}

inline constexpr std::string_view estimator_prefix = "estimator__";

/// Refuses options that belong to the fit of the other kind of data.
inline void check_data_kind(const Options& options, bool series) {
  require(takes_series(options.learner) == series, option_text(options.learner),
          series ? " learns from a table, not from series: use fit"
                 : " learns from series, not from a table: use fit_series");
}

}  // namespace detail

/// Sets an option from text, such as "5", "0.5", "sqrt", "true", "none", "auto" or "[1,2.5]". Its
/// range, which can depend on other options, is checked by `validate`.
inline void set_option(Options& options, std::string_view name, std::string_view text) {
  if (options.learner == Learner::segment_and_combine &&
      name.substr(0, detail::estimator_prefix.size()) == detail::estimator_prefix) {
    options.estimator_options[std::string(name.substr(detail::estimator_prefix.size()))] = text;
    return;
  }
  bool found = false;
  detail::for_each_option(options, [&](const detail::OptionEntry& entry, auto& field) {
    if (entry.name != name || !entry.applies) return;
    auto trial = field;  // A refused text leaves the option as it was.
    if (!detail::read_option(text, trial)) fail_option(entry, text);
    std::swap(field, trial);
    found = true;
  });
  if (!found) detail::fail_unknown_option(options, name);
}

/// Every option that the learner has, as text.
inline TextMap option_texts(const Options& options) {
  TextMap texts;
  detail::for_each_option(options, [&](const detail::OptionEntry& entry, const auto& field) {
    if (entry.applies) texts.emplace(entry.name, detail::option_text(field));
  });
  for (const auto& [name, text] : options.estimator_options) {
    texts.emplace(detail::concat(detail::estimator_prefix, name), text);
  }
  return texts;
}

/// A learner's options by name, such as ("random_forest", "regression", {{"max_depth", "8"}}).
inline Options make_options(std::string_view learner, std::string_view task,
                            const TextMap& texts = {}) {
  const auto named = [](const char* what, std::string_view text, auto value) {
    detail::require(detail::read_option(text, value), what, " must be ",
                    detail::OptionText<decltype(value)>::choices(), "; got '", text, "'");
    return value;
  };
  Options options(named("learner", learner, Learner{}), named("task", task, Task{}));
  for (const auto& [name, text] : texts) set_option(options, name, text);
  return options;
}

/// The options that a model was fitted with.
inline Options options_of(const Model& model) {
  return make_options(model.provenance().learner, detail::option_text(model.task()),
                      model.provenance().options);
}

/// The options of the learner that segment and combine gives its windows to.
inline Options estimator_options(const Options& options) {
  for (const char* shared : {"random_state", "n_jobs"}) {
    detail::require(options.estimator_options.count(shared) == 0, detail::estimator_prefix, shared,
                    " cannot apply: the estimator follows ", shared);
  }
  Options inner(options.estimator, options.task);
  for (const auto& [name, text] : options.estimator_options) set_option(inner, name, text);
  inner.n_jobs = options.n_jobs;
  return inner;
}

namespace detail {

inline void check_options(const Options& options) {
  const Learner learner = options.learner;
  require(options.task == Task::classification ||
              (learner != Learner::adaboost_m1 && learner != Learner::segment_and_combine &&
               learner != Learner::pattern_tree),
          option_text(learner), " is for classification only");
  TextMap defaults;
  const Options unset(options.learner, options.task);
  for_each_option(unset, [&](const OptionEntry& entry, const auto& field) {
    if (!entry.applies) defaults.emplace(entry.name, option_text(field));
  });
  for_each_option(options, [&](const OptionEntry& entry, const auto& field) {
    const std::string text = option_text(field);
    if (!entry.applies && text != defaults[std::string(entry.name)]) {
      fail_unknown_option(options, entry.name);
    }
    if (!entry.in_range) fail_option(entry, text);
  });
  check_combinations(options);
}

}  // namespace detail

/// Refuses options that are out of range, that the learner lacks, or that cannot take effect.
inline void validate(const Options& options) {
  detail::check_options(options);
  if (options.learner == Learner::segment_and_combine) {
    detail::check_options(estimator_options(options));
  } else if (!options.estimator_options.empty()) {
    detail::fail_unknown_option(options, "estimator_options");
  }
}

}  // namespace stillwood
