#include "gil.hpp"

#include <chrono>
#include <cstddef>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace stillwood::python {
namespace {

/// This thread's state, while it has let go of the GIL.
thread_local PyThreadState* released = nullptr;

/// Runs a step of Python's C API, and never returns if Python ends the thread in it. The step must
/// not throw. Inlined into a destructor, the handler could be dropped for std::terminate.
template <class Step>
[[gnu::noinline]] void run_or_sleep(Step step) {
#ifdef _WIN32
  step();  // There the thread ends without unwinding.
#else
  void (*const sleep_forever)(void*) = [](void*) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  };
  pthread_cleanup_push(sleep_forever, nullptr);
  step();
  pthread_cleanup_pop(0);
#endif
}

void release_gil() { released = PyEval_SaveThread(); }

void take_gil() {
  run_or_sleep([] { PyEval_RestoreThread(std::exchange(released, nullptr)); });
}

}  // namespace

WithGil::WithGil() : was_released_(released != nullptr) {
  if (was_released_) take_gil();
}

WithGil::~WithGil() {
  if (was_released_) release_gil();
}

WithoutGil::WithoutGil() { release_gil(); }
WithoutGil::~WithoutGil() { take_gil(); }

py::object call_python(py::handle function, const py::tuple& arguments) {
  PyObject* result = nullptr;
  run_or_sleep([&] { result = PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

Progress progress_of(py::handle report) {
  return [report](std::size_t done, std::size_t total) {
    const WithGil held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!report.is_none()) call_python(report, py::make_tuple(done, total));
    return true;
  };
}

}  // namespace stillwood::python
