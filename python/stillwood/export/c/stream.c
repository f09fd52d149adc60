static void model_stream_forget(model_stream* stream) {
  stream->next = stream->n_instants = stream->wait = 0;
  stream->n_predictions = stream->next_prediction = 0;
}

void model_stream_reset(model_stream* stream) {
  model_stream_forget(stream);
  for (uint32_t channel = 0; channel < MODEL_N_CHANNELS; ++channel) stream->ages[channel] = 0;
}

// A gap repeats its channel's last value until it closes, and is then redrawn as a line. Returns
// whether the channel has had a sample within the window.
static int model_stream_append(model_stream* stream, uint32_t channel, double value) {
  double* const ring = stream->ring + channel * MODEL_LENGTH;
  const uint32_t age = stream->ages[channel];
  if (isnan(value)) {
    if (age < MODEL_LENGTH) ++stream->ages[channel];
    const int holds = age + 1 < MODEL_LENGTH && stream->n_instants > 0;
    ring[stream->next] = holds ? ring[(stream->next + MODEL_LENGTH - 1) % MODEL_LENGTH] : value;
    return age + 1 < MODEL_LENGTH;
  }
  for (uint32_t back = 1; age < MODEL_LENGTH && back <= age && back <= stream->n_instants; ++back) {
    double* const held = &ring[(stream->next + MODEL_LENGTH - back) % MODEL_LENGTH];
    const double line = value + (*held - value) * back / (age + 1);
    const double low = *held < value ? *held : value;
    const double high = *held < value ? value : *held;
    *held = line < low ? low : line > high ? high : line;
  }
  stream->ages[channel] = 0;
  ring[stream->next] = value;
  return 1;
}

static void model_stream_predict(model_stream* stream) {
  model_input in;
  in.series = 0;
  in.stride = in.length = MODEL_LENGTH;
  in.ring = stream->ring;
  in.oldest = stream->next;
  model_compute_features(&in);
  model_evaluate(&in, stream->predictions[stream->next_prediction]);
#if HAS_NOVELTY
  stream->novelty = model_novelty_of(&in);
#endif
  stream->next_prediction = (stream->next_prediction + 1) % MODEL_MEMORY;
  if (stream->n_predictions < MODEL_MEMORY) ++stream->n_predictions;
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    double sum = 0;
    for (uint32_t i = 0; i < stream->n_predictions; ++i) sum += stream->predictions[i][k];
    stream->means[k] = sum / stream->n_predictions;
  }
}

int model_stream_update(model_stream* stream, const $real* samples, $real* out) {
  int alive = 0;
  for (uint32_t channel = 0; channel < MODEL_N_CHANNELS; ++channel) {
    if (fabs((double)samples[channel]) > 1e100) return -1;
  }
  for (uint32_t channel = 0; channel < MODEL_N_CHANNELS; ++channel) {
    alive |= model_stream_append(stream, channel, (double)samples[channel]);
  }
  stream->next = (stream->next + 1) % MODEL_LENGTH;
  if (stream->n_instants < MODEL_LENGTH) ++stream->n_instants;
  if (!alive) model_stream_forget(stream);
  const int is_full = stream->n_instants == MODEL_LENGTH;
  const int predicts = is_full && stream->wait == 0;
  if (is_full) stream->wait = (predicts ? MODEL_STEP : stream->wait) - 1;
  if (predicts) model_stream_predict(stream);
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    out[k] = stream->n_predictions > 0 ? ($real)stream->means[k] : ($real)NAN;
  }
  return predicts;
}

