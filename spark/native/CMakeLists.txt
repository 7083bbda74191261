# jni.h comes from the JDK that has javac. Nothing of the JVM is linked.
find_program(JAVAC javac REQUIRED HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
file(REAL_PATH ${JAVAC} javac_file)
cmake_path(SET jdk_headers NORMALIZE ${javac_file}/../../include)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(croupier_spark SHARED EXCLUDE_FROM_ALL ${sources})
target_include_directories(croupier_spark SYSTEM PRIVATE ${jdk_headers} ${jdk_headers}/linux)
target_link_libraries(croupier_spark PRIVATE croupier_engine)
target_link_options(croupier_spark PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(croupier_spark PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
