# shellcheck shell=bash disable=SC2154
# Spark's own test suites, run from their published jars with the plugin on.

add_verb spark_suites 'spark-suites [SUITE...]' "run Spark's own suites with the plugin on, or with --quick a few"
after_test+=(spark_suites_in_tests)

spark_suites_in_tests() {
  if (($#)); then spark_suites; else spark_suites --quick; fi
}

# Prints the class path: PySpark's jars, the test jars and the compiled runner.
spark_suites_class_path() {
  local sources=$root/spark/suites jars runner spark
  jars=$cache/spark-suites/$(sha256sum <"$sources/pom.xml" | cut -c1-16)
  runner=$jars/$(sha256sum <"$sources/SuiteRunner.scala" | cut -c1-16).jar
  spark=$("$venv/bin/python" -c 'import pyspark; print(pyspark.__path__[0])')/jars
  if [[ ! -e $jars/fetched ]]; then
    command -v mvn >/dev/null || need_packages maven
    mvn -q -B -f "$sources/pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
      -DexcludeGroupIds=org.scala-lang -DoutputDirectory="$jars/lib" -DmarkersDirectory="$jars" >&2 || return
    touch "$jars/fetched"
  fi
  [[ -e $runner ]] || java -cp "$spark/*:$jars/lib/*" scala.tools.nsc.Main -usejavacp -Xlint -Werror -d "$runner" \
    "$sources/SuiteRunner.scala" >&2 || return
  echo "$spark/*:$jars/lib/*:$runner"
}

spark_suites() {
  local class_path scratch package opens=() status=0
  [[ -n ${CROUPIER_JAR:-} ]] || target_jar
  need_python test
  class_path=$(spark_suites_class_path)
  for package in java.{lang,lang.invoke,lang.reflect,io,net,nio,util,util.concurrent,util.concurrent.atomic} \
    jdk.internal.ref sun.{nio.ch,nio.cs,security.action,util.calendar}; do
    opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
  done
  scratch=$(mktemp -d)
  (cd "$scratch" && SPARK_LOCAL_IP=127.0.0.1 SPARK_TESTING=1 java -ea -Xmx3g -Xss4m -XX:TieredStopAtLevel=1 \
    -XX:ReservedCodeCacheSize=256m "${opens[@]}" -cp "$class_path:${CROUPIER_JAR:-$root/build/croupier.jar}" \
    -Djava.io.tmpdir="$scratch" -Dlog4j2.configurationFile="$root/spark/suites/log4j2.properties" \
    -Dspark.test.home="$scratch" -Dspark.testing=true -Dspark.ui.enabled=false -Dspark.driver.host=127.0.0.1 \
    -Dspark.sql.planChangeValidation=false -Dspark.sql.ui.explainMode=simple \
    -Dspark.sql.artifact.isolation.enabled=false \
    -Dspark.plugins=croupier.spark.CroupierPlugin -Dspark.croupier.convertRows=always \
    -Dspark.extraListeners=org.apache.spark.sql.croupier.suites.NativeNodes \
    org.apache.spark.sql.croupier.suites.SuiteRunner "$root/spark/suites/suites.txt" "$@") || status=$?
  rm -rf "$scratch"
  return "$status"
}
