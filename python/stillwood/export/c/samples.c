typedef struct {
  const $real* series;
  uint32_t stride;  // From one channel to the next.
  uint32_t length;  // Without padding.
#if HAS_POOL
  const double* ring;  // A stream's samples, in place of the series.
  uint32_t oldest;
  double features[$n_tests];
#endif
} model_input;

static double model_given(const model_input* in, uint32_t channel, uint32_t t) {
#if HAS_POOL
  if (in->ring) return in->ring[channel * MODEL_LENGTH + (in->oldest + t) % MODEL_LENGTH];
#endif
  return (double)in->series[channel * in->stride + t];
}

// A gap is bridged by a straight line, or at an end takes the nearest value.
static double model_bridged(const model_input* in, uint32_t channel, uint32_t t) {
  double from = model_given(in, channel, t);
  double to = from;
  if (!isnan(from)) return from;
  uint32_t before = t;
  uint32_t after = t;
  while (before > 0 && isnan(from)) from = model_given(in, channel, --before);
  while (after + 1 < in->length && isnan(to)) to = model_given(in, channel, ++after);
  if (isnan(from) || isnan(to)) return isnan(from) ? to : from;
  return from + (to - from) * ((double)(t - before) / (after - before));
}

// Sample t of a channel as the model sees it. Nothing is stored.
static double model_sample(const model_input* in, uint32_t channel, uint32_t t) {
#if HAS_INTERPOLATION
  const uint64_t place = (uint64_t)t * (in->length - 1);
  const uint32_t at = (uint32_t)(place / $n_steps);
  const uint32_t rest = (uint32_t)(place % $n_steps);
  const double from = model_bridged(in, channel, at);
  if (rest == 0) return from;
  return from + (model_bridged(in, channel, at + 1) - from) * ((double)rest / $n_steps);
#else
#if HAS_SEGMENT_MEANS
  // In these units a given sample is $n_points long and a segment `length`, so borders are whole.
  const uint64_t begin = (uint64_t)t * in->length;
  const uint64_t end = begin + in->length;
  uint32_t at = (uint32_t)(begin / $n_points);
  const double first = model_bridged(in, channel, at);
  double sum = 0;
  for (uint64_t from = begin; from < end; ++at) {
    const uint64_t next = (uint64_t)(at + 1) * $n_points;
    const uint64_t to = next < end ? next : end;
    sum += (uint32_t)(to - from) * (model_bridged(in, channel, at) - first);
    from = to;
  }
  return first + sum / in->length;
#else
  return model_bridged(in, channel, t);
#endif
#endif
}

// Returns whether the library would take the series.
static int model_read(model_input* in, const $real* series, uint32_t length) {
  int usable = length >= $least_given;
  in->series = series;
  in->stride = length;
  in->length = 0;
  for (uint32_t channel = 0; channel < MODEL_N_CHANNELS; ++channel) {
    for (uint32_t t = 0; t < length; ++t) {
      const double value = (double)series[channel * length + t];
      if (!isnan(value) && t >= in->length) in->length = t + 1;
      if (fabs(value) > 1e100) usable = 0;
    }
  }
  if (in->length == 0) usable = 0;
  if (in->length < $least_given) in->length = $least_given;  // NaN up to there is a gap.
#if HAS_POOL
  in->ring = 0;
  in->oldest = 0;
#endif
#if HAS_LONGEST
  if (in->length > MODEL_LENGTH) usable = 0;
#endif
  return usable;
}

