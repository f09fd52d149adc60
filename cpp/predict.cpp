#include "bridge.hpp"

using namespace stillwood;
using namespace stillwood::c;

stillwood_status stillwood_predict(const stillwood_model* model, const stillwood_table* x,
                                   const stillwood_execution* execution, double* out,
                                   size_t capacity) {
  return guard([&] {
    predict(model_of(model), table_of(x, "x"), span_of(out, capacity, "out"),
            execution_of(execution));
  });
}

stillwood_status stillwood_predict_scores(const stillwood_model* model, const stillwood_table* x,
                                          const stillwood_execution* execution, double* out,
                                          size_t capacity) {
  return guard([&] {
    predict_scores(model_of(model), table_of(x, "x"), span_of(out, capacity, "out"),
                   execution_of(execution));
  });
}

stillwood_status stillwood_predict_classes(const stillwood_model* model, const stillwood_table* x,
                                           const stillwood_execution* execution, int32_t* out,
                                           size_t capacity) {
  return guard([&] {
    predict_classes(model_of(model), table_of(x, "x"), span_of(out, capacity, "out"),
                    execution_of(execution));
  });
}

stillwood_status stillwood_apply(const stillwood_model* model, const stillwood_table* x,
                                 const stillwood_execution* execution, int64_t* out,
                                 size_t capacity) {
  return guard([&] {
    stillwood::apply(model_of(model), table_of(x, "x"), span_of(out, capacity, "out"),
                     execution_of(execution));
  });
}

stillwood_status stillwood_leaf_weights(const stillwood_model* model, const stillwood_table* row,
                                        stillwood_leaf_share* out, size_t capacity, size_t* size) {
  return guard([&] {
    const std::vector<LeafShare> shares = leaf_weights(model_of(model), table_of(row, "row"));
    const auto share = [&](size_t i) {
      return stillwood_leaf_share{shares[i].tree, shares[i].node, shares[i].weight};
    };
    deliver(shares.size(), share, out, capacity, size);
  });
}
