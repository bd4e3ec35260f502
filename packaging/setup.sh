# shellcheck shell=bash disable=SC2034
# What ./dev needs on the machine, and how it gets it. Sourced from the repository's root.

build_packages=(
    ccache fonts-dejavu-core libboost-json1.81-dev libboost1.81-dev libbz2-dev libcctz-dev libcli11-dev
    libcurl4-openssl-dev libhiredis-dev liblz4-dev libmariadb-dev libpq-dev libqcustomplot-dev libre2-dev
    libsimdjson-dev libsnappy-dev libspdlog-dev libsqlite3-dev libssl-dev libxxhash-dev libyaml-cpp-dev libzstd-dev
    mold ninja-build pkgconf qt6-base-dev qt6-l10n-tools qt6-qpa-plugins qt6-svg-dev qt6-tools-dev
    qtkeychain-qt6-dev tzdata zlib1g-dev
    binutils libc6-dev libkrb5-dev libthrift-dev thrift-compiler
)
test_packages=(
    curl libgmock-dev libgtest-dev librapidcheck-dev mariadb-server memcached openssl postgresql procps
    python3-aiosmtpd redis-server
    bash-completion man-db python3-jsonschema python3-ruamel.yaml
)
packaging_packages=(debhelper help2man)
lint_packages=(git clang-format-22 clang-tidy-22 shellcheck)

