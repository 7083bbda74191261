# Reports: the browser that tests the page, and the event logs that the tests read.

need_browser() {
  need_python report
  command -v chromium >/dev/null || need_packages chromium fonts-dejavu-core
}

need_gnu_time() { need_packages time; }

event_logs() {
  local older=$cache/pyspark-3.5.7 path
  need_python test
  need_java
  [[ -d $older/pyspark ]] || pip_install --target "$older" pyspark==3.5.7
  for path in "$root" "$root:$older"; do
    PYTHONPATH=$path "$venv/bin/python" "$root/tests/report/make_event_logs.py" "$@"
  done
}

add_verb event_logs 'event-logs [JOB...]' "remake the tests' event logs with Spark 4.1 and 3.5"
before_test+=(need_browser)
before_bench+=(need_gnu_time)
