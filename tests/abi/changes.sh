#!/bin/sh
# abi/baseline.py passes each kind of growth, and fails each kind of break. A change is made to a copy
# of the headers, and a library of empty functions and a module are built from those.
set -u
: "${srcdir:?}" "${CC:?}"
if ! command -v abidiff >/dev/null || ! command -v python3 >/dev/null; then
    echo '1..0 # SKIP needs abigail-tools and Python'
    exit
fi
# shellcheck source=tests/examples/example.sh
. "$srcdir/tests/examples/example.sh"

build_library() {
    {
        echo '#include <tandem/backend.h>'
        sed -E 's/ TDM_PRINTF\(.*\);/;/' tandem/*.h |
            sed -nE '/^(typedef|extern)/d; /^[a-z][a-z0-9_ *]*tdm_[a-z0-9_]*\(/{:a; /;$/!{N; ba}; s/;$/ { __builtin_trap(); }/p}'
        echo "${extra:-}"
    } >library.c
    # shellcheck disable=SC2086 # CC may be several words
    $CC "${debug:--g}" -I. -shared -fPIC -o library.so library.c -Wl,-soname,libtandem.so.0 \
        -Wl,--version-script="$srcdir/core/libtandem.map"
}

build_module() {
    printf '%s\n' '#include <tandem/backend.h>' 'const tdm_vtable tdm_module = {0};' >module.c
    # shellcheck disable=SC2086
    $CC -g -I. -shared -fPIC -o module.so module.c -Wl,-soname,reference.so
}

# change HEADER SCRIPT: edits a fresh copy, in which that must make a difference.
change() {
    : >out
    rm -rf tandem && cp -R "$srcdir/core/include/tandem" . && chmod -R u+w tandem &&
        sed -i -E "$2" "tandem/$1" && ! cmp -s "tandem/$1" "$srcdir/core/include/tandem/$1"
}

check_library() {
    "$srcdir/abi/baseline.py" check "$srcdir/abi/libtandem.abi" library.so tandem \
        --macros "$srcdir/abi/libtandem.macros" 2>err
}

check_module() {
    "$srcdir/abi/baseline.py" check "$srcdir/abi/module.abi" module.so tandem 2>err
}

# grows HEADER SCRIPT
grows() {
    change "$@" && build_library && build_module && check_library && check_module
}

# breaks SIDE WORDS HEADER SCRIPT, where the side is library or module.
breaks() {
    change "$3" "$4" && "build_$1" && ! "check_$1" && grep -qF -- "$2" err
}

# with VARIABLE VALUE COMMAND...
with() (
    export "$1=$2"
    shift 2
    "$@"
)

check 'a new function and a macro pass' grows random.h \
    's/^tdm_tensor tdm_rng.*/&\ntdm_status tdm_added(tdm_tensor out);\n#define TDM_ADDED 1/'
check 'a new status passes' grows context.h 's/^\} tdm_status;/TDM_ERR_ADDED &/'
check 'a new primitive passes' grows call.h 's/^\} tdm_primitive;/TDM_ADDED &/'
check 'a new option with its default passes' grows optimizers.h \
    's/^\} tdm_sgd_options;/double added; bool flag; &/; /define TDM_SGD_DEFAULTS/s/\}/, 1, true}/'
check 'a new field of a record passes' grows call.h 's/^\} tdm_call;/bool added; &/'
check 'a new service passes' grows backend.h 's/^\};/tdm_slot *added; &/'

check 'a removed function fails' breaks library tdm_trim memory.h '/tdm_trim/d'
check 'a changed argument fails' breaks library tdm_select tensor.h \
    's/int64_t position/int32_t position/'
check 'an added argument fails' breaks library tdm_trim memory.h '/tdm_trim/s/\);/, int added);/'
check 'a changed result fails' breaks library tdm_count tensor.h 's/^int64_t tdm_count/size_t tdm_count/'
check 'exchanged tensors fail' breaks library 'tdm_lookup has moved' indexing.h \
    '/tdm_lookup/s/in, tdm_tensor at/at, tdm_tensor in/'
check 'a changed enumerator fails' breaks library TDM_UPPER linalg.h 's/TDM_UPPER/& = 3/'
check 'a renamed enumerator fails' breaks library TDM_EDGE_WRAP indexing.h 's/_WRAP/_AROUND/'
check 'an option in the middle fails' breaks library tdm_adam_options optimizers.h \
    's/double beta2;/double added; &/'
check 'an option in the padding fails' breaks library tdm_sgd_options optimizers.h \
    's/^\} tdm_sgd_options;/int added; &/'
check 'exchanged options of one type fail' breaks library beta1 optimizers.h \
    's/double beta2;/double was;/; s/double beta1;/double beta2;/; s/double was;/double beta1;/'
check 'a renamed option fails' breaks library nesterov optimizers.h 's/bool nesterov/bool ahead/'
check 'a break beside growth fails' breaks library tdm_sgd_options optimizers.h \
    's/^\} tdm_sgd_options;/double added; &/; s/bool nesterov/char nesterov/'
check 'a longer handle fails' breaks library tdm_tensor tensor.h 's/^\} tdm_tensor;/int64_t added; &/'
check 'a changed default fails' breaks library TDM_SGD_DEFAULTS optimizers.h \
    '/define TDM_SGD_DEFAULTS/s/0\.9/0.95/'
check 'another greatest rank fails' breaks library TDM_MAX_RANK tensor.h 's/(TDM_MAX_RANK) 8/\1 9/'
check 'a changed limit that no type shows fails' breaks library TDM_LONGEST_RUN call.h \
    's/(TDM_LONGEST_RUN) 128/\1 1280/'
check 'a changed opcode fails' breaks library TDM_OP_POW program.h 's/TDM_OP_POW,/TDM_OP_ADDED, &/'

check 'exchanged services of one type fail' breaks module upload_async backend.h \
    's/\(\*upload\)/(*was)/; s/\(\*upload_async\)/(*upload)/; s/\(\*was\)/(*upload_async)/'
check 'a service with another argument fails' breaks module 'was added' backend.h \
    's/(\(\*close\)\(tdm_layer \*self)/\1, int added/'
check 'a field in the middle of a record fails' breaks module tdm_call call.h \
    's/bool distinct;/& bool added;/'
check 'a field in the padding of a fault fails' breaks module tdm_fault backend.h \
    's/^\} tdm_fault;/int added; &/'
check 'a longer operand fails' breaks module tdm_operand call.h 's/^\} tdm_operand;/double added; &/'
check 'a primitive in the middle fails' breaks module TDM_LINEAR call.h 's/^    TDM_GEMM,/TDM_ADDED, &/'

comment='1s|$|.|'
check 'an export that no header declares fails' with extra 'void tdm_stray(void) {}' \
    breaks library 'tdm_stray, which no header' tandem.h "$comment"
check 'a library without its types fails' with debug -g0 breaks library 'with -g' tandem.h "$comment"
finish
