// A subtree. Tests are numbered in preorder and leaves from left to right, so no links are stored.
typedef struct {
  uint32_t test;  // Its first test.
  uint32_t leaf;  // Its first leaf.
  uint32_t size;  // Its number of tests, which is one less than that of its leaves.
} model_node;

static void model_descend(model_node* node, int right) {
  const uint32_t left_size = model_left_size(node->test++);
  if (right) {
    node->test += left_size;
    node->leaf += left_size + 1;
    node->size -= left_size + 1;
  } else {
    node->size = left_size;
  }
}

#if HAS_SETS
static int model_contains(uint32_t set, $work value) {
  if (!(value >= 0 && value < 16777216)) return 0;
  const uint32_t code = (uint32_t)value;
  uint32_t low = model_set_start(set);
  uint32_t high = model_set_start(set + 1);
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const uint32_t listed = model_set_code(middle);
    if (listed == code) return 1;
    if (listed < code) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return 0;
}

#endif
static int model_goes_right(uint32_t test, uint32_t question, $work value) {
  const int missing_left = (question & 1) != 0;
#if HAS_SETS
  if (question & 2) return model_contains((uint32_t)model_threshold(test), value) == missing_left;
#endif
  return isnan(value) ? !missing_left : value > model_threshold(test);
}

#if HAS_CRISP_TREES
static uint32_t model_leaf_of(const model_input* in, model_node node) {
  while (node.size > 0) {
    const uint32_t question = model_question(node.test);
    model_descend(&node, model_goes_right(node.test, question, model_value(in, question)));
  }
  return node.leaf;
}

#endif
#if HAS_MEANS
static void model_add_leaf(uint32_t leaf, $work weight, $work* sums) {
  uint32_t row = model_leaf_row(leaf);
#if HAS_CLASSES
  if (row < MODEL_N_OUTPUTS) {
    sums[row] += weight;
    return;
  }
  row -= MODEL_N_OUTPUTS;
#endif
#if HAS_COUNTS
  uint32_t total = 0;
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    total += model_leaf_count(row * MODEL_N_OUTPUTS + k);
  }
  weight /= ($work)total;
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    sums[k] += weight * ($work)model_leaf_count(row * MODEL_N_OUTPUTS + k);
  }
#else
  for (uint32_t k = 0; k < MODEL_N_OUTPUTS; ++k) {
    sums[k] += weight * model_leaf_value(row * MODEL_N_OUTPUTS + k);
  }
#endif
}

#endif