duckdb_version=2.0.1

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed for you. You need your system's version of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# unpack_from_npm PACKAGE SHA256 MEMBER...: puts those files of a pinned package into .deps/duckdb.
unpack_from_npm() {
    local last=${*: -1} archive
    local mark=.deps/duckdb/${last##*/}.$2
    [[ ! -f $mark ]] || return 0
    command -v npm >/dev/null || need_packages npm ca-certificates
    echo "Fetching $1" >&2
    mkdir -p .deps/duckdb
    archive=.deps/$(cd .deps && npm pack --silent "$1")
    sha256sum --check --quiet <<<"$2  $archive"
    tar -xzf "$archive" -C .deps/duckdb --no-same-owner --transform 's|.*/||' "${@:3}"
    touch "$mark"
    rm "$archive"
}

# Arrow is not in Debian 12 either. Apache's wheel holds its C++ libraries and headers, which need no Python, so
# the same wheel is taken whatever Python the machine has.
need_arrow() {
    local sum=074845e705ba9f56a4ddbdd602a4e94ec55bce4c2c1055ac59112dfd43e76927 draft=.deps/arrow.part
    [[ ! -f .deps/arrow/$sum || ! -f .deps/arrow/NOTICE.txt ]] || return 0
    python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
    echo "Fetching pyarrow 27.0.0" >&2
    rm -rf "$draft" .deps/arrow
    python3 -m pip download --quiet --no-deps --only-binary :all: --implementation cp --python-version 3.14 \
        --abi cp314 --platform manylinux_2_28_x86_64 --dest "$draft" pyarrow==27.0.0 >&2
    mv "$draft"/*.whl "$draft/wheel.zip"
    sha256sum --check --quiet <<<"$sum  $draft/wheel.zip"
    python3 -m zipfile --extract "$draft/wheel.zip" "$draft"
    mkdir .deps/arrow
    mv "$draft"/pyarrow/{include,libarrow.so.*,libparquet.so.*} "$draft"/*.dist-info/licenses/* .deps/arrow
    touch ".deps/arrow/$sum"
    rm -r "$draft"
}

# DuckDB is not in Debian 12, so these are its makers' own binary releases.
need_build_tools() {
    if ! { command -v g++ && command -v cmake; } >/dev/null; then
        echo "Install GCC 16 and CMake 4.4, or later ones, first: Debian 12's own are too old." >&2
        return 1
    fi
    need_packages "${build_packages[@]}"
    need_arrow
    unpack_from_npm "@duckdb/node-bindings-linux-x64@$duckdb_version-r.2" \
        54e7d80e9a4ff43c1b630bba24b9c5a60720797bc1d7ea3d4aa1644ba090cd54 package/{libduckdb.so,LICENSE}
    # The last package to hold the header. The C API that it declares is stable, and so is that of later libraries.
    unpack_from_npm duckdb@1.4.4 \
        5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed package/src/duckdb/src/include/duckdb.h
}

# need_jars NAME: puts all that tests/support/NAME/pom.xml needs to run into .deps/NAME.
need_jars() {
    local pom=tests/support/$1/pom.xml draft=$PWD/.deps/$1.part
    ! cmp --silent "$pom" ".deps/$1/pom.xml" || return 0
    command -v mvn >/dev/null || need_packages maven
    echo "Fetching the jars of $1" >&2
    rm -rf "$draft" ".deps/$1"
    mvn --batch-mode --quiet --strict-checksums --file "$pom" -DincludeScope=runtime -DoutputDirectory="$draft" \
        org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies >&2
    cp "$pom" "$draft"
    mv "$draft" ".deps/$1"
}

# Spark's Thrift server is taken from Apache's pyspark package, which holds all of Spark's jars.
need_spark() {
    local sum=e8c517948eff7088a7aa07449aa8eafa4a15a8d50319de2525a6fd26622476c6 draft=.deps/spark.part
    [[ ! -f .deps/spark/$sum ]] || return 0
    python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
    echo "Fetching pyspark 4.3.0" >&2
    rm -rf "$draft" .deps/spark
    mkdir -p "$draft"
    python3 -m pip download --quiet --no-deps --dest "$draft" \
        --requirement <(echo "pyspark==4.3.0 --hash=sha256:$sum") >&2
    tar -xzf "$draft"/*.tar.gz -C "$draft" --strip-components 3 --wildcards '*/deps/jars/*.jar'
    rm "$draft"/*.tar.gz
    touch "$draft/$sum"
    mv "$draft" .deps/spark
}

# need_servers NAME...: what those servers of `./dev up` need beyond the test packages.
need_servers() {
    local name
    for name in "$@"; do
        case $name in
        hbase) need_jars hbase ;;
        hdfs) need_jars hdfs ;;
        hive) need_spark ;;
        esac
    done
}

# The benchmarks' peer: DuckDB's own shell.
need_duckdb_cli() {
    [[ $(.deps/duckdb/duckdb --version 2>&1) != "v$duckdb_version "* ]] || return 0
    python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
    python3 -m pip install --quiet --no-deps --target .deps/duckdb-cli "duckdb-cli==$duckdb_version" >&2
    install .deps/duckdb-cli/duckdb_cli/duckdb .deps/duckdb/duckdb
    rm -r .deps/duckdb-cli
}

# The serving benchmark's peer. Its package is only unpacked, since installing it would start a server.
need_webdis() {
    need_packages wrk libb64-0d libevent-2.1-7 libjansson4
    [[ ! -x .deps/webdis/usr/bin/webdis ]] || return 0
    mkdir -p .deps/webdis
    (cd .deps/webdis && apt-get download -qq webdis >&2 && dpkg-deb --extract webdis_*.deb .)
}

# The peers of loads into SQL tables. Later releases of Sling fetch their program from GitHub instead of holding it.
need_loaders() {
    [[ ! -x .deps/loaders/bin/dlt ]] || return 0
    need_packages python3-venv
    /usr/bin/python3 -m venv .deps/loaders
    .deps/loaders/bin/pip install --quiet sling-linux-amd64==1.4.11 'dlt[postgres,sqlalchemy,parquet]==1.34.0' pymysql >&2
}

# A peer of the transfer benchmark. The pandas that it requires has no build for the newest Python.
need_feast() {
    [[ ! -x .deps/feast/bin/feast ]] || return 0
    need_packages python3-venv
    /usr/bin/python3 -m venv .deps/feast
    .deps/feast/bin/pip install --quiet 'feast[redis]==0.69.0' >&2
}

# The quality benchmark's peer. The DuckDB that it requires has no build for a Python newer than Debian's.
need_soda() {
    [[ ! -x .deps/soda/bin/soda ]] || return 0
    need_packages python3-venv
    /usr/bin/python3 -m venv .deps/soda
    .deps/soda/bin/pip install --quiet soda-core-duckdb==3.5.6 setuptools >&2
}

# A peer of the HBase benchmark.
need_happybase() {
    ! .deps/happybase/bin/python -c 'import happybase' 2>/dev/null || return 0
    python3 -m venv .deps/happybase
    .deps/happybase/bin/pip install --quiet happybase==1.3.0 >&2
}

# The peer of the counters benchmark. Some of what it requires has no build for the newest Python, and it does
# not start with the newest OpenTelemetry.
need_pathway() {
    [[ ! -x .deps/pathway/bin/pathway ]] || return 0
    need_packages python3-venv
    /usr/bin/python3 -m venv .deps/pathway
    .deps/pathway/bin/pip install --quiet pathway==0.33.0 opentelemetry-sdk==1.38.0 >&2
}
