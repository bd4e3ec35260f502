# shellcheck shell=bash disable=SC2034
# What ./dev needs on the machine, and how it gets it. Sourced from the repository's root.

build_packages=(
    ninja-build ccache mold pkgconf tzdata qt6-base-dev libboost1.81-dev libboost-json1.81-dev
    libcctz-dev libcli11-dev libhiredis-dev libsimdjson-dev libspdlog-dev libsqlite3-dev
    libcurl4-openssl-dev libre2-dev libssl-dev libxxhash-dev libyaml-cpp-dev zlib1g-dev
)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev redis-server curl openssl procps python3-aiosmtpd)
lint_packages=(git clang-format-22 clang-tidy-22 shellcheck)

duckdb_version=1.4.4

need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed for you. You need your system's version of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# unpack_from_npm PACKAGE SHA256 MEMBER: puts one file of a pinned package into .deps/duckdb.
unpack_from_npm() {
    local target=.deps/duckdb/${3##*/} archive
    [[ ! -f $target ]] || return 0
    command -v npm >/dev/null || need_packages npm ca-certificates
    echo "Fetching $1" >&2
    mkdir -p .deps/duckdb
    archive=.deps/$(cd .deps && npm pack --silent "$1")
    sha256sum --check --quiet <<<"$2  $archive"
    tar -xzOf "$archive" "$3" >"$target.part"
    mv "$target.part" "$target"
    rm "$archive"
}

# DuckDB is not in Debian 12, so these are its makers' own binary releases.
need_build_tools() {
    if ! { command -v g++ && command -v cmake; } >/dev/null; then
        echo "Install GCC 16 and CMake 4.4, or later ones, first: Debian 12's own are too old." >&2
        return 1
    fi
    need_packages "${build_packages[@]}"
    unpack_from_npm "@duckdb/node-bindings-linux-x64@$duckdb_version-r.4" \
        732fac4dc6b8f198870b9c4bb6ddf13544466daca00ad28ba2f1d80de5d7aa4b package/libduckdb.so
    unpack_from_npm "duckdb@$duckdb_version" \
        5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed package/src/duckdb/src/include/duckdb.h
}

# The benchmarks' peer: DuckDB's own shell.
need_duckdb_cli() {
    [[ ! -x .deps/duckdb/duckdb ]] || return 0
    python3 -m pip --version >/dev/null 2>&1 || need_packages python3-pip
    python3 -m pip install --quiet --no-deps --target .deps/duckdb-cli "duckdb-cli==$duckdb_version" >&2
    install .deps/duckdb-cli/bin/duckdb .deps/duckdb/duckdb
    rm -r .deps/duckdb-cli
}

# The quality benchmark's peer. The DuckDB that it requires has no build for a Python newer than Debian's.
need_soda() {
    [[ ! -x .deps/soda/bin/soda ]] || return 0
    need_packages python3-venv
    /usr/bin/python3 -m venv .deps/soda
    .deps/soda/bin/pip install --quiet soda-core-duckdb==3.5.6 setuptools >&2
}
