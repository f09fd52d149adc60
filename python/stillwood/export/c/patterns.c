typedef struct {
  const $real* series;
  uint32_t stride;  // From one channel to the next.
  uint32_t length;  // Without padding.
} model_input;

// A gap is bridged by a straight line, or at an end takes the nearest value.
static double model_bridged(const $real* x, uint32_t length, uint32_t t) {
  if (!isnan(x[t])) return (double)x[t];
  uint32_t before = t;
  uint32_t after = t;
  while (before > 0 && isnan(x[before])) --before;
  while (after + 1 < length && isnan(x[after])) ++after;
  const double from = (double)x[before];
  const double to = (double)x[after];
  if (isnan(from) || isnan(to)) return isnan(from) ? to : from;
  return from + (to - from) * ((double)(t - before) / (after - before));
}

// Sample t of a channel as the tree sees it. Nothing is stored, so any length takes the same stack.
static double model_sample(const $real* x, uint32_t length, uint32_t t) {
#if HAS_INTERPOLATION
  const uint64_t place = (uint64_t)t * (length - 1);
  const uint32_t at = (uint32_t)(place / $n_steps);
  const uint32_t rest = (uint32_t)(place % $n_steps);
  const double from = model_bridged(x, length, at);
  if (rest == 0) return from;
  return from + (model_bridged(x, length, at + 1) - from) * ((double)rest / $n_steps);
#else
#if HAS_SEGMENT_MEANS
  // In these units a given sample is $n_points long and a segment `length`, so borders are whole.
  const uint64_t begin = (uint64_t)t * length;
  const uint64_t end = begin + length;
  uint32_t at = (uint32_t)(begin / $n_points);
  const double first = model_bridged(x, length, at);
  double sum = 0;
  for (uint64_t from = begin; from < end; ++at) {
    const uint64_t next = (uint64_t)(at + 1) * $n_points;
    const uint64_t to = next < end ? next : end;
    sum += (uint32_t)(to - from) * (model_bridged(x, length, at) - first);
    from = to;
  }
  return first + sum / length;
#else
  return model_bridged(x, length, t);
#endif
#endif
}

// The sums of the centred samples before `at`, and of their squares.
typedef struct {
  double sum;
  double squares;
  uint32_t at;
} model_border;

static void model_advance(model_border* border, const $real* x, uint32_t length, double centre) {
  const double value = model_sample(x, length, border->at++) - centre;
  border->sum += value;
  border->squares += value * value;
}

// The squared error of a part whose segments lie between these borders.
static double model_part_cost(uint32_t part, const model_border* borders, double centre) {
  const uint32_t first = model_part_start(part);
  const uint32_t size = model_part_start(part + 1) - first;
  double cost = 0;
  for (uint32_t s = 0; s < size; ++s) {
    const double level = model_segment_level(first + s) - centre;
    cost += model_segment_length(first + s) * (level * level);
  }
  cost += borders[size].squares - borders[0].squares;
  double last = 0;
  for (uint32_t s = 0; s <= size; ++s) {
    const double level = s < size ? model_segment_level(first + s) - centre : 0;
    cost += 2 * (level - last) * borders[s].sum;
    last = level;
  }
  return cost;
}

// The least squared error of a pattern over all placements of its parts, in order and without
// overlap; NaN if the series is too short for it, or its channel has no values.
//
// The pattern slides along once, with its parts end to end. A part's shift is how far it has slid,
// and the shifts of a placement never fall. So the best placement of the first k parts either stays
// as it was, or is the best of k - 1 parts with part k at the present shift.
static double model_value(const model_input* in, uint32_t question) {
  const uint32_t pattern = question >> 3;
  const $real* const x = in->series + model_pattern_channel(pattern) * in->stride;
  const uint32_t length = $seen_length;
  const uint32_t parts = model_pattern_start(pattern);
  const uint32_t n_parts = model_pattern_start(pattern + 1) - parts;
  const uint32_t segments = model_part_start(parts);
  const uint32_t n_segments = model_part_start(parts + n_parts) - segments;

  const double origin = model_sample(x, in->length, 0);
  if (isnan(origin)) return origin;
  double centre = 0;
  for (uint32_t t = 0; t < length; ++t) centre += model_sample(x, in->length, t) - origin;
  centre = origin + centre / length;

  model_border borders[$most_segments + 1];
  borders[0].sum = borders[0].squares = borders[0].at = 0;
  for (uint32_t s = 0; s < n_segments; ++s) {
    const uint32_t end = borders[s].at + model_segment_length(segments + s);
    if (end > length) return (double)NAN;
    borders[s + 1] = borders[s];
    while (borders[s + 1].at < end) model_advance(&borders[s + 1], x, in->length, centre);
  }

  double least[$most_parts];
  // A triangle, whose row k has the shifts in the best placement of parts 0 to k.
  uint32_t shifts[$most_parts * ($most_parts + 1) / 2] = {0};
  for (uint32_t shift = 0;; ++shift) {
    double before = 0;
    for (uint32_t k = 0; k < n_parts; ++k) {
      const model_border* const own = borders + (model_part_start(parts + k) - segments);
      const double cost = before + model_part_cost(parts + k, own, centre);
      if (shift == 0 || cost < least[k]) {
        const uint32_t row = k * (k + 1) / 2;
        for (uint32_t j = 0; j < k; ++j) shifts[row + j] = shifts[row - k + j];
        shifts[row + k] = shift;
        least[k] = cost;
      }
      before = least[k];
    }
    if (borders[n_segments].at == length) break;
    for (uint32_t s = 0; s <= n_segments; ++s) model_advance(&borders[s], x, in->length, centre);
  }

  // Running sums lose digits, so the distance is summed afresh where the parts lie.
  double distance = 0;
  for (uint32_t k = 0, t = 0; k < n_parts; ++k) {
    const uint32_t shift = shifts[n_parts * (n_parts - 1) / 2 + k];
    for (uint32_t s = model_part_start(parts + k); s < model_part_start(parts + k + 1); ++s) {
      for (const uint32_t end = t + model_segment_length(s); t < end; ++t) {
        const double error = model_sample(x, in->length, shift + t) - model_segment_level(s);
        distance += error * error;
      }
    }
  }
  return distance;
}

