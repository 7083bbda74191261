# The Python module. It is linked into python/croupier, so that the checkout's package can be imported.

configure_python() {
  need_python python
  [[ -e $("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] ||
    need_packages python3-dev
  configure release "$root/build" CROUPIER_PYTHON=ON "Python_EXECUTABLE=$venv/bin/python"
}

target_python() {
  configure_python
  compile "$root/build" croupier_python
  ln -sfr "$root"/build/python/_native.*.so "$root/python/croupier/"
}

python_for_bench() {
  target_python
  export PYTHONPATH=$root/python${PYTHONPATH:+:$PYTHONPATH}
}

before_test+=(target_python)
before_bench+=(python_for_bench)
before_lint+=(configure_python)
