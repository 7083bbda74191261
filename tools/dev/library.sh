# The C++ library.

target_library() {
  need_python library
  build_native croupier_library "CROUPIER_PATCHELF=$venv/bin/patchelf"
}

install_library() {
  (($# == 1)) || { usage >&2 && exit 2; }
  target_library
  cmake --install "$root/build" --component sdk --prefix "$(realpath -m "$1")" >&2
}

add_verb install_library 'install PREFIX' 'install the C++ library, its headers and its CMake package'
before_test+=(target_library)
