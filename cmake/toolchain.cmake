set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# A warning that only another compiler gives must not stop someone's install.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  set(warnings_as_errors -Werror)
endif()
add_compile_options(-Wall -Wextra ${warnings_as_errors} -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these falsely inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overflow -Wno-array-bounds)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold HAVE_MOLD)
if(HAVE_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

set(CROUPIER_SANITIZERS "" CACHE STRING "What to pass to -fsanitize; see CMakePresets.json")
if(CROUPIER_SANITIZERS)
  # Warnings differ under instrumentation; the release build is the one held to them.
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=${CROUPIER_SANITIZERS}
                      -fno-sanitize-recover=all -w)
  add_link_options(-fsanitize=${CROUPIER_SANITIZERS})
  add_compile_definitions(CROUPIER_SANITIZED _GLIBCXX_ASSERTIONS)
endif()
