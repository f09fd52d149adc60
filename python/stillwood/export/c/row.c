typedef struct {
  const $cell* row;
#if HAS_OBLIQUE
  float axes[$n_axes];  // The standardised features that oblique tests read.
#endif
} model_input;

static $work model_feature(const model_input* in, uint32_t feature) {
#if HAS_ORDERED
  if (model_is_ordered(feature) && in->row[feature] < 0) return ($work)NAN;
#endif
  return ($work)in->row[feature];
}

#if HAS_OBLIQUE
static void model_standardise(model_input* in) {
  for (uint32_t axis = 0; axis < $n_axes; ++axis) {
    const double value = model_feature(in, model_axis_feature(axis));
    const double centre = model_axis_centre(axis);
    const double scale = model_axis_scale(axis);
    const double step = value - centre;
    const double z = isinf(step) ? value / scale - centre / scale : step / scale;
    in->axes[axis] = isnan(z) ? 0 : (float)(z < -1e6 ? -1e6 : z > 1e6 ? 1e6 : z);
  }
}

static double model_combine(const model_input* in, uint32_t combination) {
  double sum = 0;
  const uint32_t end = model_term_start(combination + 1);
  for (uint32_t term = model_term_start(combination); term < end; ++term) {
    sum += model_term_weight(term) * (double)in->axes[model_term_axis(term)];
  }
  return sum;
}

#endif
#if HAS_PAIRS
// Where a value is in an ascending list, counted from 1; 0 if it is not there.
static uint32_t model_place(uint32_t list, double value) {
  const uint32_t first = model_list_start(list);
  uint32_t low = first;
  uint32_t high = model_list_start(list + 1);
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (model_list_item(middle) <= value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > first && model_list_item(low - 1) == value ? low - first : 0;
}

#endif
#if HAS_DERIVED
static double model_derive(const model_input* in, uint32_t derived) {
  enum { ratio, product, sum, by_category, by_pair };
  const uint32_t kind = model_derived_kind(derived);
  const double a = model_feature(in, model_derived_operand(2 * derived));
  const double b = model_feature(in, model_derived_operand(2 * derived + 1));
  const uint32_t list = model_derived_list(4 * derived);
  const uint32_t values = model_list_start(list);
  if (kind == by_category) {
    const uint32_t n_codes = model_list_start(list + 1) - values - 1;
    return model_list_item(values + (a >= 0 && a < n_codes ? (uint32_t)a + 1 : 0));
  }
#if HAS_PAIRS
  if (kind == by_pair) {
    const uint32_t columns = model_derived_list(4 * derived + 2);
    const double width = model_list_start(columns + 1) - model_list_start(columns) + 1;
    const double cell =
        model_place(model_derived_list(4 * derived + 1), a) * width + model_place(columns, b);
    return model_list_item(values + model_place(model_derived_list(4 * derived + 3), cell));
  }
#endif
  const double value =
      kind == ratio ? a / b : kind == product ? a * b : a + model_list_item(values) * b;
  return isinf(value) ? (double)NAN : value;
}

#endif
// The value that a test compares.
static $work model_value(const model_input* in, uint32_t question) {
  const uint32_t source = question >> 3;
#if HAS_OBLIQUE
  if (question & 4) return model_combine(in, source);
#endif
#if HAS_DERIVED
  if (source >= MODEL_N_FEATURES) return model_derive(in, source - MODEL_N_FEATURES);
#endif
  return model_feature(in, source);
}

