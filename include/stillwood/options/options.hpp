// Every learner's options, composed of their groups. Names, meanings and defaults are the same in
// C, C++ and Python, and docs/parameters.md describes them.
#pragma once

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/linkage.hpp"
#include "stillwood/options/boosting_options.hpp"
#include "stillwood/options/common_options.hpp"
#include "stillwood/options/constraint_options.hpp"
#include "stillwood/options/ensemble_options.hpp"
#include "stillwood/options/series_options.hpp"
#include "stillwood/options/size_options.hpp"
#include "stillwood/options/softness_options.hpp"
#include "stillwood/options/stopping_options.hpp"
#include "stillwood/options/test_options.hpp"
#include "stillwood/options/uncertainty_options.hpp"
#include "stillwood/options/validation_options.hpp"

namespace stillwood {

namespace detail {

template <class... Groups>
struct OptionGroups : Groups... {
  /// Calls `visit(descriptor)` for every option.
  template <class Visit>
  static void for_each_descriptor(Visit visit) {
    const auto visit_all = [&](const auto& table) {
      for (const auto& descriptor : table) visit(descriptor);
    };
    (visit_all(descriptors<Groups>()), ...);
  }
};

}  // namespace detail

/// A learner, a task, and the values of their options. The fields come from the base classes.
struct Options
    : Purpose,
      detail::OptionGroups<TestOptions, SizeOptions, EnsembleOptions, BoostingOptions,
                           StoppingOptions, SoftnessOptions, ConstraintOptions, SeriesOptions,
                           UncertaintyOptions, ValidationOptions, CommonOptions> {
  /// The defaults of a learner.
  Options(Learner kind, Task goal);
};

}  // namespace stillwood

#if STILLWOOD_DEFINES(options)

namespace stillwood {

STILLWOOD_FUNC Options::Options(Learner kind, Task goal) : Purpose{kind, goal} {
  for_each_descriptor([&](const auto& option) {
    for (const auto& [some, text] : option.defaults) {
      if (some.has(*this)) option.read(text, *this);
    }
  });
}

}  // namespace stillwood
#endif

#include "stillwood/core/unfused_end.inc"
