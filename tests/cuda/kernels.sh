#!/bin/sh
# A kernel that did not wait for the one before would only fail now and then, so this reads them all.
set -u
kernels=$(cd "$(dirname "$0")/../../backends/cuda/kernels" && pwd)
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

all_wait() {
    awk '/__global__/ { found++; in_head = 1 }
         in_head && /^\{/ {
             in_head = 0
             getline
             if ($1 == "begin_kernel();") waiting++; else print FILENAME ":" FNR ": no wait"
         }
         END { exit !(found > 0 && waiting == found) }' "$kernels"/*.cu
}

check 'every kernel starts with begin_kernel()' all_wait
finish
