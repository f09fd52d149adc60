/* Sparse matrices, which can stand wherever a table of features does. They give the model and the
 * predictions of the same matrix written out in full. */
#ifndef STILLWOOD_C_SPARSE_H
#define STILLWOOD_C_SPARSE_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* The layouts of a sparse matrix. */
enum { STILLWOOD_CSR = 0, STILLWOOD_CSC = 1 };
/* The types of its indices. */
enum { STILLWOOD_INT32 = 0, STILLWOOD_INT64 = 1 };

/* In CSR, the entries of row i are those from starts[i] up to starts[i + 1], and `indices` holds
 * their columns; CSC is the same by columns. They may come in any order, and entries for one cell
 * add up. NaN is a missing value. */
typedef struct stillwood_sparse_arrays {
  int layout; /* STILLWOOD_CSR or STILLWOOD_CSC */
  size_t rows;
  size_t columns;
  const void* starts; /* One more than there are rows, or columns. */
  const void* indices;
  const void* values;
  size_t size;    /* Of `indices` and of `values`. */
  int index_type; /* Of `starts` and `indices`: STILLWOOD_INT32 or STILLWOOD_INT64 */
  int type;       /* Of `values`: STILLWOOD_DOUBLE or STILLWOOD_FLOAT */
} stillwood_sparse_arrays;

/* A sparse matrix. */
typedef struct stillwood_sparse stillwood_sparse;

/* Checks and copies the arrays. Any number of threads may then use the matrix at once. */
STILLWOOD_API stillwood_status stillwood_sparse_create(const stillwood_sparse_arrays* arrays,
                                                       stillwood_sparse** matrix);
/* Frees the matrix. */
STILLWOOD_API void stillwood_sparse_free(stillwood_sparse* matrix);

/* A view of the matrix, which must outlive it and any dataset that is made from it. */
STILLWOOD_API stillwood_table stillwood_table_of_sparse(const stillwood_sparse* matrix);

STILLWOOD_END_C

#endif
