#include "stillwood/series/predict/stream.hpp"

#include <string>

#include "series_bridge.hpp"

using namespace stillwood;
using namespace stillwood::c;

static_assert(STILLWOOD_DEFAULT_MEMORY == SeriesStream::default_memory);

struct stillwood_stream {
  SeriesStream stream;
};

stillwood_status stillwood_stream_create(const stillwood_model* model, size_t memory,
                                         stillwood_stream** stream) {
  return stillwood_stream_create_with(model, memory, nullptr, stream);
}

stillwood_status stillwood_stream_create_with(const stillwood_model* model, size_t memory,
                                              const stillwood_stream_options* options,
                                              stillwood_stream** stream) {
  return create(stream, "stream", [&] {
    const stillwood_stream_options given =
        options == nullptr ? stillwood_stream_options{} : *options;
    const Span<const double> values =
        span_of(given.case_values, given.n_case_values, "case_values");
    return SeriesStream(model_of(model), unless_zero(memory),
                        {unless_zero(given.window),
                         std::max<size_t>(given.step, 1),
                         {values.begin(), values.end()}});
  });
}

void stillwood_stream_free(stillwood_stream* stream) { delete stream; }

stillwood_status stillwood_stream_update(stillwood_stream* stream, const stillwood_table* samples,
                                         double* out, size_t capacity) {
  return guard([&] {
    non_null(stream, "stream")
        ->stream.update(table_of(samples, "samples"), span_of(out, capacity, "out"));
  });
}

stillwood_status stillwood_stream_novelty(const stillwood_stream* stream, double* novelty) {
  return guard(
      [&] { *non_null(novelty, "novelty") = non_null(stream, "stream")->stream.novelty(); });
}

stillwood_status stillwood_stream_reset(stillwood_stream* stream) {
  return guard([&] { non_null(stream, "stream")->stream.reset(); });
}

stillwood_status stillwood_stream_state(const stillwood_stream* stream, char* out, size_t capacity,
                                        size_t* size) {
  return guard([&] {
    const std::string state = non_null(stream, "stream")->stream.state();
    deliver(state.size(), [&](size_t i) { return state[i]; }, out, capacity, size);
  });
}

stillwood_status stillwood_stream_restore(stillwood_stream* stream, const char* state,
                                          size_t size) {
  return guard(
      [&] { non_null(stream, "stream")->stream.restore({non_null(state, "state"), size}); });
}
