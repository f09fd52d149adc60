// A view of contiguous values, as std::span is in C++20.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include "stillwood/core/unfused_begin.inc"

namespace stillwood {

/// A view of a contiguous array, like C++20's std::span.
template <class T>
class Span {
 public:
  Span() = default;
  Span(T* data, std::size_t size) : data_(data), size_(size) {}

  /// Views a vector or an array, which must outlive this one.
  template <class Container, class = std::enable_if_t<std::is_convertible_v<
                                 decltype(std::data(std::declval<Container&>())), T*>>>
  Span(Container& values) : data_(std::data(values)), size_(std::size(values)) {}

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  Span(const Span<U>& other) : data_(other.data()), size_(other.size()) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) const { return data_[i]; }
  Span subspan(std::size_t offset, std::size_t size) const { return {data_ + offset, size}; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
