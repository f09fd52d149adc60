// A transform's points lie in turn as x and y. This is where input i of `size` must be put.
static double* model_input_point(double* points, uint32_t size, uint32_t i) {
  uint32_t reversed = 0;
  for (uint32_t bit = 1; bit < size; bit *= 2) reversed = 2 * reversed + ((i & bit) != 0);
  return points + 2 * reversed;
}

static void model_set_point(double* points, uint32_t size, uint32_t i, double x, double y) {
  double* const point = model_input_point(points, size, i);
  point[0] = x;
  point[1] = y;
}

static double model_power(const double* points, uint32_t k) {
  return points[2 * k] * points[2 * k] + points[2 * k + 1] * points[2 * k + 1];
}

// The Fourier transform, radix 2 and in place, with the very rounding of the library's.
static void model_transform(double* points, uint32_t size) {
  for (uint32_t half = 1; half < size; half *= 2) {
    for (uint32_t k = 0; k < half; ++k) {
      double cosine = 1;
      double sine = 0;
      for (uint32_t bit = half / 2, turn = 0; bit > 0; bit /= 2, turn += 2) {
        if ((k & bit) == 0) continue;
        const double next = cosine * model_turn(turn) - sine * model_turn(turn + 1);
        sine = cosine * model_turn(turn + 1) + sine * model_turn(turn);
        cosine = next;
      }
      for (uint32_t i = k; i < size; i += 2 * half) {
        double* const a = points + 2 * i;
        double* const b = a + 2 * half;
        const double x = b[0] * cosine - b[1] * sine;
        const double y = b[0] * sine + b[1] * cosine;
        b[0] = a[0] - x;
        b[1] = a[1] - y;
        a[0] += x;
        a[1] += y;
      }
    }
  }
}

#if HAS_PLAIN_SPECTRUM
// Each of these functions turns n values into a spectrum, and returns its size.
static uint32_t model_plain_spectrum(double* x, uint32_t n, double* points) {
  uint32_t size = 1;
  while (size < n) size *= 2;
  const double step = 1 / (double)size;
  for (uint32_t i = 0, at = 0, rest = 0; i < size; ++i) {
    const double next = x[at + 1 == n ? 0 : at + 1];
    model_set_point(points, size, i, x[at] - x[0] + (next - x[at]) * (rest * step), 0);
    at += (rest + n) / size;
    rest = (rest + n) % size;
  }
  model_transform(points, size);
  x[0] = fabs(x[0] + points[0] * step);
  for (uint32_t k = 1; k <= n / 2; ++k) x[k] = sqrt(model_power(points, k)) * step;
  return n / 2 + 1;
}

#endif
#if HAS_TAPERED
static double model_taper(uint32_t t, uint32_t n) {
  const double u = (2 * t + 1) * (1 / (double)n) - 1;
  return (1 - u * u) * (1 - u * u);
}

// The spectrum of the tapered values, or that of the envelope of one of its bands.
static uint32_t model_tapered_spectrum(double* x, uint32_t n, double* points, uint32_t view) {
  double total = 0;
  double mean = 0;
  for (uint32_t t = 0; t < n; ++t) {
    total += model_taper(t, n);
    mean += model_taper(t, n) * (x[t] - x[0]);
  }
  mean /= total;
  uint32_t size = 32;
  while (size < n) size *= 2;
  for (uint32_t t = 0; t < size; ++t) {
    const double value = t < n ? model_taper(t, n) * (2 / total) * (x[t] - x[0] - mean) : 0;
    model_set_point(points, size, t, value, 0);
  }
  model_transform(points, size);
#if HAS_ENVELOPE
  if (view >= model_envelope_view) {
    const uint32_t carrier = 3 * (view - model_envelope_view);
    const uint32_t low = model_carrier(carrier) * (size / 32);
    const uint32_t high = model_carrier(carrier + 1) * (size / 32);
    double* const band = points + 2 * size;
    size = model_carrier(carrier + 2) * (size / 32);
    for (uint32_t k = low; k < low + size; ++k) {
      const int inside = k < high;
      model_set_point(band, size, k - low, inside ? points[2 * k] : 0,
                      inside ? points[2 * k + 1] : 0);
    }
    model_transform(band, size);
    total = 0;
    for (uint32_t t = 0; t < size; ++t) total += model_power(band, t);
    const double scale = total > 1e-290 ? 2 / total : 0;
    for (uint32_t t = 0; t < size; ++t) {
      model_set_point(points, size, t, model_power(band, t) * scale, 0);
    }
    model_transform(points, size);
  }
#else
  (void)view;
#endif
  for (uint32_t k = 0; k <= size / 2; ++k) x[k] = sqrt(model_power(points, k));
  return size / 2 + 1;
}

#endif
