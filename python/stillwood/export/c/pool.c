// A channel past the last is a mixture of several.
static double model_channel_sample(const model_input* in, uint32_t channel, uint32_t t) {
#if HAS_MIXTURES
  if (channel >= MODEL_N_CHANNELS) {
    const uint32_t end = model_mixture_start(channel - MODEL_N_CHANNELS + 1);
    double sum = 0;
    for (uint32_t term = model_mixture_start(channel - MODEL_N_CHANNELS); term < end; ++term) {
      sum += model_mixture_weight(term) * model_sample(in, model_mixture_channel(term), t);
    }
    return sum < -1e100 ? -1e100 : sum > 1e100 ? 1e100 : sum;
  }
#endif
  return model_sample(in, channel, t);
}

// The size is 0 if the channel has no values.
static void model_make_view(const model_input* in, uint32_t channel, uint32_t kind,
                            model_view* view) {
  const uint32_t n = $seen_length;
  double* const x = view->values;
  x[0] = model_channel_sample(in, channel, 0);
  view->size = isnan(x[0]) ? 0 : n;
  for (uint32_t t = 1; t < view->size; ++t) x[t] = model_channel_sample(in, channel, t);
  if (view->size == 0 || kind == model_values_view) return;
#if HAS_PLAIN_SPECTRUM
  if (kind == model_spectrum_view) view->size = model_plain_spectrum(x, n, view->scratch);
#endif
#if HAS_TAPERED
  if (kind > model_spectrum_view) view->size = model_tapered_spectrum(x, n, view->scratch, kind);
#endif
  if (kind >= model_spectrum_view) return;
  const uint32_t lost = kind == model_second_difference_view ? 2 : 1;
  double* const out = view->scratch;
  out[0] = 0;
  for (uint32_t t = 0; t + lost < n; ++t) {
    const uint32_t first = t < 2 ? 0 : t - 2;
    const uint32_t last = t + 3 < n ? t + 3 : n - 1;
    const double step = x[t + 1] - x[t];
    out[t] = kind == model_difference_view            ? step
             : kind == model_absolute_difference_view ? fabs(step)
             : kind == model_second_difference_view   ? x[t + 2] - x[t + 1] - step
                                                      : (x[last] - x[first]) / (last - first);
  }
  view->size = n > lost ? n - lost : 1;
  for (uint32_t t = 0; t < view->size; ++t) x[t] = out[t];
}

#if HAS_RUNNING_SUMS
// Fills the scratch space with the sums that model_range_mean reads.
static void model_running_sums(model_view* view) {
  view->scratch[0] = 0;
  for (uint32_t t = 0; t < view->size; ++t) {
    view->scratch[t + 1] = view->scratch[t] + (view->values[t] - view->values[0]);
  }
}

static double model_range_mean(const model_view* view, uint32_t begin, uint32_t size) {
  return view->values[0] + (view->scratch[begin + size] - view->scratch[begin]) / size;
}

#endif
#if HAS_MOTIFS
// The mean of one of `n` equal segments of the view. In these units, their borders are whole.
static double model_segment_mean(const model_view* view, uint32_t segment, uint32_t n) {
  const uint32_t begin = segment * view->size;
  const uint32_t end = begin + view->size;
  const double first = view->values[begin / n];
  double sum = 0;
  for (uint32_t t = begin / n; t * n < end; ++t) {
    const uint32_t overlap = (end < t * n + n ? end : t * n + n) - (begin > t * n ? begin : t * n);
    sum += overlap * (view->values[t] - first);
  }
  return first + sum / view->size;
}

// Slides a short pattern along the view. A window is centred and scaled in doubles, and compared in
// floats. The statistic is 0 for the least distance, 1 for the share of matches, 2 for the place.
static double model_motif_test(model_view* view, uint32_t motif, uint32_t statistic) {
  const uint32_t levels = model_motif_start(motif) + 1;
  const uint32_t n_points = model_motif_start(motif + 1) - levels;
  const uint32_t width = model_motif_width(motif);
  const uint32_t stride = model_motif_stride(motif);
  const uint32_t invariance = model_motif_invariance(motif);
  const double unit = model_motif_unit(motif);
  const int squeezed = width > view->size / n_points;
  const uint32_t span = squeezed ? view->size : n_points * width;
  const uint32_t n_windows = (view->size - span) / stride + 1;
  double low = view->values[0];
  double high = low;
  for (uint32_t t = 0; t < view->size; ++t) {
    if (view->values[t] < low) low = view->values[t];
    if (view->values[t] > high) high = view->values[t];
  }
  double least_squares = (high - low) / 1048576 * ((high - low) / 1048576);
  if (least_squares < 2.2250738585072014e-308) least_squares = 2.2250738585072014e-308;
  model_running_sums(view);

  float least = (float)INFINITY;
  uint32_t nearest = 0;
  uint32_t n_matches = 0;
  for (uint32_t start = 0; start < n_windows * stride; start += stride) {
    double points[$most_points] = {0};
    for (uint32_t j = 0; j < n_points; ++j) {
      points[j] = squeezed     ? model_segment_mean(view, j, n_points)
                  : width == 1 ? view->values[start + j]
                               : model_range_mean(view, start + j * width, width);
    }
    const double first = invariance > 0 ? points[0] : model_motif_centre(motif);
    double mean = 0;
    for (uint32_t j = 0; invariance > 0 && j < n_points; ++j) mean += points[j] - first;
    mean /= n_points;
    double squares = least_squares;
    for (uint32_t j = 0; j < n_points; ++j) {
      points[j] = points[j] - first - mean;
      squares += points[j] * points[j];
    }
    const double scale = invariance == 2 ? unit / sqrt(squares) : unit;
    float sum = 0;
    for (uint32_t j = 0; j < n_points; ++j) {
      const float gap = (float)model_motif_level(levels + j) - (float)(points[j] * scale);
      sum += gap * gap;
    }
    if (sum < least) nearest = start;
    if (sum < least) least = sum;
    if (sum <= (float)model_motif_level(levels - 1)) ++n_matches;
  }
  if (statistic == 1) return (double)n_matches / n_windows;
  if (statistic == 2) return ((double)nearest / view->size + (double)(nearest + span) / view->size) / 2;
  return sqrt((double)(least < 3.4028235e38f ? least : 3.4028235e38f) / unit / unit);
}

