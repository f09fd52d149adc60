// A series' excess on a test is its distance from a regime's usual value, in reaches. Its score is
// the fourth root of their mean fourth power, in the regime where that is least.
static double model_novelty_of(const model_input* in) {
  double least = (double)INFINITY;
  for (uint32_t regime = 0; regime < $n_regimes; ++regime) {
    float sums[16] = {0};
    for (uint32_t i = 0; i < $n_watched; ++i) {
      const uint32_t at = regime * $n_watched + i;
      const double value = in->features[model_watched_test(i)];
      const double packed = value == 0 && model_watched_never_zero(i)
                                ? -1e30
                                : (value - model_watched_centre(i)) * model_watched_unit(i);
      const float step =
          (float)(packed < -1e30 ? -1e30 : packed > 1e30 ? 1e30 : packed) - (float)model_usual(at);
      const float most = (float)model_per_above(at) == $no_reach ? $change : $most_excess;
      float excess =
          step > 0 ? step * (float)model_per_above(at) : -step * (float)model_per_below(at);
      if (excess > most) excess = most;
      if (isnan(step)) excess = model_watched_gaps(i) ? 0 : $most_excess;
      sums[i % 16] += excess * excess * (excess * excess);
    }
    double sum = 0;
    for (uint32_t lane = 0; lane < 16; ++lane) sum += (double)sums[lane];
    if (sum < least) least = sum;
  }
  const double score = sqrt(sqrt(least / $n_watched));
  uint32_t n_less = 0;
  while (n_less < $n_held_out && model_held_out(n_less) < score) ++n_less;
  return (double)n_less / $n_held_out;
}

$real model_novelty(const $real* series, uint32_t length) {
  model_input in;
  if (!model_read(&in, series, length)) return ($real)NAN;
  model_compute_features(&in);
  return ($real)model_novelty_of(&in);
}

$real model_stream_novelty(const model_stream* stream) {
  return stream->n_predictions > 0 ? ($real)stream->novelty : ($real)NAN;
}

