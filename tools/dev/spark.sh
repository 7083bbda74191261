# shellcheck shell=bash disable=SC2154
# The Spark plugin: `./dev build jar` makes build/croupier.jar, which runs on this machine only.

before_test+=(target_jar)
before_lint+=(configure_spark)
after_lint+=(lint_scala)

need_jdk() {
  command -v javac >/dev/null || need_packages default-jdk-headless
  command -v mvn >/dev/null || need_packages maven
}

maven() { MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn -q -B -f "$root/spark/pom.xml" "$@" >&2; }

# build_jar NATIVE_DIR OUTPUT_JAR
build_jar() {
  rm -rf "$root/spark/target"
  maven -Dnative.dir="$1" -Dmaven.test.skip=true package
  cp "$root/spark/target/croupier.jar" "$2"
}

configure_spark() {
  need_jdk
  configure release "$root/build" CROUPIER_SPARK=ON
}

target_jar() {
  local jar=$root/build/croupier.jar library=$root/build/libcroupier_spark.so
  configure_spark
  compile "$root/build" croupier_spark
  [[ -e $jar && -z $(find "$library" "$root"/spark/{src,pom.xml} -newer "$jar" -print -quit) ]] && return
  python3 "$root/tools/stage_native.py" "$library" "$root/build/jar"
  build_jar "$root/build/jar" "$jar"
}

lint_scala() {
  local goal=check
  [[ ${1:-} == --fix ]] && goal=apply && shift
  if (($# == 0)); then
    maven "spotless:$goal"
  elif [[ $* == *.scala* ]]; then
    maven "spotless:$goal" -DspotlessFiles="$(realpath "$@" | paste -sd,)"
  fi
}