#endif
#if HAS_INTERVALS
enum {
  model_quantile,
  model_mean,
  model_minimum,
  model_maximum,
  model_prominence,
  model_deviation,
  model_slope,
  model_crest_factor,
  model_kurtosis
};

#if HAS_QUANTILES
// The value that would have this place if they were sorted, by Hoare's selection.
static double model_select(double* x, int32_t size, int32_t place) {
  for (int32_t low = 0, high = size - 1; low < high;) {
    const double pivot = x[place];
    int32_t i = low;
    int32_t j = high;
    while (i <= j) {
      while (x[i] < pivot) ++i;
      while (pivot < x[j]) --j;
      if (i > j) break;
      const double swapped = x[i];
      x[i++] = x[j];
      x[j--] = swapped;
    }
    if (j < place) low = i;
    if (place < i) high = j;
  }
  return x[place];
}

#endif
static double model_interval_test(model_view* view, uint32_t test, uint32_t statistic) {
  uint32_t begin = (uint32_t)(model_interval_end(2 * test) * view->size);
  const uint32_t end = (uint32_t)(model_interval_end(2 * test + 1) * view->size);
  if (begin >= view->size) begin = view->size - 1;
  const uint32_t size = end > begin ? end - begin : 1;
  const double* const x = view->values + begin;
  double low = x[0];
  double high = low;
  double mean = 0;
  for (uint32_t t = 0; t < size; ++t) {
    if (x[t] < low) low = x[t];
    if (x[t] > high) high = x[t];
    mean += x[t] - x[0];
  }
  mean = x[0] + mean / size;
#if HAS_QUANTILES
  if (statistic == model_quantile) {
    const uint32_t place = (uint32_t)(model_interval_quantile(test) * size);
    model_running_sums(view);
    mean = low == high ? low : model_range_mean(view, begin, size);
    for (uint32_t t = 0; t < size; ++t) view->scratch[t] = x[t];
    const double value =
        model_select(view->scratch, (int32_t)size, (int32_t)(place < size ? place : size - 1));
    return model_interval_centred(test) ? value - mean : value;
  }
#endif
  const double centre = model_interval_centred(test) ? mean : 0;
  if (statistic == model_mean) return mean - centre;
  if (statistic == model_minimum) return low - centre;
  if (statistic == model_maximum) return high - centre;
  if (statistic == model_prominence) return (mean > 0 ? high / mean : 0) - centre;
  const double range = high - low;
  const double count = size;
  if (range < 1e-290) return -centre;
  double squares = 0;
  double fourths = 0;
  double trend = 0;
  for (uint32_t t = 0; t < size; ++t) {
    const double z = (x[t] - mean) * (1 / range);
    squares += z * z;
    fourths += z * z * (z * z);
    trend += z * ((1 - count) / 2 + t);
  }
  if (statistic == model_kurtosis) return count * fourths / (squares * squares) - centre;
  if (statistic == model_slope) return range * (trend / (count * (count * count - 1) / 12)) - centre;
  const double deviation = range * sqrt(squares / count);
  if (statistic == model_deviation) return deviation - centre;
  return (high - mean > mean - low ? high - mean : mean - low) / deviation - centre;
}

#endif
// The tests on motifs come first, and then those on intervals. Neighbours share their view.
static void model_compute_features(model_input* in) {
  model_view view;
  for (uint32_t f = 0; f < $n_tests; ++f) {
    const uint32_t channel = model_test_channel(f);
    const uint32_t kind = model_test_view(f);
    if (f == 0 || channel != model_test_channel(f - 1) || kind != model_test_view(f - 1)) {
      model_make_view(in, channel, kind, &view);
    }
    in->features[f] = (double)NAN;
    if (view.size == 0) continue;
#if HAS_MOTIFS
    if (f < $n_motif_tests) {
      in->features[f] = model_motif_test(&view, model_test_motif(f), model_test_statistic(f));
      continue;
    }
#endif
#if HAS_INTERVALS
    in->features[f] = model_interval_test(&view, f - $n_motif_tests, model_test_statistic(f));
#endif
  }
}

static double model_feature(const model_input* in, uint32_t feature) { return in->features[feature]; }

static double model_value(const model_input* in, uint32_t question) {
  return model_feature(in, question >> 3);
}

