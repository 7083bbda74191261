find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS native/*.cc)
nanobind_add_module(croupier_python NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${module_sources})
set_target_properties(croupier_python PROPERTIES OUTPUT_NAME _native)
target_include_directories(croupier_python PRIVATE .)
target_link_libraries(croupier_python PRIVATE croupier_engine)
