croupier_dependency(GTest googletest google/googletest v1.12.1)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS cpp/*.cc)
add_executable(croupier_tests ${test_sources})
target_include_directories(croupier_tests PRIVATE cpp)
file(GLOB api_test_sources cpp/api/*.cc)
set_source_files_properties(${api_test_sources} PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
target_compile_options(croupier_tests PRIVATE -O0)
target_link_libraries(croupier_tests PRIVATE croupier_engine GTest::gmock GTest::gtest_main)
set_target_properties(croupier_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(cpp/expression/evaluator_test.cc cpp/sql/recorded_cases_test.cc PROPERTIES
  COMPILE_DEFINITIONS CROUPIER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
