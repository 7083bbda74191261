include(FetchContent)
find_package(Threads REQUIRED)

option(CROUPIER_SYSTEM_LIBRARIES "Use the small libraries that are installed, and build only the others" ON)

# Downloads a library's source, from the system's mirror on Debian and Ubuntu and from GitHub elsewhere, and adds
# it to the build. Further arguments go to FetchContent_Declare.
function(croupier_source name debian_name repository tag)
  set(source ${FETCHCONTENT_BASE_DIR}/${debian_name})
  if(NOT EXISTS ${source} AND EXISTS /etc/debian_version)
    execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/debian_source.sh
      ${FETCHCONTENT_BASE_DIR}/apt ${debian_name} ${source})
  endif()
  string(TOUPPER FETCHCONTENT_SOURCE_DIR_${name} override)
  if(EXISTS ${source} AND NOT ${override})
    set(${override} ${source})
  endif()
  FetchContent_Declare(${name}
    GIT_REPOSITORY https://github.com/${repository} GIT_TAG ${tag} GIT_SHALLOW ON GIT_SUBMODULES "" SYSTEM ${ARGN})
  # Their own tests and install rules are of no use here, and some were written for an old CMake.
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  if(NOT ARGN)
    set_property(DIRECTORY ${source} PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
  set(${name}_SOURCE_DIR ${source} PARENT_SCOPE)
  set_property(GLOBAL APPEND PROPERTY CROUPIER_BUILT_LIBRARIES ${name}=${source})
endfunction()

# Uses the system's package where there is one, and the source elsewhere.
macro(croupier_dependency name)
  set(${name}_FOUND FALSE) # PEGTL leaves this in the cache
  if(CROUPIER_SYSTEM_LIBRARIES)
    find_package(${name} QUIET)
  endif()
  if(NOT ${name}_FOUND)
    croupier_source(${name} ${ARGN})
  endif()
endmacro()

foreach(unwanted BUILD_TESTING HWY_ENABLE_TESTS HWY_ENABLE_EXAMPLES HWY_ENABLE_CONTRIB SNAPPY_BUILD_TESTS
    SNAPPY_BUILD_BENCHMARKS PCRE2_BUILD_TESTS PCRE2_BUILD_PCRE2GREP PCRE2_SHOW_REPORT)
  set(${unwanted} OFF CACHE BOOL "")
endforeach()
foreach(wanted ABSL_PROPAGATE_CXX_STD PCRE2_SUPPORT_JIT PCRE2_STATIC_PIC)
  set(${wanted} ON CACHE BOOL "")
endforeach()

croupier_dependency(absl abseil abseil/abseil-cpp 20220623.1)
croupier_dependency(CLI11 cli11 CLIUtils/CLI11 v2.1.2)
croupier_dependency(fmt fmtlib fmtlib/fmt 9.1.0)
croupier_dependency(hwy highway google/highway 1.0.3)
croupier_dependency(nlohmann_json nlohmann-json3 nlohmann/json v3.11.2)
croupier_dependency(pegtl tao-pegtl taocpp/PEGTL 3.2.7)
croupier_dependency(Snappy snappy google/snappy 1.1.9)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
if(NOT TARGET Snappy::snappy)
  add_library(Snappy::snappy ALIAS snappy)
endif()

# The system's PCRE2 has no CMake description.
if(CROUPIER_SYSTEM_LIBRARIES)
  find_library(pcre2-8_LIBRARY pcre2-8)
endif()
if(pcre2-8_LIBRARY)
  add_library(pcre2-8-static UNKNOWN IMPORTED)
  set_target_properties(pcre2-8-static PROPERTIES IMPORTED_LOCATION ${pcre2-8_LIBRARY})
else()
  croupier_source(pcre2 pcre2 PCRE2Project/pcre2 pcre2-10.42)
endif()

# Arrow's Parquet library exports another version of simdjson, and each would call into the other. So ours is
# always built, in a namespace of its own.
croupier_source(simdjson simdjson simdjson/simdjson v3.0.1 SOURCE_SUBDIR no-cmake)
add_library(croupier_simdjson STATIC ${simdjson_SOURCE_DIR}/singleheader/simdjson.cpp)
target_compile_definitions(croupier_simdjson PUBLIC simdjson=croupier_simdjson)
target_compile_options(croupier_simdjson PRIVATE -w INTERFACE -isystem${simdjson_SOURCE_DIR}/singleheader)
add_library(simdjson::simdjson ALIAS croupier_simdjson)

# Arrow comes from the pyarrow wheel, whose libraries need nothing else installed.
set(CROUPIER_ARROW_DIR "" CACHE PATH "The pyarrow package folder; ./dev installs one")
if(SKBUILD AND NOT EXISTS "${CROUPIER_ARROW_DIR}")
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/package/find_arrow.py
    OUTPUT_VARIABLE CROUPIER_ARROW_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
if(NOT EXISTS "${CROUPIER_ARROW_DIR}/include/arrow/api.h")
  message(FATAL_ERROR "CROUPIER_ARROW_DIR must name a pyarrow package folder. Build with ./dev build.")
endif()
add_library(croupier_arrow INTERFACE)
target_include_directories(croupier_arrow SYSTEM INTERFACE ${CROUPIER_ARROW_DIR}/include)
foreach(library parquet arrow_compute arrow)
  file(GLOB library_file ${CROUPIER_ARROW_DIR}/lib${library}.so.*)
  target_link_libraries(croupier_arrow INTERFACE ${library_file})
endforeach()
string(REGEX MATCH "[0-9]+$" arrow_so_version ${library_file})

# xxHash is header-only, and Arrow's headers carry it.
add_library(croupier_xxhash INTERFACE)
target_include_directories(croupier_xxhash SYSTEM INTERFACE ${CROUPIER_ARROW_DIR}/include/arrow/vendored/xxhash)
target_compile_definitions(croupier_xxhash INTERFACE XXH_INLINE_ALL)
