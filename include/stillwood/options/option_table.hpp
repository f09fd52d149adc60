// Options by name: setting, listing and checking them, through their descriptors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/error.hpp"
#include "stillwood/core/limits.hpp"
#include "stillwood/core/linkage.hpp"
#include "stillwood/options/option_text.hpp"
#include "stillwood/options/options.hpp"

namespace stillwood {
namespace detail {

[[noreturn]] inline void fail_option(std::string_view name, const Range& range,
                                     std::string_view text) {
  fail(name, " must be ", range.accepted, "; got '", text, "'");
}

[[noreturn]] inline void fail_unknown_option(const Options& options, std::string_view name) {
  fail("'", name, "' is not an option of ", option_text(options.learner), " for ",
       option_text(options.task));
}

inline constexpr std::string_view estimator_prefix = "estimator__";

inline void check_learner(const Options& options, Learner named) {
  require(options.learner == named, "the call names ", option_text(named),
          ", but the options are those of ", option_text(options.learner));
}

/// Refuses options that belong to the fit of the other kind of data.
inline void check_data_kind(const Options& options, bool series) {
  require(takes_series(options.learner) == series, option_text(options.learner),
          series ? " learns from a table, not from series: use fit"
                 : " learns from series, not from a table: use fit_series");
}

}  // namespace detail

/// Sets an option from text, such as "5", "0.5", "sqrt", "true", "none", "auto" or "[1,2.5]". Its
/// range, which can depend on other options, is checked by `validate`.
void set_option(Options& options, std::string_view name, std::string_view text);

/// Every option that the learner has, as text.
TextMap option_texts(const Options& options);

/// A learner's options by name, such as ("random_forest", "regression", {{"max_depth", "8"}}).
Options make_options(std::string_view learner, std::string_view task, const TextMap& texts = {});

/// The options that a model was fitted with.
Options options_of(const Model& model);

/// The options of the learner that segment and combine gives its windows to.
Options estimator_options(const Options& options);

/// Refuses options that are out of range, that the learner lacks, or that cannot take effect.
void validate(const Options& options);

}  // namespace stillwood

#if STILLWOOD_DEFINES(options)

namespace stillwood {

STILLWOOD_FUNC void set_option(Options& options, std::string_view name, std::string_view text) {
  if (options.learner == Learner::segment_and_combine &&
      name.substr(0, detail::estimator_prefix.size()) == detail::estimator_prefix) {
    options.estimator_options[std::string(name.substr(detail::estimator_prefix.size()))] = text;
    return;
  }
  bool found = false;
  Options::for_each_descriptor([&](const auto& option) {
    if (option.name != name || !option.learners.has(options)) return;
    if (!option.read(text, options)) fail_option(name, option.range(options, options), text);
    found = true;
  });
  if (!found) detail::fail_unknown_option(options, name);
}

STILLWOOD_FUNC TextMap option_texts(const Options& options) {
  TextMap texts;
  Options::for_each_descriptor([&](const auto& option) {
    if (option.learners.has(options)) texts.emplace(option.name, option.write(options));
  });
  for (const auto& [name, text] : options.estimator_options) {
    texts.emplace(detail::concat(detail::estimator_prefix, name), text);
  }
  return texts;
}

STILLWOOD_FUNC Options make_options(std::string_view learner, std::string_view task,
                                    const TextMap& texts) {
  const auto named = [](const char* what, std::string_view text, auto value) {
    detail::require(detail::read_option(text, value), what, " must be ",
                    detail::OptionText<decltype(value)>::choices(), "; got '", text, "'");
    return value;
  };
  Options options(named("learner", learner, Learner{}), named("task", task, Task{}));
  for (const auto& [name, text] : texts) set_option(options, name, text);
  return options;
}

STILLWOOD_FUNC Options options_of(const Model& model) {
  const Task task = model.n_labels() > 0 ? Task::classification : Task::regression;
  return make_options(model.provenance().learner, detail::option_text(task),
                      model.provenance().options);
}

STILLWOOD_FUNC Options estimator_options(const Options& options) {
  for (const char* shared : {"random_state", "n_jobs"}) {
    detail::require(options.estimator_options.count(shared) == 0, detail::estimator_prefix, shared,
                    " cannot apply: the estimator follows ", shared);
  }
  Options inner(options.estimator, options.task);
  for (const auto& [name, text] : options.estimator_options) set_option(inner, name, text);
  detail::require(!inner.uncertainty, detail::estimator_prefix,
                  "uncertainty cannot apply: it would cover windows, not series");
  inner.n_jobs = options.n_jobs;
  return inner;
}

namespace detail {

inline void check_options(const Options& options) {
  require(!learners::of_classes.regressing().has(options), option_text(options.learner),
          " is for classification only");
  require(!learners::of_numbers.classifying().has(options), option_text(options.learner),
          " takes the task 'regression'");
  const Options unset(options.learner, options.task);
  const auto is_set = [&](const auto& option) {
    return option.write(options) != option.write(unset);
  };
  Options::for_each_descriptor([&](const auto& option) {
    if (!option.learners.has(options)) {
      if (is_set(option)) fail_unknown_option(options, option.name);
    } else if (const Range range = option.range(options, options); !range.holds) {
      fail_option(option.name, range, option.write(options));
    }
  });
  Options::for_each_descriptor([&](const auto& option) {
    if (option.takes_effect != nullptr && !option.takes_effect(options) && is_set(option))
      fail(option.name, " applies only with ", option.condition);
  });
}

}  // namespace detail

STILLWOOD_FUNC void validate(const Options& options) {
  detail::check_options(options);
  if (options.learner == Learner::segment_and_combine) {
    detail::check_options(estimator_options(options));
  } else if (!options.estimator_options.empty()) {
    detail::fail_unknown_option(options, "estimator_options");
  }
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
