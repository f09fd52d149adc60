// The series of a fit, checked and prepared for the learners.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/data/training/copy_description.hpp"
#include "stillwood/data/training/dataset.hpp"
#include "stillwood/learn/training_targets.hpp"
#include "stillwood/model/series_parts.hpp"
#include "stillwood/series/signal/channels.hpp"
#include "stillwood/series/training/dataset.hpp"
#include "stillwood/series/training/overlap.hpp"
#include "stillwood/tree/settings.hpp"
#include "stillwood/validation/folds.hpp"
#include "stillwood/validation/scheme.hpp"

namespace stillwood::detail {

class TrainingSeries {
 public:
  TrainingSeries(const Options& options, const SeriesDataset& data, Monitor& monitor)
      : data_(data),
        // The features are not known until the trees have been grown.
        targets_(data, data.x.size(), limits::features, options.task, options.class_weight) {
    parts_.n_channels = data.x[sample().rows[0].index].rows();
    require(parts_.n_channels >= 1 && parts_.n_channels <= limits::channels, "X has ",
            parts_.n_channels, " channels; it must have from 1 to ", limits::channels);
    require(data.channel_names.empty() || data.channel_names.size() == parts_.n_channels,
            "there are ", data.channel_names.size(), " channel names for ", parts_.n_channels,
            " channels");
    parts_.channel_names = data.channel_names;
    parts_.resampling = {options.resample, options.resample_method};
    require(is_sample_rate(data.sample_rate.value_or(1)),
            "sample_rate must be a positive number of hertz, from 1e-100 to 1e100; got ",
            data.sample_rate.value_or(1));
    parts_.sample_rate = data.sample_rate;
    if (data.case_values.x.columns() > 0) {
      require(options.learner == Learner::pattern_forest,
              "only a pattern forest takes case values");
      check_description(data.case_values);
      describe_features(data.case_values, parts_.case_schema);
    }
    load("X", monitor);
    measure_lengths();
    std::vector<Table> weighted;
    for (const Row& row : sample().rows) weighted.push_back(data.x[row.index]);
    check_channels_to_learn(weighted, parts_.channel_names);
    choose_scheme(options.cv, monitor);
  }

  /// A validation set, read as `training` is.
  TrainingSeries(const Options& options, const SeriesDataset& data, const TrainingSeries& training,
                 Monitor& monitor)
      : data_(data),
        targets_(with_classes(data, training), data.x.size(), 1, options.task, options.class_weight,
                 "y_val"),
        parts_(training.parts_) {
    check_channel_names(parts_.channel_names, data.channel_names, "X_val");
    load("X_val", monitor);
    scheme_.groups.assign(data.groups.begin(), data.groups.end());
  }

  const TrainingTargets& targets() const { return targets_; }
  std::vector<double> take_class_factors() { return targets_.take_class_factors(); }
  const Sample& sample() const { return targets_.sample(); }
  /// By row index. Those without weight are empty.
  const std::vector<Signal>& signals() const { return signals_; }
  const Signal& signal(const Row& row) const { return signals_[row.index]; }
  std::size_t n_channels() const { return parts_.n_channels; }
  const Schema& case_schema() const { return parts_.case_schema; }
  std::size_t shortest() const { return signals_[shortest_].length(); }
  SeriesName shortest_name() const { return {name_, shortest_}; }
  const Scheme& scheme() const { return scheme_; }
  bool equal_lengths() const { return equal_lengths_; }

  /// How a model reads its series. The rest is the learner's to fill in.
  SeriesParts begin_parts(SeriesKind kind) const {
    SeriesParts parts = parts_;
    parts.kind = kind;
    return parts;
  }

  /// A number that a series shares with its group or, without groups, with its copies.
  std::int64_t group_of(const Row& row) const {
    if (!scheme_.groups.empty()) return scheme_.groups[row.index];
    return static_cast<std::int64_t>(identities_[row.index] >> 1);
  }

  /// Folds of whole series, which keep groups and copies together.
  Folds folds(std::size_t size, std::uint64_t seed) const {
    return make_folds(sample(), scheme_.groups, size, seed);
  }

  /// The same for some of the series, which must outlive them. One group for all is as none.
  Folds any_folds(const Sample& some, std::size_t size, std::uint64_t seed) const {
    const auto differs = [&](const Row& row) { return group_of(row) != group_of(some.rows[0]); };
    const bool several = std::any_of(some.rows.begin(), some.rows.end(), differs);
    return make_folds(
        some, several ? Span<const std::int64_t>(scheme_.groups) : Span<const std::int64_t>(), size,
        seed);
  }

