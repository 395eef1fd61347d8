# shellcheck shell=bash
# kcat and jq read and write Kafka; Compose checks its own file; Flink's distribution runs the job jar.
if command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  apt-get install -y -qq --no-install-recommends kcat jq curl >/dev/null
fi
if [ -z "${FLINK_HOME:-}" ] && command -v micromamba >/dev/null; then
  # conda-forge has the distribution's jars and its scripts in two packages.
  conda=$(mktemp -d)
  micromamba create -q -y -p "$conda/jars" -c conda-forge --no-deps apache-flink-libraries=2.2.0
  micromamba create -q -y -p "$conda/scripts" -c conda-forge --no-deps apache-flink=2.1.0
  export FLINK_HOME=$conda/flink
  mkdir "$FLINK_HOME"
  find "$conda/scripts" "$conda/jars" -type d -regex '.*/pyflink/\(bin\|conf\|lib\)' -exec cp -r {} "$FLINK_HOME" \;
fi
if ! command -v docker-compose >/dev/null && command -v micromamba >/dev/null; then
  compose=$(mktemp -d)/compose
  micromamba create -q -y -p "$compose" -c conda-forge docker-compose
  export PATH=$PATH:$compose/bin
fi
