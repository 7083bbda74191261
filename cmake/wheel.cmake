# What pip builds: the module, the command and the plugin's jar, with everything that they need at run time.
if(NOT SKBUILD)
  return()
endif()
set(scripts ${PROJECT_SOURCE_DIR}/tools/package)
set(CROUPIER_PYTHON ON)

set(CROUPIER_BUILD_JAR AUTO CACHE STRING "Whether the wheel has the jar: ON, OFF, or AUTO for where Maven and a JDK are")
if(CROUPIER_BUILD_JAR STREQUAL "AUTO")
  find_package(Java 17 QUIET COMPONENTS Development)
  find_program(MAVEN mvn)
  if(Java_FOUND AND MAVEN)
    set(CROUPIER_SPARK ON)
  endif()
else()
  set(CROUPIER_SPARK ${CROUPIER_BUILD_JAR})
endif()

add_custom_command(OUTPUT zone_files.cc DEPENDS ${scripts}/write_zone_files.py
  COMMAND ${Python_EXECUTABLE} ${scripts}/write_zone_files.py zone_files.cc)
add_library(croupier_zones OBJECT ${scripts}/bundled_zones.cc zone_files.cc)
target_include_directories(croupier_zones PRIVATE ${scripts})
target_link_libraries(croupier_zones PRIVATE absl::time)
add_dependencies(croupier_engine croupier_zones)
target_link_libraries(croupier_engine INTERFACE $<TARGET_OBJECTS:croupier_zones>)
target_link_options(croupier_engine INTERFACE LINKER:--version-script=${scripts}/exports.map)

add_custom_target(croupier_wheel)
add_dependencies(croupier_wheel croupier croupier_python)
get_property(built_libraries GLOBAL PROPERTY CROUPIER_BUILT_LIBRARIES)
list(TRANSFORM built_libraries PREPEND --source=)
cmake_path(GET Python_EXECUTABLE PARENT_PATH python_programs)
find_program(PATCHELF patchelf HINTS ${python_programs} NO_CACHE REQUIRED)
set(assemble ${Python_EXECUTABLE} ${scripts}/assemble.py --arrow=${CROUPIER_ARROW_DIR} ${built_libraries}
  --nm=${CMAKE_NM} --strip=${CMAKE_STRIP} --patchelf=${PATCHELF} --metadata=${SKBUILD_METADATA_DIR}
  --command=$<TARGET_FILE:croupier> --module=$<TARGET_FILE:croupier_python>)
if(CROUPIER_SPARK)
  add_dependencies(croupier_wheel croupier_spark)
  list(APPEND assemble --plugin=$<TARGET_FILE:croupier_spark>)
endif()

install(FILES python/_croupier_command.py DESTINATION . COMPONENT wheel)
install(CODE "set(assemble [[${assemble}]])" COMPONENT wheel)
install(CODE [[execute_process(COMMAND ${assemble} ${CMAKE_INSTALL_PREFIX}/croupier COMMAND_ERROR_IS_FATAL ANY)]]
  COMPONENT wheel)
