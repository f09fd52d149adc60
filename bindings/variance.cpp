#include "convert.hpp"

namespace stillwood::python {

void bind_variance(py::module_& module) { module.def_submodule("variance"); }

}  // namespace stillwood::python
