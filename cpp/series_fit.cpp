#include "series_bridge.hpp"
#include "stillwood/learn/fit_series.hpp"

using namespace stillwood;
using namespace stillwood::c;

struct stillwood_series_dataset {
  SeriesDataset data;
};

namespace {

template <class Handle>
auto& data_of(Handle* dataset) {
  return non_null(dataset, "dataset")->data;
}

}  // namespace

stillwood_status stillwood_series_dataset_create(const stillwood_table* series, size_t size,
                                                 stillwood_series_dataset** dataset) {
  return create(dataset, "dataset", [&] {
    SeriesDataset data;
    data.x = tables_of(series, size);
    return data;
  });
}

void stillwood_series_dataset_free(stillwood_series_dataset* dataset) { delete dataset; }

stillwood_status stillwood_series_dataset_set_labels(stillwood_series_dataset* dataset,
                                                     const int32_t* labels, size_t size) {
  return guard([&] { data_of(dataset).labels = span_of(labels, size, "labels"); });
}

stillwood_status stillwood_series_dataset_set_targets(stillwood_series_dataset* dataset,
                                                      const stillwood_table* targets) {
  return guard([&] { data_of(dataset).targets = table_of(targets, "targets"); });
}

stillwood_status stillwood_series_dataset_set_weights(stillwood_series_dataset* dataset,
                                                      const double* weights, size_t size) {
  return guard([&] { data_of(dataset).weights = span_of(weights, size, "weights"); });
}

stillwood_status stillwood_series_dataset_set_groups(stillwood_series_dataset* dataset,
                                                     const int64_t* groups, size_t size) {
  return guard([&] { data_of(dataset).groups = span_of(groups, size, "groups"); });
}

stillwood_status stillwood_series_dataset_set_class_names(stillwood_series_dataset* dataset,
                                                          const char* const* names, size_t size) {
  return guard([&] { data_of(dataset).classes = names_of(names, size); });
}

stillwood_status stillwood_series_dataset_set_channel_names(stillwood_series_dataset* dataset,
                                                            const char* const* names, size_t size) {
  return guard([&] { data_of(dataset).channel_names = names_of(names, size); });
}

stillwood_status stillwood_series_dataset_set_sample_rate(stillwood_series_dataset* dataset,
                                                          double rate) {
  return guard([&] { data_of(dataset).sample_rate = rate; });
}

stillwood_status stillwood_series_dataset_set_case_values(stillwood_series_dataset* dataset,
                                                          const stillwood_dataset* values) {
  return guard([&] { data_of(dataset).case_values = non_null(values, "values")->data; });
}

stillwood_status stillwood_fit_series(const stillwood_options* options,
                                      const stillwood_series_dataset* dataset,
                                      const stillwood_series_extras* extras,
                                      stillwood_model** model) {
  return stillwood_fit_series_out_of_bag(options, dataset, extras, model, nullptr, 0);
}

stillwood_status stillwood_fit_series_out_of_bag(const stillwood_options* options,
                                                 const stillwood_series_dataset* dataset,
                                                 const stillwood_series_extras* extras,
                                                 stillwood_model** model, double* out,
                                                 size_t capacity) {
  return create(model, "model", [&] {
    require(out == nullptr || capacity > 0, "out has room for no values");
    SeriesFitExtras given;
    given.out_of_bag = span_of(out, capacity, "out");
    if (extras != nullptr) {
      given.validation = extras->validation == nullptr ? nullptr : &extras->validation->data;
      given.progress = progress_of(extras->progress, extras->context);
    }
    return fit_series(non_null(options, "options")->options, data_of(dataset), given);
  });
}

stillwood_status stillwood_describe_classes(const stillwood_options* options,
                                            const stillwood_series_dataset* dataset,
                                            const stillwood_execution* execution,
                                            stillwood_class_description* out, size_t capacity,
                                            size_t* size, stillwood_segment* segments,
                                            size_t segment_capacity) {
  return guard([&] {
    std::vector<stillwood_class_description> descriptions;
    std::vector<stillwood_segment> all;
    for (const ClassDescription& d :
         describe_classes(non_null(options, "options")->options, data_of(dataset),
                          execution_of(execution).progress)) {
      const size_t before = all.size();
      append_segments(d.test.pattern, all);
      descriptions.push_back({d.label, d.test.channel, d.source, all.size() - before, d.threshold,
                              d.recall, d.precision});
    }
    deliver_all(descriptions, non_null(out, "out"), capacity, size);
    deliver_beside(all, segments, segment_capacity, "segments");
  });
}

stillwood_status stillwood_leaf_prototypes(const stillwood_model* model, size_t tree,
                                           const stillwood_series_dataset* dataset,
                                           const stillwood_execution* execution,
                                           stillwood_prototype* out, size_t capacity, size_t* size,
                                           double* values, size_t value_capacity) {
  return guard([&] {
    std::vector<stillwood_prototype> prototypes;
    std::vector<double> all;
    for (const Prototype& p : leaf_prototypes(model_of(model), data_of(dataset), capacity, tree,
                                              execution_of(execution).progress)) {
      prototypes.push_back({p.node, p.label, p.n_windows, p.n_of_class});
      all.insert(all.end(), p.mean.begin(), p.mean.end());
      all.insert(all.end(), p.deviation.begin(), p.deviation.end());
    }
    deliver_all(prototypes, out, capacity, size);
    deliver_beside(all, values, value_capacity, "values");
  });
}
