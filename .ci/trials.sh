# shellcheck shell=sh
# Usage: trials.sh TRIAL
# What .ci/release does inside its systems. It installs and removes packages, so run it only there.
set -eux
test -e /given/trials.sh
cd /root
export DEBIAN_FRONTEND=noninteractive OMP_WAIT_POLICY=passive
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
jobs=$(nproc)

add() {
    apt-get update -qq
    apt-get install -qq -y --no-install-recommends "$@"
}

unpack() {
    rm -rf "$1" && mkdir "$1" && cd "$1"
    tar -xf /given/tandem-*.tar.gz --strip-components=1
}

# builds SUMMARY OPTION...: configure's summary matches that, and make succeeds.
builds() {
    summary=$1
    shift
    # shellcheck disable=SC2086 # a list of words
    ../configure --quiet --enable-werror $CONFIGURE_FLAGS "$@" >summary
    cat summary
    grep "$summary" summary
    make -j"$jobs"
}

# installs BACKEND: an installed copy has that back end, and it gives the right answers.
installs() {
    rm -rf staged
    make install DESTDIR="$PWD/staged"
    staged/usr/local/bin/tandem check --backend "$1" --against reference
}

# runs_examples SOURCE: against the copy that the system has.
runs_examples() (
    for tool in pkg-config cmake; do
        cd "$(mktemp -d)"
        "$1/tests/installed/examples.sh" $tool
    done
)

# learns COMMAND...: an epoch of Fashion-MNIST.
learns() {
    "$@" --epochs 1 >learnt
    cat learnt
    awk '$1 == "epoch" && $6 >= 0.82 { good = 1 } END { exit !good }' learnt
}

# ---- From source ----

# With no optional dependency at all.
from_tarball() {
    unpack tandem
    mkdir build && cd build
    builds 'cpu back end *no (needs OpenBLAS, LAPACKE)'
    grep 'cuda back end *no (needs nvcc)' summary
    installs reference
    make install
    add cmake g++ pkg-config zlib1g-dev
    export TANDEM_BACKEND=reference
    runs_examples /root/tandem
}

from_clone() {
    add git
    git clone file:///given/tandem.git
    cd tandem
    learns ./quickstart
    make -C build install
    add cmake
    runs_examples /root/tandem
    make -C build uninstall
}

# without SUMMARY BACKEND PACKAGE...
without() {
    summary=$1 backend=$2
    shift 2
    dpkg --remove --force-depends "$@"
    builds "$summary"
    installs "$backend"
    add --fix-broken "$@"
}

# One build serves them all, so make must notice each that goes or returns.
without_each() {
    cd tandem/build
    without 'cpu back end *no (needs OpenBLAS' reference libopenblas-dev libopenblas-pthread-dev
    without 'cpu back end *no (needs LAPACKE)' reference liblapacke-dev
    without 'examples *some .*zlib' cpu zlib1g-dev
    without 'tests *no (needs Check' cpu check
    without 'libtandem-mpi *no (needs' cpu libopenmpi-dev
    without 'cpu back end *yes .*SLEEF; AVX' cpu pkg-config pkgconf pkgconf-bin
    without 'AVX needs SLEEF' cpu libsleef-dev
}

# Its OpenMP is a package apart.
with_clang() {
    add clang
    unpack with-clang
    mkdir build && cd build
    builds 'cpu back end *no (needs OpenMP)' CC=clang
    installs reference
    add libomp-dev
    builds 'cpu back end *yes' CC=clang
    installs cpu
    make -j"$jobs" check
}

# And without NCCL.
without_cudnn() {
    rm -rf headers && cp -R "$CUDA_HOME/include/" headers && rm -r headers/cudnn* headers/nccl*
    mount --bind headers "$CUDA_HOME/include"
    cd tandem/build
    builds 'cuda back end *yes .*without cuDNN'
    grep 'without NCCL' summary
    installs cpu
    make -j"$jobs" check TESTS='tests/cuda/cuda tests/cuda/kernels.sh' check_PROGRAMS=tests/cuda/cuda
}

# ---- Packages ----

# Lintian is right that no copyright holder is named.
build_packages() {
    unpack tandem
    add build-essential lintian
    apt-get build-dep -qq -y --no-install-recommends ./
    dpkg-buildpackage --no-sign
    lintian --allow-root --fail-on error,warning --suppress-tags copyright-without-copyright-notice ../*.changes
    rm -rf /given/packages && mkdir /given/packages && cp ../*.deb /given/packages
}

build_fewer_packages() {
    mkdir -p fewer && cd fewer && unpack tandem
    apt-get purge -qq -y --autoremove libopenmpi-dev openmpi-bin
    DEB_BUILD_OPTIONS='nocheck noopt' dpkg-buildpackage --no-sign --build=binary \
        --build-profiles=nocheck,pkg.tandem.nocuda,pkg.tandem.nompi
    test "$(printf '%s\n' ../*.deb | sed -n '/dbgsym/!s/^...\([^_]*\).*/\1/p' | xargs)" = \
        'libtandem-dev libtandem0 tandem-backend-cpu tandem-plugins tandem-tools'
}

# First with no more than the packages themselves depend on.
use_packages() {
    add /given/packages/libtandem0_* /given/packages/tandem-backend-cpu_* \
        /given/packages/tandem-plugins_* /given/packages/tandem-tools_*
    tandem info
    tandem check

    add /given/packages/libtandem-dev_* dataset-fashion-mnist pkg-config zlib1g-dev
    examples=/usr/share/doc/libtandem-dev/examples
    # shellcheck disable=SC2046 # a list of words
    cc -O2 -D_GNU_SOURCE -o fashion_mlp $examples/fashion_mlp.c $(pkg-config --cflags --libs tandem zlib) -lm
    learns ./fashion_mlp

    add /given/packages/libtandem-mpi0_* /given/packages/libtandem-mpi-dev_* cmake g++
    # shellcheck disable=SC2046 # a list of words
    cc -O2 -D_GNU_SOURCE -o fashion_mpi $examples/fashion_mpi.c $(pkg-config --cflags --libs tandem-mpi zlib) -lm
    learns mpirun -np 2 ./fashion_mpi
    (unpack tandem)
    runs_examples /root/tandem

    # Without the toolkit the module says what it lacks, and programs run on the CPU.
    add /given/packages/tandem-backend-cuda_*
    tandem info | grep 'libcudart.*cannot open'
    ./fashion_mlp --steps 1 | grep -x 'backend cpu'
}

# The module gives its summary once it has loaded, which needs the toolkit but no GPU.
use_cuda_package() {
    tandem info >said
    cat said
    grep 'summary: NVIDIA GPUs' said
    apt-get purge -qq -y libtandem0
    test -z "$(find /usr /etc -iname '*tandem*')"
}

"$1"
