// A pattern forest's pool and its account of usual series, as the export to C reads them.
#include <optional>

#include "series.hpp"
#include "stillwood/series/predict/predictor.hpp"

namespace stillwood::python {
namespace {

py::list rounded_motifs(const TestPool& pool) {
  py::list all;
  for (const Motif& motif : pool.motifs) {
    const Frame& frame = motif.frame;
    const detail::MotifBank bank({&motif, 1});
    py::list rounded;  // The radius, and then the levels.
    for (std::size_t j = 0; j <= frame.n_points; ++j)
      rounded.append(bank.values()[j * detail::bank_size]);
    all.append(py::make_tuple(static_cast<int>(frame.view), frame.channel, frame.width,
                              frame.stride, static_cast<int>(frame.invariance), frame.centre,
                              frame.unit, rounded));
  }
  return all;
}

py::dict pool_of(const Model& model) {
  const TestPool& pool = detail::series_parts(model, SeriesKind::pool, "pool").pool;
  py::list motif_tests;
  for (const MotifTest& test : pool.motif_tests)
    motif_tests.append(py::make_tuple(test.motif, static_cast<int>(test.statistic)));
  py::list mixtures;
  for (const Mixture& mixture : pool.mixtures) {
    py::list terms;
    for (const MixedChannel& term : mixture)
      terms.append(py::make_tuple(term.channel, term.weight));
    mixtures.append(terms);
  }
  py::list interval_tests;
  for (const IntervalTest& test : pool.interval_tests) {
    interval_tests.append(py::make_tuple(static_cast<int>(test.view), test.channel,
                                         static_cast<int>(test.statistic), test.centred,
                                         test.stretch.begin, test.stretch.end, test.quantile));
  }
  py::list carriers;
  for (const View view : detail::spectral_views) {
    if (!detail::is_envelope(view)) continue;
    const detail::Carrier carrier = detail::carrier_of(view);
    carriers.append(py::make_tuple(carrier.low, carrier.high, carrier.rate));
  }
  return py::dict("carriers"_a = carriers, "motifs"_a = rounded_motifs(pool),
                  "motif_tests"_a = motif_tests, "mixtures"_a = mixtures,
                  "interval_tests"_a = interval_tests);
}

/// None if the model has none.
py::object account_of(const Model& model) {
  const std::optional<Novelty>& novelty = detail::series_parts(model).novelty;
  if (!novelty) return py::none();
  py::list tests;
  for (const WatchedTest& test : novelty->tests)
    tests.append(
        py::make_tuple(test.feature, test.centre, test.unit, test.has_gaps, test.never_zero));
  py::list regimes;
  for (const Regime& regime : novelty->regimes)
    regimes.append(py::make_tuple(regime.usual, regime.per_below, regime.per_above));
  return py::dict("tests"_a = tests, "regimes"_a = regimes, "held_out"_a = novelty->held_out,
                  "no_reach"_a = Regime::no_reach, "change"_a = Regime::change,
                  "most_excess"_a = Regime::most_excess);
}

}  // namespace

void bind_series_export(py::module_& module) {
  module.def("pool", &pool_of, "model"_a);
  module.def("novelty_account", &account_of, "model"_a);
}

}  // namespace stillwood::python
