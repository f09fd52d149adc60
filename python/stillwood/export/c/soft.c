// The normal distribution function, by the Taylor polynomial at the nearest sixteenth. It has the
// very bits of the library's, so that a share on the edge of the cutoff goes the same way.
static double model_normal(double z) {
  const double position = ((z > -8.5 ? (z < 8.5 ? z : 8.5) : -8.5) + 8.5) * 16;
  const uint32_t knot = ((uint32_t)(2 * position) + 1) / 2;
  const uint32_t mirrored = knot <= 136 ? knot : 272 - knot;
  const double at = knot * 0.0625 - 8.5;
  const double tail = model_normal_knot(2 * mirrored);
  const double f1 = model_normal_knot(2 * mirrored + 1) / 16;
  const double f2 = f1 / 32;
  const double f3 = f2 / 48;
  const double f4 = f3 / 64;
  const double c2 = f2 * -at;
  const double c3 = f3 * (at * at - 1);
  const double c4 = f4 * (3 * at - at * at * at);
  const double c5 = f4 / 80 * ((at * at - 3) * (at * at - 3) - 6);
  const double h = position - knot;
  const double rest = f1 * h + h * h * ((c2 + c3 * h) + h * h * (c4 + c5 * h));
  return (knot <= 136 ? tail : 1 - tail) + rest;
}

// How much of the probability that reaches a test it sends left, with noise on the test's value.
static double model_mass_left(const model_input* in, uint32_t test, double mass) {
  const double cutoff = $cutoff;  // A lighter share goes with its sibling.
  const double reach = $reach;  // In deviations. Past it, the other side is under the cutoff.
  const uint32_t question = model_question(test);
  const double value = model_value(in, question);
  const double crisp = model_goes_right(test, question, value) ? 0 : mass;
  const uint32_t own = test - $n_summed_tests;
  const double deviation = model_deviation(own);
  const double threshold = model_threshold(test);
  if (deviation == 0 || !(fabs(value - threshold) <= reach * deviation)) return crisp;

  const uint32_t to_low = model_bound(2 * own);
  const uint32_t to_high = model_bound(2 * own + 1);
  if (mass < 2 * cutoff && to_low == 0 && to_high == 0) return crisp;
  const double low = to_low == 0 ? -(double)INFINITY : model_threshold(test - to_low);
  const double high = to_high == 0 ? (double)INFINITY : model_threshold(test - to_high);
  double p = model_normal((threshold - value) / deviation);
  if (value - low < 8.5 * deviation || high - value < 8.5 * deviation) {
    const double below = model_normal((low - value) / deviation);
    const double span = model_normal((high - value) / deviation) - below;
    if (!(span > 0)) return crisp;
    p = (p - below) / span;
    p = p < 0 ? 0 : p > 1 ? 1 : p;
  }
  const double left = mass * p;
  if (left < cutoff || mass - left < cutoff) return p >= 0.5 ? mass : 0;
  return left;
}

// Where a share is divided, the lighter part goes on and the heavier one waits. Each wait at least
// halves what goes on, so the cutoff bounds their number however deep the tree is.
static void model_add_soft_tree(const model_input* in, model_node node, double weight,
                                double* sums) {
  model_node waiting[$most_waiting];
  double masses[$most_waiting];
  uint32_t n_waiting = 0;
  double mass = 1;
  for (;;) {
    while (node.size > 0) {
      const double left = model_mass_left(in, node.test, mass);
      const double right = mass - left;
      const int divided = left > 0 && right > 0;
      const int goes_right = divided ? right < left : right > 0;
      if (divided) {
        waiting[n_waiting] = node;
        model_descend(&waiting[n_waiting], !goes_right);
        masses[n_waiting++] = goes_right ? left : right;
        mass = goes_right ? right : left;
      }
      model_descend(&node, goes_right);
    }
    model_add_leaf(node.leaf, mass * weight, sums);
    if (n_waiting == 0) return;
    node = waiting[--n_waiting];
    mass = masses[n_waiting];
  }
}

