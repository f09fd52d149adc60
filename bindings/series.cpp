#include "convert.hpp"

namespace stillwood::python {

void bind_series(py::module_& module) { module.def_submodule("series"); }

}  // namespace stillwood::python
