#include "bridge.hpp"

using namespace stillwood;
using namespace stillwood::c;

namespace {

template <class Index, class Value>
SparseMatrix copy_of(const stillwood_sparse_arrays& arrays) {
  const auto read = arrays.layout == STILLWOOD_CSR ? SparseMatrix::from_csr<Index, Index, Value>
                                                   : SparseMatrix::from_csc<Index, Index, Value>;
  return read(arrays.rows, arrays.columns, static_cast<const Index*>(arrays.starts),
              static_cast<const Index*>(arrays.indices), static_cast<const Value*>(arrays.values),
              arrays.size);
}

}  // namespace

stillwood_status stillwood_sparse_create(const stillwood_sparse_arrays* arrays,
                                         stillwood_sparse** matrix) {
  return create(matrix, "matrix", [&] {
    const stillwood_sparse_arrays& a = *non_null(arrays, "arrays");
    require(a.layout == STILLWOOD_CSR || a.layout == STILLWOOD_CSC, "arrays->layout is ", a.layout,
            "; it must be STILLWOOD_CSR or STILLWOOD_CSC");
    require(a.index_type == STILLWOOD_INT32 || a.index_type == STILLWOOD_INT64,
            "arrays->index_type is ", a.index_type,
            "; it must be STILLWOOD_INT32 or STILLWOOD_INT64");
    require(a.type == STILLWOOD_DOUBLE || a.type == STILLWOOD_FLOAT, "arrays->type is ", a.type,
            "; it must be STILLWOOD_DOUBLE or STILLWOOD_FLOAT");
    const bool floats = a.type == STILLWOOD_FLOAT;
    if (a.index_type == STILLWOOD_INT32)
      return floats ? copy_of<std::int32_t, float>(a) : copy_of<std::int32_t, double>(a);
    return floats ? copy_of<std::int64_t, float>(a) : copy_of<std::int64_t, double>(a);
  });
}

void stillwood_sparse_free(stillwood_sparse* matrix) { delete matrix; }

stillwood_table stillwood_table_of_sparse(const stillwood_sparse* matrix) {
  if (matrix == nullptr) return {nullptr, 0, 0, 0, 0, STILLWOOD_SPARSE};
  return {matrix, matrix->matrix.rows(), matrix->matrix.columns(), 0, 0, STILLWOOD_SPARSE};
}
