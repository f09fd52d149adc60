// Writes the model's outputs.
static void model_evaluate(model_input* in, $work* scores) {
  model_node root = {0, 0, 0};
  uint32_t tree = 0;
#if HAS_OBLIQUE
  model_standardise(in);
#endif
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) scores[k] = 0;
#if HAS_SUMS
  for (; tree < $n_summed_trees; ++tree) {
    root.size = model_tree_size(tree);
    const uint32_t first_step = model_leaf_of(in, root) * $steps_per_leaf;
    for (uint32_t k = 0; k < $steps_per_leaf; ++k)
      scores[model_tree_score(tree) + k] += model_leaf_step(first_step + k);
    root.test += root.size;
    root.leaf += root.size + 1;
  }
#endif
#if HAS_MEANS
  root.leaf = 0;
  for (uint32_t mean = 0; mean < $n_means; ++mean) {
    $work sums[MODEL_N_OUTPUTS] = {0};
    for (; tree < model_mean_end(mean); ++tree) {
      const $work weight = model_tree_weight(tree - $n_summed_trees);
      root.size = model_tree_size(tree);
#if HAS_SOFT
      model_add_soft_tree(in, root, weight, sums);
#else
      model_add_leaf(model_leaf_of(in, root), weight, sums);
#endif
      root.test += root.size;
      root.leaf += root.size + 1;
    }
    for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
      $work score = sums[k] / model_mean_total(mean);
#if HAS_LOG
      score += model_floor(k);
      score = score > 0 ? log$f(score) : -($work)INFINITY;
      if (score < $least_log) score = $least_log;
#else
#if HAS_CLASSES
      if (score > 1) score = 1;  // By rounding.
#endif
#endif
      scores[k] += model_mean_weight(mean) * score;
    }
  }
#endif
#if HAS_LINEAR
  for (uint32_t line = 0; line < $n_lines; ++line) {
    const double step = model_feature(in, model_line_feature(line)) - model_line_centre(line);
    const double z = step / model_line_scale(line);
    const double bound = model_line_bound(line);
    const float input = isnan(z) ? 0 : (float)(z < -bound ? -bound : z > bound ? bound : z);
    scores[model_line_score(line)] += model_line_weight(line) * (double)input;
  }
#endif
#if HAS_OFFSETS
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) scores[k] += model_offset(k);
#endif
#if HAS_SOFTMAX
  $work top = scores[0];
  $work total = 0;
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) top = scores[k] > top ? scores[k] : top;
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    scores[k] = scores[k] < top ? exp$f(scores[k] - top) : 1;
    total += scores[k];
  }
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) scores[k] /= total;
#endif
#if HAS_EXP
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    scores[k] = exp$f(scores[k]);
    if (scores[k] > $largest) scores[k] = $largest;
  }
#endif
#if HAS_CLIP
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    if (scores[k] < model_range(0)) scores[k] = model_range(0);
    if (scores[k] > model_range(1)) scores[k] = model_range(1);
  }
#endif
}

#if HAS_SERIES
int model_predict_series(const $real* series, uint32_t length, $real* out) {
  model_input in;
  double scores[MODEL_N_OUTPUTS];
  const int usable = model_read(&in, series, length);
#if HAS_POOL
  if (usable) model_compute_features(&in);
#endif
  if (usable) model_evaluate(&in, scores);
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) out[k] = usable ? ($real)scores[k] : ($real)NAN;
  return !usable;
}

void model_predict(const $real* row, $real* out) {
  (void)model_predict_series(row, MODEL_LENGTH, out);
}
#else
void model_predict(const $real* row, $real* out) {
  model_input in;
  $work scores[MODEL_N_OUTPUTS];
#if HAS_NOISE
  double noisy[MODEL_N_FEATURES];
  double sums[MODEL_N_OUTPUTS] = {0};
  in.row = noisy;
  for (uint32_t draw = 0; draw < $n_draws; ++draw) {
    for (uint32_t f = 0; f < MODEL_N_FEATURES; ++f) {
      const double value = (double)row[f] + model_noise(draw * MODEL_N_FEATURES + f);
      noisy[f] = value > $largest ? $largest : value < -$largest ? -$largest : value;
    }
    model_evaluate(&in, scores);
    for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) sums[k] += scores[k];
  }
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) out[k] = ($real)(sums[k] / $n_draws);
#else
  in.row = row;
  model_evaluate(&in, scores);
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) out[k] = ($real)scores[k];
#endif
}
#endif

