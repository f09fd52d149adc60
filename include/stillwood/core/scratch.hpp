// Buffers that are kept from one node, or one call, to the next.
#pragma once

#include <cstddef>
#include <vector>

namespace stillwood::detail {

/// Makes room for `size` items. Scratch space never shrinks, so this is cheap to call per node.
template <class T>
T* room(std::vector<T>& scratch, std::size_t size) {
  if (scratch.size() < size) {
    scratch = std::vector<T>();  // Let go first, and copy nothing.
    scratch.resize(size);
  }
  return scratch.data();
}

}  // namespace stillwood::detail
