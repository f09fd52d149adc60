find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# NO_EXTRAS: link-time optimisation would make every rebuild a full one, for no gain in speed.
pybind11_add_module(_core NO_EXTRAS ${sources})
stillwood_compile_in_two_parts(_core)
target_link_libraries(_core PRIVATE stillwood)
target_compile_options(_core PRIVATE ${STILLWOOD_WARNINGS})
install(TARGETS _core LIBRARY DESTINATION stillwood)
