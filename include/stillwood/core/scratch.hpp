// Buffers that are kept from one node, or one call, to the next.
#pragma once

#include <cstddef>
#include <vector>

#ifdef __MINGW32__
#include <cxxabi.h>
#endif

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

/// The calling thread's own T, which lasts as long as the thread.
template <class T>
T& of_this_thread() {
#ifdef __MINGW32__
  // MinGW frees a thread's variables before it destroys them, so this one lives elsewhere.
  thread_local T* own = nullptr;
  if (own == nullptr) {
    own = new T;
    abi::__cxa_thread_atexit([](void* ended) { delete static_cast<T*>(ended); }, own, nullptr);
  }
  return *own;
#else
  thread_local T own;
  return own;
#endif
}

}  // namespace stillwood::detail
