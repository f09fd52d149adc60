// The pattern forest, after section 12.5 of Geurts (2002): extra-trees whose candidates are drawn
// from one pool of random temporal tests, blended with a ridge regression on the whole pool.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/learn/provenance.hpp"
#include "stillwood/series/pattern_forest/few_tests.hpp"
#include "stillwood/series/pattern_forest/pool_parts.hpp"
#include "stillwood/series/pattern_forest/pool_uncertainty.hpp"

namespace stillwood::detail {

/// Unless `out_of_bag` is empty, it receives the held-out prediction of each training series.
inline Model fit_pattern_forest(SeriesFit& fit, Span<double> out_of_bag) {
  const Options& options = fit.options;
  const TrainingSeries& training = fit.training;
  const std::size_t n_outputs = training.targets().schema().n_outputs;
  require(!options.uncertainty || n_outputs == 1, "uncertainty takes one output; y has ",
          n_outputs);
  // Its calibration can do without groups, but these would promise too much.
  if (!out_of_bag.empty() || (options.uncertainty && !fit.validation)) training.folds(2, fit.seed);
  require(!fit.validation || options.cv == Cv::automatic,
          "cv cannot apply with a validation set, which takes the place of all folds");
  std::vector<double> class_factors = fit.training.take_class_factors();
  if (fit.validation) fit.validation->take_class_factors();
  const bool calibrates = options.calibrate.value.value_or(true);
  if (fit.validation && calibrates)
    check_can_calibrate(training.sample(), fit.validation->sample(),
                        training.targets().schema().classes);

  const std::vector<double> magnitudes = training.check_magnitudes(fit.monitor);
  TestPool pool = draw_pool(fit, magnitudes);
  const std::size_t n_validated = fit.validation ? fit.validation->sample().rows.size() : 0;
  std::optional<HeldOut> of_pilots;
  if (options.max_tests && *options.max_tests < pool.size()) {
    fit.monitor.expect(4 * training.sample().rows.size());
    of_pilots = keep_few_tests(fit, pool, *options.max_tests, magnitudes,
                               !fit.validation || !out_of_bag.empty());
  }
  PoolMembers learner(fit, training.sample(), pool, magnitudes, !of_pilots);
  if (!of_pilots) fit.monitor.expect(learner.n_steps() + n_validated);
  const Monitor::Stage stage(fit.monitor, 1, learner.n_steps() + n_validated);
  std::optional<Novelty> novelty;
  const HeldOut own = learner.learn(&novelty);
  const HeldOut& plan = of_pilots ? *of_pilots : own;
  std::optional<MemberPredictions> validated;
  if (fit.validation) {
    learner.predict(*fit.validation, fit.validation->sample().rows,
                    validated.emplace(learner.no_predictions(*fit.validation)));
  }

  Schema schema = training.targets().schema();
  std::vector<Member> members = learner.finish(schema.features);
  if (members.size() == 1)
    drop_unused_tests(pool, training.n_channels(), members[0].as<AveragedTrees>(), novelty, schema,
                      fit.monitor);
  ModelParts model = begin_model(options, schema, fit.seed, training.targets().fingerprint());
  model.members = std::move(members);
  model.series = std::make_shared<const SeriesParts>(
      pool_parts(training, std::move(pool), std::move(novelty)));
  model.output.class_factors = std::move(class_factors);
  const Scheme given{"validation set", "A validation set was given."};
  model.provenance.tuned["validation"] = (fit.validation ? given : training.scheme()).text(schema);
  model.provenance.tuned["n_estimators"] = concat(learner.n_trees());
  if (options.max_features.rule == MaxFeatures::by_size)
    model.provenance.tuned["max_features"] = concat(learner.candidates());

  const Sample validation_rows = validated ? fit.validation->sample() : plan.validation_rows;
  const MemberPredictions& held_out = validated ? *validated : plan.predictions;
  blend_members(training.sample(), calibrates ? validation_rows : Sample{validation_rows, {}},
                held_out, subkey(fit.seed, Stream::pilots), fit.monitor, model);
  keep_to_evident_range(fit, model);
  Model finished(std::move(model));
  if (!out_of_bag.empty()) plan.predictions.finish(finished, out_of_bag);
  if (!options.uncertainty) return finished;
  return with_uncertainty(finished, validated ? *fit.validation : training, validation_rows,
                          held_out, fit);
}

}  // namespace stillwood::detail
