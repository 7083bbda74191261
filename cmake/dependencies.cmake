include(FetchContent)
find_package(Threads REQUIRED)

# Uses the system's package where there is one, and downloads the source elsewhere.
macro(croupier_dependency name repository tag)
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON FIND_PACKAGE_ARGS)
  FetchContent_MakeAvailable(${name})
endmacro()

set(HWY_ENABLE_TESTS OFF CACHE BOOL "")
set(HWY_ENABLE_EXAMPLES OFF CACHE BOOL "")
set(HWY_ENABLE_CONTRIB OFF CACHE BOOL "")
croupier_dependency(hwy https://github.com/google/highway 1.0.3)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
croupier_dependency(fmt https://github.com/fmtlib/fmt 9.1.0)
croupier_dependency(CLI11 https://github.com/CLIUtils/CLI11 v2.1.2)
croupier_dependency(nlohmann_json https://github.com/nlohmann/json v3.11.2)
croupier_dependency(pegtl https://github.com/taocpp/PEGTL 3.2.7)

# Arrow comes from the pyarrow wheel, whose libraries need nothing else installed.
set(CROUPIER_ARROW_DIR "" CACHE PATH "The pyarrow package folder; ./dev installs one")
if(NOT EXISTS "${CROUPIER_ARROW_DIR}/include/arrow/api.h")
  message(FATAL_ERROR "CROUPIER_ARROW_DIR must name a pyarrow package folder. Build with ./dev build.")
endif()
add_library(croupier_arrow INTERFACE)
target_include_directories(croupier_arrow SYSTEM INTERFACE ${CROUPIER_ARROW_DIR}/include)
foreach(library parquet arrow_compute arrow)
  file(GLOB library_file ${CROUPIER_ARROW_DIR}/lib${library}.so.*)
  target_link_libraries(croupier_arrow INTERFACE ${library_file})
endforeach()

# xxHash is header-only, and Arrow's headers carry it.
add_library(croupier_xxhash INTERFACE)
target_include_directories(croupier_xxhash SYSTEM INTERFACE ${CROUPIER_ARROW_DIR}/include/arrow/vendored/xxhash)
target_compile_definitions(croupier_xxhash INTERFACE XXH_INLINE_ALL)
