// Options, limits, progress and cancellation.
#include <stdexcept>
#include <thread>
#include <vector>

#include "catch_shim.hpp"
#include "stillwood/core/parallel.hpp"
#include "stillwood/options/option_table.hpp"
#include "stillwood/predict/predict.hpp"
#include "support.hpp"

using namespace stillwood;
using support::Problem;

TEST_CASE("every learner's options come back from their text") {
  for (const auto name : detail::names_of<Learner>()) {
    const bool regresses = name.substr(0, 8) == "boosted_" || name == "novelty_detector";
    const char* const task = regresses ? "regression" : "classification";
    const Options options = make_options(name, task);
    CHECK_NOTHROW(validate(options));
    CHECK(option_texts(make_options(name, task, option_texts(options))) == option_texts(options));
  }
}

TEST_CASE("an integer is a count and a double is a fraction") {
  Options options(Learner::random_forest, Task::regression);
  options.max_features = 1;
  options.max_samples = 2.0;
  CHECK(option_texts(options).at("max_features") == "1");
  CHECK(option_texts(options).at("max_samples") == "2.0");
}

TEST_CASE("a field that the learner lacks is refused by name") {
  Options options(Learner::extra_trees, Task::regression);
  options.pruning = automatic;
  CHECK_THROWS_WITH(validate(options), mentions("'pruning' is not an option of extra_trees"));
}

TEST_CASE("a learner of series is refused on a table") {
  const Problem problem(1, 20, 2);
  CHECK_THROWS_WITH(support::fit(make_options("pattern_forest", "classification"), problem.data()),
                    mentions("use fit_series"));
}

TEST_CASE("input past a limit is refused before it is read") {
  const double one[] = {1};
  const std::vector<std::int32_t> labels = {0};
  const Options options(Learner::decision_tree, Task::classification);
  CHECK_THROWS_WITH(support::fit(options, Dataset(Table(one, limits::rows + 1, 1, 0, 0), labels)),
                    mentions("the limit is 1073741823"));
  CHECK_THROWS_WITH(
      support::fit(options, Dataset(Table(one, 1, limits::features + 1, 0, 0), labels)),
      mentions("from 1 to 16777215"));
  const std::vector<std::int32_t> high = {65535};
  CHECK_THROWS_WITH(support::fit(options, Dataset(Table(one, 1, 1), high)),
                    mentions("from 0 to 65534"));
  const double code[] = {limits::categories};
  Dataset coded(Table(code, 1, 1), labels);
  coded.categorical[0] = {};
  CHECK_THROWS_WITH(support::fit(options, coded), mentions("must be below 16777216"));
  CHECK_THROWS_WITH(
      validate(make_options("extra_trees", "regression", {{"n_estimators", "1000001"}})),
      mentions("from 1 to 1000000"));
}

TEST_CASE("progress is reported on the calling thread, and ends complete") {
  const Problem problem(1, 300, 2);
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<std::size_t> last;
  support::fit(problem.options("random_forest", {{"n_jobs", "3"}, {"n_estimators", "30"}}),
               problem.data(), [&](std::size_t done, std::size_t total) {
                 CHECK(std::this_thread::get_id() == caller);
                 last = {done, total};
                 return true;
               });
  CHECK(last == std::vector<std::size_t>{30, 30});
}

TEST_CASE("a callback can stop a fit that would take minutes, by its answer or by throwing") {
  const Problem problem(1, 3000, 2);
  const Options options = problem.options(
      "random_forest", {{"n_jobs", GENERATE("1", "3")}, {"n_estimators", "200000"}});
  CHECK_THROWS_WITH(support::fit(options, problem.data(),
                                 [](std::size_t done, std::size_t) { return done == 0; }),
                    "cancelled");
  const auto throwing = [](std::size_t done, std::size_t) {
    if (done > 0) throw std::logic_error("mine");
    return true;
  };
  CHECK_THROWS_WITH(support::fit(options, problem.data(), throwing), "mine");
}

TEST_CASE("a worker's exception reaches the caller") {
  detail::Monitor monitor;
  const auto task = [](std::size_t item, std::size_t) {
    if (item == 40) throw std::bad_alloc();
  };
  CHECK_THROWS_AS((detail::Executor{4, monitor}.for_each(100, task)), std::bad_alloc);
}
