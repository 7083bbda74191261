# The wheel and the jar, for systems as old as glibc 2.28 and the libstdc++ of GCC 7.

# make_old_toolchain CONDA FOLDER PYTHON_VERSION
make_old_toolchain() {
  local create=("$1" create -y -q --override-channels -c conda-forge) folder=$2 subdir=linux-64
  [[ $(uname -m) == x86_64 ]] || subdir=linux-$(uname -m)
  "${create[@]}" -p "$folder" "gxx_impl_$subdir=12.4" "sysroot_$subdir=2.28" "python=$3" pip >&2
  "${create[@]}" -p "$folder.libstdcxx" --no-deps libstdcxx-ng=7.3 >&2
  # Programs share the system's libstdc++ with Arrow, and carry only the functions that an old one lacks.
  mkdir "$folder/old-libstdcxx"
  echo "GROUP(\"$folder.libstdcxx/lib/libstdc++.so.6\" -l:libstdc++.a)" >"$folder/old-libstdcxx/libstdc++.so"
}

# need_toolchain CONDA FOLDER PYTHON_VERSION. Without a conda client it is only a Python environment.
need_toolchain() {
  local folder=$2 requirements
  if [[ ! -e $folder/complete ]]; then
    echo "installing the tools for packages" >&2
    rm -rf "$folder" "$folder.libstdcxx"
    if [[ $1 ]]; then
      make_old_toolchain "$@"
    else
      need_packages python3-dev
      python3 -m venv "$folder"
    fi
    touch "$folder/complete"
  fi
  mapfile -t requirements < <(python3 -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"], sep="\n")' <"$root/pyproject.toml")
  "$folder/bin/python" -m pip install -q --root-user-action=ignore --disable-pip-version-check \
    "${requirements[@]}" >&2
}

package() {
  local conda python toolchain settings compiler
  conda=$(command -v micromamba || command -v mamba || command -v conda || true)
  python=$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
  toolchain=$cache/toolchain-$python${conda:+-glibc2.28}
  need_packages g++ cmake ninja-build ccache xz-utils
  need_arrow
  need_jdk
  need_toolchain "$conda" "$toolchain" "$python"

  settings=("build-dir=$root/build/${toolchain##*/}" cmake.define.CROUPIER_SYSTEM_LIBRARIES=OFF)
  if [[ $conda ]]; then
    compiler=$toolchain/bin/$(uname -m)-conda-linux-gnu
    export CC=$compiler-gcc CXX=$compiler-g++ CFLAGS= CXXFLAGS=-w LDFLAGS=-L$toolchain/old-libstdcxx
    settings+=(cmake.define.HAVE_MOLD=OFF "wheel.tags=cp${python/./}-cp${python/./}-manylinux_2_28_$(uname -m)")
  else
    echo "warning: without micromamba, mamba or conda, the packages need a system as new as this one" >&2
  fi
  rm -rf "$root/dist"
  CROUPIER_BUILD_JAR=ON CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) "$toolchain/bin/python" -m pip wheel -v --no-deps \
    --no-build-isolation --disable-pip-version-check -w "$root/dist" "${settings[@]/#/--config-settings=}" "$root" >&2
  python3 -c 'import sys, zipfile
sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read("croupier/bundle/croupier.jar"))' \
    "$root"/dist/*.whl >"$root/dist/croupier.jar"
  ls "$root"/dist/*
}

add_verb package package 'build the wheel and the Spark plugin into dist/'
add_verb build_jar 'jar RESOURCES FILE' "build the plugin's jar around the libraries staged in RESOURCES"
