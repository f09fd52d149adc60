// The sums of the centred samples before `at`, and of their squares.
typedef struct {
  double sum;
  double squares;
  uint32_t at;
} model_border;

static void model_advance(model_border* border, const model_input* in, uint32_t channel,
                          double centre) {
  const double value = model_sample(in, channel, border->at++) - centre;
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
  const uint32_t channel = model_pattern_channel(pattern);
  const uint32_t length = $seen_length;
  const uint32_t parts = model_pattern_start(pattern);
  const uint32_t n_parts = model_pattern_start(pattern + 1) - parts;
  const uint32_t segments = model_part_start(parts);
  const uint32_t n_segments = model_part_start(parts + n_parts) - segments;

  const double origin = model_sample(in, channel, 0);
  if (isnan(origin)) return origin;
  double centre = 0;
  for (uint32_t t = 0; t < length; ++t) centre += model_sample(in, channel, t) - origin;
  centre = origin + centre / length;

  model_border borders[$most_segments + 1];
  borders[0].sum = borders[0].squares = borders[0].at = 0;
  for (uint32_t s = 0; s < n_segments; ++s) {
    const uint32_t end = borders[s].at + model_segment_length(segments + s);
    if (end > length) return (double)NAN;
    borders[s + 1] = borders[s];
    while (borders[s + 1].at < end) model_advance(&borders[s + 1], in, channel, centre);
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
    for (uint32_t s = 0; s <= n_segments; ++s) model_advance(&borders[s], in, channel, centre);
  }

  // Running sums lose digits, so the distance is summed afresh where the parts lie.
  double distance = 0;
  for (uint32_t k = 0, t = 0; k < n_parts; ++k) {
    const uint32_t shift = shifts[n_parts * (n_parts - 1) / 2 + k];
    for (uint32_t s = model_part_start(parts + k); s < model_part_start(parts + k + 1); ++s) {
      for (const uint32_t end = t + model_segment_length(s); t < end; ++t) {
        const double error = model_sample(in, channel, shift + t) - model_segment_level(s);
        distance += error * error;
      }
    }
  }
  return distance;
}

