# The C++ library, and the package that find_package(croupier) finds.
if(SKBUILD OR CROUPIER_SANITIZERS OR CROUPIER_FUZZERS)
  return()
endif()
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Its code is part of the engine, but CMake wants a source file.
file(CONFIGURE OUTPUT library.cc CONTENT "")
add_library(croupier_library SHARED ${PROJECT_BINARY_DIR}/library.cc)
target_link_libraries(croupier_library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,croupier_engine>)
target_link_options(croupier_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/library.map)
target_compile_features(croupier_library INTERFACE cxx_std_20)
target_include_directories(croupier_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(croupier_library PROPERTIES OUTPUT_NAME croupier EXPORT_NAME croupier
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH $ORIGIN/croupier)
add_library(croupier::croupier ALIAS croupier_library)
# So that whatever has built the command can be installed.
add_dependencies(croupier croupier_library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/croupier)
write_basic_package_version_file(croupier-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS croupier_library EXPORT croupier COMPONENT sdk)
install(DIRECTORY include/croupier TYPE INCLUDE COMPONENT sdk)
install(EXPORT croupier NAMESPACE croupier:: FILE croupier-config.cmake DESTINATION ${package_folder} COMPONENT sdk)
install(FILES ${PROJECT_BINARY_DIR}/croupier-config-version.cmake DESTINATION ${package_folder} COMPONENT sdk)
install(FILES LICENSE TYPE DOC COMPONENT sdk)
file(GLOB arrow_licences ${CROUPIER_ARROW_DIR}-*.dist-info/licenses/*)
install(FILES ${arrow_licences} DESTINATION ${CMAKE_INSTALL_DOCDIR}/arrow COMPONENT sdk)

set(CROUPIER_PATCHELF "" CACHE FILEPATH "patchelf 0.18 or later, to give the installed Arrow private names")
if(CROUPIER_PATCHELF)
  find_package(Python COMPONENTS Interpreter REQUIRED)
  set(rename ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/package/private_arrow.py --nm=${CMAKE_NM}
    --strip=${CMAKE_STRIP} --patchelf=${CROUPIER_PATCHELF} --arrow=${CROUPIER_ARROW_DIR} --search-path=$ORIGIN/croupier)
  install(CODE "
    set(libraries [[${CMAKE_INSTALL_LIBDIR}]])
    cmake_path(ABSOLUTE_PATH libraries BASE_DIRECTORY \${CMAKE_INSTALL_PREFIX})
    set(rename [[${rename}]])
    execute_process(COMMAND \${rename} \"--bundle=\$ENV{DESTDIR}\${libraries}/croupier\" [[$<TARGET_FILE:croupier_library>]]
      \"\$ENV{DESTDIR}\${libraries}/$<TARGET_FILE_NAME:croupier_library>\" COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT sdk)
else()
  foreach(library arrow arrow_compute arrow_s3 parquet)
    install(PROGRAMS ${CROUPIER_ARROW_DIR}/lib${library}.so.${arrow_so_version}
      DESTINATION ${CMAKE_INSTALL_LIBDIR}/croupier COMPONENT sdk)
  endforeach()
  install(CODE [[message(WARNING "Arrow is installed under its own names, so a program cannot link another version "
    "of it beside Croupier. ./dev install gives it private names.")]] COMPONENT sdk)
endif()
