# shellcheck shell=sh
# What the scripts here share.
failed_steps=0

step() {
    echo "== $1"
    started=$(date +%s)
    if "$1"; then outcome=ok; else outcome=FAILED failed_steps=$((failed_steps + 1)); fi
    echo "== $1: $outcome, $(($(date +%s) - started)) s"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    output=$("$@" 2>&1) && return
    echo "$output" | grep -aEv '^(PASS|SKIP|ok)\b|warnings? generated' | tail -n 200
    return 1
}

install_missing() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    quietly apt-get update
    quietly env DEBIAN_FRONTEND=noninteractive apt-get install -y "$@"
}

cuda_toolkit() {
    dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")"
}
