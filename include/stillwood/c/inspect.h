/* Reading and pruning trees. Nodes are numbered in preorder, with the root at 0. */
#ifndef STILLWOOD_C_INSPECT_H
#define STILLWOOD_C_INSPECT_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* The kinds of node. */
enum {
  STILLWOOD_NUMERIC = 0,
  STILLWOOD_CATEGORICAL = 1,
  STILLWOOD_OBLIQUE = 2,
  STILLWOOD_LEAF = 3
};

/* A node of a tree: a test or a leaf. */
typedef struct stillwood_node {
  int kind; /* Such as STILLWOOD_LEAF. */
  int missing_left;
  int64_t left; /* -1 at a leaf. */
  int64_t right;
  int64_t feature;  /* -1 at a leaf or an oblique test. */
  double threshold; /* A value goes left if it is at most this. */
  size_t rows;
  double weight;
  double impurity;
} stillwood_node;

/* Writes the nodes of one tree. */
STILLWOOD_API stillwood_status stillwood_tree_nodes(const stillwood_model* model, size_t tree,
                                                    stillwood_node* out, size_t capacity,
                                                    size_t* size);

/* A tree's share of the prediction. The shares differ only in boosting, and sum to 1. */
STILLWOOD_API stillwood_status stillwood_tree_share(const stillwood_model* model, size_t tree,
                                                    double* share);

/* Every node's class probabilities or mean outputs, `width` values per node. */
STILLWOOD_API stillwood_status stillwood_tree_values(const stillwood_model* model, size_t tree,
                                                     double* out, size_t capacity, size_t* size);

/* What a test holds besides its threshold. A categorical test lists the codes that it sends
 * opposite to missing values. An oblique test lists features, each with its weight. */
typedef struct stillwood_term {
  size_t index;
  double weight;
} stillwood_term;

/* Writes the terms of a categorical or oblique test. */
STILLWOOD_API stillwood_status stillwood_test_terms(const stillwood_model* model, size_t tree,
                                                    size_t node, stillwood_term* out,
                                                    size_t capacity, size_t* size);

/* A precision for stillwood_export_text and stillwood_export_rules. */
enum { STILLWOOD_FEWEST_DIGITS = -1 };

/* The trees as indented rules. `size` counts the closing NUL. A max_depth of 0 shows every level.
 * A precision of 0 shows the model's own thresholds exactly. With any other, a single tree's have
 * the fewest digits that part its training rows alike; those of an ensemble are exact with
 * STILLWOOD_FEWEST_DIGITS, or else rounded to so many significant digits. */
STILLWOOD_API stillwood_status stillwood_export_text(const stillwood_model* model, size_t max_depth,
                                                     int precision, char* out, size_t capacity,
                                                     size_t* size);

/* A single tree as flat rules: the condition of each leaf in turn, each closed by a NUL. The leaves
 * are in the order of stillwood_tree_nodes, which with stillwood_tree_values gives their support
 * and outcome. A test at max_depth counts as a leaf. */
STILLWOOD_API stillwood_status stillwood_export_rules(const stillwood_model* model,
                                                      size_t max_depth, int precision, char* out,
                                                      size_t capacity, size_t* size);

/* Each feature's share of the fall in impurity. */
STILLWOOD_API stillwood_status stillwood_feature_importances(const stillwood_model* model,
                                                             double* out, size_t capacity);

/* One of the trees that pruning can give. */
typedef struct stillwood_subtree {
  double price; /* The least beta, or ccp_alpha, that gives this subtree. */
  size_t n_leaves;
  double impurity;
} stillwood_subtree;

/* Writes the nested subtrees of a single tree, largest first, with their prices on the scale of the
 * option `pruning`. */
STILLWOOD_API stillwood_status stillwood_pruning_path(const stillwood_model* model,
                                                      stillwood_subtree* out, size_t capacity,
                                                      size_t* size);
/* The same, on the scale of the option `ccp_alpha`. */
STILLWOOD_API stillwood_status stillwood_cost_complexity_path(const stillwood_model* model,
                                                              stillwood_subtree* out,
                                                              size_t capacity, size_t* size);

/* A new model: the single tree pruned at beta. */
STILLWOOD_API stillwood_status stillwood_prune(const stillwood_model* model, double beta,
                                               stillwood_model** result);

STILLWOOD_END_C

#endif
