// Hashes of what fitted models predict. They hold "same seed, same bits" across compilers,
// processors and vector paths. Record a new one only with a change that is meant to alter that
// learner's results: a failing test prints it.
#include <cstdint>
#include <string>
#include <vector>

#include "catch_shim.hpp"
#include "stillwood/predict/predict.hpp"
#include "support.hpp"

using namespace stillwood;
using support::Problem;

namespace {

struct Recorded {
  const char* learner;
  std::size_t n_classes;  // 0 in regression.
  TextMap options;
  std::uint64_t hash;
};

std::uint64_t hash_of(const std::vector<double>& values, std::uint64_t hash = 0) {
  for (const double value : values) hash = detail::hash_combine(hash, detail::value_bits(value));
  return hash;
}

void check(const Recorded& record, std::uint64_t found) {
  std::string what = detail::concat(record.learner, ", ", record.n_classes, " classes");
  for (const auto& [name, text] : record.options) what += detail::concat(", ", name, "=", text);
  INFO(what << " on " << name_of(simd_level()) << ": replace " << record.hash << "U by " << found);
  CHECK(found == record.hash);
}

}  // namespace

TEST_CASE("models of tables predict the recorded bits") {
  const Recorded records[] = {
      {"decision_tree", 3, {}, 5015221311291533065U},
      {"decision_tree", 0, {}, 18327991502969345618U},
      {"decision_tree",
       2,
       {{"criterion", "normalized_entropy"}, {"threshold", "averaged"}},
       16554463382273945357U},
      {"decision_tree",
       3,
       {{"pruning", "least_error"}, {"threshold", "local_bootstrap"}},
       7208915599899334749U},
      {"decision_tree",
       0,
       {{"pruning", "least_error"}, {"threshold", "smoothed"}},
       9506699146824264482U},
      {"decision_tree",
       2,
       {{"feature_choice", "local_bootstrap"}, {"max_depth", "3"}},
       14594982807416362186U},
      {"decision_tree",
       2,
       {{"threshold", "global_bootstrap"}, {"significance", "0.05"}},
       11269869096180710215U},
      {"decision_tree",
       0,
       {{"max_leaf_nodes", "12"}, {"growth_order", "impurity"}},
       1997958437194551702U},
      {"decision_tree",
       3,
       {{"max_leaf_nodes", "12"}, {"criterion", "kolmogorov_smirnov"}},
       7169562287522088804U},
      {"decision_tree", 3, {{"noise_level", "0.3"}, {"ccp_alpha", "0.005"}}, 4862051437426977300U},
      {"decision_tree", 3, {{"noise_level", "auto"}}, 12178009600904996601U},
      {"random_forest", 2, {}, 5499266698277207740U},
      {"random_forest",
       0,
       {{"min_samples_leaf", "3"}, {"perturbation", "smearing"}},
       5576279646170654711U},
      {"random_forest",
       5,
       {{"class_weight", "balanced_subsample"}, {"voting", "hard"}},
       7151042375086286972U},
      {"random_forest",
       3,
       {{"fixed_structure", "true"}, {"perturbation", "flipping"}},
       8186618492107177033U},
      {"extra_trees", 3, {}, 13904430133599910842U},
      {"extra_trees", 0, {}, 684840729550562164U},
      {"extra_trees", 2, {{"splitter", "gaussian"}}, 16207112519519518732U},
      {"extra_trees", 0, {{"splitter", "gaussian"}}, 4645599948681720665U},
      {"extra_trees",
       3,
       {{"criterion", "entropy"}, {"min_impurity_decrease", "0.002"}},
       15854078711929288402U},
      {"decision_tree",
       2,
       {{"pruning", "auto"}, {"threshold", "aggregated"}, {"threshold_strength", "auto"}},
       1091290402815922028U},
      {"random_forest",
       0,
       {{"criterion", "absolute_error"}, {"ccp_alpha", "0.01"}},
       14183851578301383044U},
      {"adaboost_m1", 3, {}, 8957301403797485303U},
      {"soft_forest", 3, {}, 12609403718083764273U},
      {"soft_forest", 0, {}, 5833481009311868307U},
      {"soft_forest",
       2,
       {{"oblique", "true"}, {"noise_level", "0.3"}, {"min_samples_leaf", "1"}},
       8987845823048766089U},
      {"soft_forest",
       0,
       {{"oblique", "true"}, {"noise_level", "0.3"}, {"min_samples_leaf", "2"}},
       572034725719880010U},
      {"boosted_trees", 2, {{"n_estimators", "auto"}}, 4326949136128816607U},
      {"boosted_trees", 3, {{"splitter", "random"}}, 8770744378124841752U},
      {"boosted_trees", 0, {{"n_estimators", "20"}, {"max_bins", "20"}}, 6037980524188430897U},
      {"boosted_trees", 0, {{"loss", "quantile"}, {"quantile", "0.8"}}, 9889652858710672567U},
      {"boosted_trees",
       3,
       {{"n_estimators", "auto"}, {"multi_strategy", "multi_output_tree"}},
       3897169767452182501U},
      {"auto_forest", 2, {}, 1437273230969035428U},
      {"auto_forest", 0, {}, 2287481066336675527U},
  };
  for (const Recorded& record : records) {
    support::at_each_level([&] {
      std::uint64_t hash = 0;
      for (const int weighting : {0, 1, 2}) {
        const bool awkward = weighting != 1;
        const Problem problem(11, 300, record.n_classes, awkward, weighting);
        const Problem fresh(12, 100, record.n_classes, awkward);
        const Options options = problem.options(record.learner, record.options);
        hash = hash_of(predict(support::fit(options, problem.data()), fresh.table()), hash);
      }
      check(record, hash);
    });
  }
}

TEST_CASE("models of series predict the recorded bits") {
  const Recorded records[] = {
      {"pattern_tree", 2, {{"pruning", "least_error"}}, 17154545090701810962U},
      {"segment_and_combine", 2, {}, 8334847556093798150U},
      {"pattern_forest", 2, {}, 9335626828136670624U},
      {"pattern_forest", 2, {{"max_tests", "8"}}, 5498279682837642242U},
      {"pattern_forest", 0, {}, 11247109657146439802U},
  };
  for (const Recorded& record : records) {
    const support::Steps steps(1, 0.8);
    const support::Steps fresh(2, 0.8);
    support::at_each_level([&] {
      const bool classes = record.n_classes > 0;
      const Model model = support::fit(support::small(record.learner, classes, record.options),
                                       steps.data(classes));
      check(record, hash_of(support::predict(model, fresh.series)));
    });
  }
}
