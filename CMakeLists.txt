cmake_minimum_required(VERSION 3.25)
project(croupier VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

option(CROUPIER_PYTHON "Build the Python module" OFF)
option(CROUPIER_SPARK "Build the Spark plugin's native library" OFF)
option(CROUPIER_TESTS "Build the C++ tests" OFF)
option(CROUPIER_FUZZERS "Build the libFuzzer targets" OFF)

find_program(CCACHE ccache)
foreach(language C CXX)
  if(CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
    # With a base directory, all checkouts share their objects.
    set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  endif()
endforeach()

include(cmake/dependencies.cmake)
include(cmake/toolchain.cmake)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER engine_sources EXCLUDE REGEX "/src/cli/")
add_library(croupier_engine STATIC ${engine_sources})
target_include_directories(croupier_engine PUBLIC src)
target_compile_definitions(croupier_engine PUBLIC CROUPIER_VERSION="${PROJECT_VERSION}")
target_link_libraries(croupier_engine
  PUBLIC croupier_arrow fmt::fmt Threads::Threads nlohmann_json::nlohmann_json
  PRIVATE hwy::hwy Snappy::snappy taocpp::pegtl pcre2-8-static croupier_xxhash ${CMAKE_DL_LIBS})

# Only the folders with per-row loops repay the compile time of -O3.
set(kernel_sources ${engine_sources})
list(FILTER kernel_sources INCLUDE REGEX "/src/(columns|partition|shuffle|parquet|expression|operators)/")
set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# Lets one folder of the engine use a library, so that the others compile without its flags.
function(croupier_folder_uses folder library)
  file(GLOB_RECURSE sources ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  # Naming /usr/include would break the standard library's #include_next.
  set_property(SOURCE ${sources} APPEND PROPERTY INCLUDE_DIRECTORIES
    $<FILTER:$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(SOURCE ${sources} APPEND PROPERTY ${property} $<TARGET_PROPERTY:${library},INTERFACE_${property}>)
  endforeach()
  target_link_libraries(croupier_engine PRIVATE $<LINK_ONLY:${library}>)
endfunction()

add_library(croupier_headers INTERFACE)
target_include_directories(croupier_headers INTERFACE include)
croupier_folder_uses(api croupier_headers)
croupier_folder_uses(columns absl::time)
croupier_folder_uses(report simdjson::simdjson)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
add_executable(croupier ${cli_sources})
target_compile_options(croupier PRIVATE -O1)
target_link_libraries(croupier PRIVATE croupier_engine CLI11::CLI11)

add_executable(codec_floor EXCLUDE_FROM_ALL bench/codec_floor.cc)
target_link_libraries(codec_floor PRIVATE croupier_arrow Threads::Threads)

# Every other file in cmake/ belongs to one part, and may use the targets above.
file(GLOB parts CONFIGURE_DEPENDS cmake/*.cmake)
list(FILTER parts EXCLUDE REGEX "/(dependencies|toolchain)\\.cmake$")
foreach(part ${parts})
  include(${part})
endforeach()

if(CROUPIER_PYTHON)
  add_subdirectory(python)
endif()
if(CROUPIER_SPARK)
  add_subdirectory(spark/native)
endif()
if(CROUPIER_TESTS)
  add_subdirectory(tests)
endif()
if(CROUPIER_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
