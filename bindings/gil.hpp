// Letting go of the GIL and taking it back, safely when Python exits meanwhile.
//
// Before 3.14, Python ends a daemon thread that asks for the GIL during the exit, by unwinding its
// stack. That aborts the process at the first destructor or catch-all, and would free data under
// the helper threads. Here such a thread sleeps until the process is gone, as it does from 3.14 on.
// So the bindings use this file in place of pybind11's own guards.
#pragma once

#include <pybind11/pybind11.h>

#include "stillwood/core/monitor.hpp"

namespace stillwood::python {

namespace py = pybind11;

/// The GIL is released while this lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

/// The GIL is held while this lives, whether or not it was before.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  bool was_released_;
};

template <class Call>
auto without_gil(Call call) {
  const WithoutGil released;
  return call();
}

/// Calls Python code, which may hand the GIL to other threads on the way. Needs the GIL.
py::object call_python(py::handle function, const py::tuple& arguments);

/// A Progress that lets Ctrl-C through, and calls `report(done, total)` unless that is None. It
/// borrows `report`, and takes the GIL itself.
Progress progress_of(py::handle report);

}  // namespace stillwood::python