  /// Each channel's largest magnitude. Refuses a channel so faint that its squares would vanish.
  std::vector<double> check_magnitudes(Monitor& monitor) const {
    std::vector<double> magnitudes(n_channels());
    for (std::size_t c = 0; c < n_channels(); ++c) {
      double& most = magnitudes[c];
      for (const Row& row : sample().rows) {
        monitor.poll_after(signal(row).length());
        for (const double value : signal(row).channel(c)) most = std::max(most, std::abs(value));
      }
      require(most == 0 || most >= 1 / limits::sample, "no value in channel ", c, " of X passes ",
              most, " in magnitude; rescale it to at least 1e-100, or its distances underflow");
    }
    return magnitudes;
  }

 private:
  static Outcomes with_classes(const Outcomes& data, const TrainingSeries& training) {
    Outcomes outcomes = data;
    outcomes.classes = training.targets_.schema().classes;
    return outcomes;
  }

  void choose_scheme(Cv cv, Monitor& monitor) {
    require(cv != Cv::time, "cv='time' applies to tables; for series in order, use cv='runs'");
    require(cv != Cv::runs || data_.groups.empty(),
            "cv='runs' cannot apply with groups, which say what series belong together");
    if (!data_.groups.empty()) {
      scheme_ = {"groups", "The groups were given.", {data_.groups.begin(), data_.groups.end()}};
    } else if (cv == Cv::shuffled) {
      scheme_.reason = "cv asked for shuffled folds.";
    } else if (const auto places = Overlaps(data_.x, sample()).places(monitor);
               places || cv == Cv::runs) {
      scheme_ = {
          "runs", places ? "The series are windows that overlap." : "cv asked for runs.",
          runs_of_series(sample(), data_.x.size(), places.value_or(std::vector<std::size_t>())),
          true};
    } else {
      scheme_.reason = "The series do not overlap.";
    }
  }

  Folds make_folds(const Sample& some, Span<const std::int64_t> groups, std::size_t size,
                   std::uint64_t seed) const {
    std::vector<std::uint64_t> identities;
    identities.reserve(some.rows.size());
    for (const Row& row : some.rows) identities.push_back(identities_[row.index]);
    return {some, identities, groups, size, subkey(seed, Stream::folds)};
  }

  void measure_lengths() {
    std::vector<std::size_t> lengths;
    for (const Row& row : sample().rows) lengths.push_back(signal(row).given_length());
    std::sort(lengths.begin(), lengths.end());
    parts_.usual_length = lengths[lengths.size() / 2];
    parts_.one_length = lengths.front() == lengths.back();
  }

  void load(const char* name, Monitor& monitor) {
    check_case_values(parts_, data_.case_values.x, data_.x.size(), name);
    name_ = name;
    signals_.resize(data_.x.size());
    identities_.resize(data_.x.size());
    std::vector<std::size_t> indices;  // In order, so that an error names the first bad series.
    for (const Row& row : sample().rows) indices.push_back(row.index);
    std::sort(indices.begin(), indices.end());
    shortest_ = indices[0];
    for (const std::size_t i : indices) {
      monitor.poll();
      signals_[i].load(data_.x[i], parts_.n_channels, parts_.resampling, {name, i});
      signals_[i].load_case_values(data_.case_values.x, i);
      for (const Span<const double> some : {signals_[i].values(), signals_[i].case_values()}) {
        for (const double value : some)
          identities_[i] = hash_combine(identities_[i], value_bits(value));
      }
      equal_lengths_ &= signals_[i].length() == shortest();
      if (signals_[i].length() < shortest()) shortest_ = i;
    }
  }

  const SeriesDataset& data_;
  TrainingTargets targets_;
  SeriesParts parts_;
  Scheme scheme_;
  const char* name_ = nullptr;
  std::vector<Signal> signals_;
  std::vector<std::uint64_t> identities_;
  std::size_t shortest_ = 0;
  bool equal_lengths_ = true;
};

/// What every learner of series starts from.
struct SeriesFit {
  SeriesFit(const Options& given, const SeriesDataset& data, const SeriesDataset* plan,
            const Progress& progress)
      : options(given),
        monitor(progress),
        executor{thread_count(given.n_jobs), monitor},
        seed(resolve_seed(given)),
        training(given, data, monitor) {
    if (plan != nullptr) validation.emplace(given, *plan, training, monitor);
  }

  const Options& options;
  Monitor monitor;
  Executor executor;
  std::uint64_t seed;
  TrainingSeries training;
  std::optional<TrainingSeries> validation;
};

}  // namespace stillwood::detail
