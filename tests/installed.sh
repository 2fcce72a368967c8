#!/bin/sh
# Installs Tandem, moves it, and uses it from outside the build tree as the manual says.
: "${srcdir:?}" "${builddir:?}" "${libdir:?}" "${pkgconfigdir:?}" "${bindir:?}" "${mandir:?}"
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
unset TANDEM_PATH
export PKG_CONFIG_PATH="$work/moved$pkgconfigdir${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
lib=$work/moved$libdir
export CMAKE_PREFIX_PATH="$lib/cmake"
export CC CFLAGS="$CFLAGS -O0"
CXXFLAGS=$(echo "$CFLAGS" | grep -o -- '-fsanitize=[^ ]*' | xargs)
export CXXFLAGS
count=0

# Under /usr, tandem.pc counts on the system's own search for libraries.
case $libdir in /usr/lib*) export LD_LIBRARY_PATH="$lib" ;; esac

# report NAME: reports the status of the command before. Status 77 is a skip.
report() {
    status=$?
    count=$((count + 1))
    case $status in
    0) echo "ok $count - installed: $1" ;;
    77) echo "ok $count - installed: $1 # SKIP $(tail -n 1 log)" ;;
    *) echo "not ok $count - installed: $1" && sed 's/^/# /' log ;;
    esac
}

needs() {
    test -e "$1" || command -v "$1" || { echo "needs $1" && false; }
}

# build PROGRAM SOURCE
build() {
    # shellcheck disable=SC2046,SC2086 # each is a list of words
    $CC $CFLAGS -Wall -Wextra -Werror -o "$1" "$2" $(pkg-config --cflags --libs tandem)
}

# blocks PAGE LANGUAGE: the page's blocks of that kind.
blocks() {
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/p" "$srcdir/$1" | grep -v '^```'
}

# refused NAME WORDS: the back end in outside/ does not open, and the message has those words.
refused() {
    ! TANDEM_PATH=$work/outside TANDEM_BACKEND=$1 ./app 2>said && cat said && grep -q "outside/$1.so.*$2" said
}

# module NAME OPTION...: builds tiny.c as another back end.
module() {
    name=$1
    shift
    # shellcheck disable=SC2046,SC2086 # each is a list of words
    $CC $CFLAGS -shared -fPIC -o "outside/$name.so" outside/tiny.c "$@" $(pkg-config --cflags --libs tandem openblas)
}

# examples TOOL: builds the examples with that, and runs them where no kernel need be compiled.
examples() {
    backend=reference
    [ ! -e "$lib/tandem/cpu.so" ] || backend=cpu
    mkdir "by-$1" && cd "by-$1" && TANDEM_BACKEND=$backend "$srcdir/tests/installed/examples.sh" "$1" &&
        { [ ! -e "$builddir/examples/fashion_mpi" ] || [ ! -e "$lib/libtandem-mpi.so" ] || [ -e fashion_mpi ]; }
}

# finds ARGUMENTS: CMake's find_package(Tandem ARGUMENTS REQUIRED) succeeds.
finds() {
    rm -rf finding && mkdir finding &&
        printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(finding NONE)' \
            "find_package(Tandem $1 REQUIRED NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)" >finding/CMakeLists.txt &&
        cmake -S finding -B finding >said 2>&1
}

exports() {
    nm -D --defined-only "$1" | awk '$2 != "A" && $3 !~ /^__odr_asan/ { print $3 }'
}

{ $MAKE -C "$builddir" install DESTDIR="$work/staged" && mv staged moved; } >log 2>&1
report "make install works"

{ blocks README.md c >app.c && build app app.c && blocks README.md text >expected; } >log 2>&1
report "the README's example builds with pkg-config"

{ TANDEM_BACKEND=reference ./app >seen && test -s seen && diff expected seen; } >log 2>&1
report "it finds its modules in a moved prefix, and prints what the README shows"

(
    needs c++ || exit 77
    # shellcheck disable=SC2046,SC2086 # each is a list of words
    c++ $CXXFLAGS -std=c++11 -Wall -Wextra -Wpedantic -Werror -o app++ -x c++ app.c $(pkg-config --cflags --libs tandem) &&
        TANDEM_BACKEND=reference ./app++ >seen && diff expected seen
) >log 2>&1
report "it prints the same when built as C++"

{
    "$work/moved$bindir/tandem" info >seen
    grep "file: .*/moved.*/reference.so" seen && test -s "$work/moved$mandir/man1/tandem.1"
} >log 2>&1
report "the tandem command finds its modules too, and has its manual page"

(
    needs c++ || exit 77
    examples pkg-config
) >log 2>&1
report "the examples and a C++ program build with pkg-config, and run"

(
    needs c++ && needs cmake || exit 77
    examples cmake
) >log 2>&1
report "they do with CMake too"

(
    needs cmake || exit 77
    mkdir project && cp app.c project && blocks docs/installing.md cmake >project/CMakeLists.txt &&
        cmake -S project -B project && cmake --build project &&
        TANDEM_BACKEND=reference project/app >seen && diff expected seen
) >log 2>&1
report "the CMake project in docs/installing.md builds the README's example"

(
    needs cmake || exit 77
    release=$(pkg-config --modversion tandem)
    finds 0.0.1 && finds "$release EXACT" && finds "0...$release" &&
        ! finds '0.0.1 EXACT' && ! finds "0...<$release" && ! finds 0...0.0.1 &&
        ! finds "$release.1" && grep "version: $release" said &&
        finds 'OPTIONAL_COMPONENTS abacus' && ! finds 'COMPONENTS abacus' && grep 'component abacus' said
) >log 2>&1
report "find_package refuses a later version and an unknown component"

(
    needs "$lib/tandem/cpu.so" || exit 77
    CUDA_VISIBLE_DEVICES=-1 TANDEM_LOG=info ./app 2>&1 >seen | grep 'back end cpu, because: .*cuda' &&
        diff expected seen
) >log 2>&1
report "without a GPU it runs on the CPU, and the log says why"

(
    ! CUDA_VISIBLE_DEVICES=-1 TANDEM_BACKEND=cuda ./app >seen 2>said && grep cuda said && ! test -s seen
) >log 2>&1
report "a back end that was named and cannot open is an error"

{
    exports "$lib/libtandem.so" >symbols && grep -q '^tdm_open@@TANDEM_' symbols &&
        ! grep -v '^tdm_[a-z_]*@@TANDEM_' symbols
} >log 2>&1
report "the library exports only versioned tdm_ symbols"

(
    for module in "$lib"/tandem/*.so; do
        test "$(exports "$module")" = tdm_module || { echo "$module" && exit 1; }
    done
) >log 2>&1
report "each module exports one symbol"

{
    readelf -d "$lib/libtandem.so" | grep NEEDED >needed &&
        ! grep -Ev '\[(lib(c|m|dl|pthread|asan|ubsan)\.so|ld-)' needed
} >log 2>&1
report "the library needs only the C library"

(
    needs c++ || exit 77
    printf '%s\n' '#include <tandem/backend.h>' 'tdm_adam_options o = TDM_ADAM_DEFAULTS;' \
        'tdm_window w = TDM_WINDOW_DEFAULTS;' >headers.cpp
    # shellcheck disable=SC2046 # a list of words
    c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only $(pkg-config --cflags tandem) headers.cpp
) >log 2>&1
report "the headers are valid C++"

(
    for header in "$(pkg-config --variable=includedir tandem)"/tandem/*.h; do
        printf '#include <tandem/%s>\n' "${header##*/}" >alone.c
        case $header in */mpi.h) package=tandem-mpi ;; *) package=tandem ;; esac
        # shellcheck disable=SC2046 # a list of words
        $CC -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only $(pkg-config --cflags $package) alone.c || exit
    done
) >log 2>&1
report "each header can be included alone"

(
    needs /usr/share/i18n/locales/de_DE || exit 77
    localedef -i de_DE -f ISO-8859-1 "$work/de_DE" && build comma "$srcdir/tests/installed/locale.c" &&
        echo '[ 1.5 -2.5D-1 ]' | LSAN_OPTIONS=detect_leaks=0 LOCPATH=$work LC_ALL=de_DE ./comma >seen &&
        cat seen && grep -F '[ 1.5 -0.25 ]' seen &&
        grep '^0,5 250 tdm_normal: mean is 0\.5 and stddev is -1\.5' seen
) >log 2>&1
report "numbers keep their point in a decimal-comma locale"

mkdir outside && cp "$srcdir"/examples/modules/*.c outside
{ blocks docs/extending.md c >quoted && test -s quoted && ! cat outside/*.c | grep -Fxvf - quoted; } >log 2>&1
report "the code in docs/extending.md is that of the example modules"

(
    needs "$lib/tandem/cpu.so" && needs /usr/share/datasets/fashion-mnist && pkg-config --print-errors zlib || exit 77
    # shellcheck disable=SC2046,SC2086 # each is a list of words
    $CC $CFLAGS -D_GNU_SOURCE -o outside/fashion_mlp "$srcdir/examples/fashion_mlp.c" \
        $(pkg-config --cflags --libs tandem zlib) -lm && cd outside || exit
    blocks docs/extending.md sh | sed "s|^cc |$CC $CFLAGS -Wall -Wextra -Werror |" >steps
    sh -e steps >seen 2>said
    status=$?
    TANDEM_BACKEND=cpu ./fashion_mlp --steps 20 >usual
    cat seen said usual
    [ $status = 0 ] && grep -qx 'backend tiny' seen && grep -q '^small: [1-9][0-9]* of ' said &&
        grep -q 'ran on cpu in place of tiny$' said && grep -q '^  softmax_cross_entropy ' said &&
        ! grep -q '^  gemm ' said && grep -q '^tandem crosscheck: [1-9][0-9]* calls, 0 mismatches' said &&
        awk '$1 == "epoch" { loss[++n] = $4 } END { exit !(n == 2 && loss[1] < 1 && (loss[1] - loss[2]) ^ 2 < 1e-5) }' seen usual
) >log 2>&1
report "its commands build both modules, and Fashion-MNIST trains on that back end as on the CPU"

(
    needs "$lib/tandem/cpu.so" || exit 77
    mkdir later && cp -R "$(pkg-config --variable=includedir tandem)/tandem" later &&
        sed -i 's/\(define TDM_MODULE_INTERFACE\).*/\1 99/' later/tandem/backend.h &&
        module later -Ilater && refused later 'another version of the module interface: 99, and not 1' &&
        module plain -Dtdm_module=other && refused plain 'is no module: it does not export tdm_module' &&
        cp outside/tiny.c outside/text.so && refused text 'invalid ELF header' &&
        module libgone -Dtdm_module=other -Wl,-soname,libgone.so &&
        module needy -Wl,--no-as-needed outside/libgone.so && rm outside/libgone.so &&
        refused needy 'libgone.so: cannot open shared object file'
) >log 2>&1
report "a module of another version, a file that is none, and a missing library are each named"

{
    $MAKE -C "$builddir" uninstall DESTDIR="$work/moved" && ! find moved ! -type d | grep .
} >log 2>&1
report "make uninstall leaves no file"

echo "1..$count"
