#!/bin/sh
# Prints the share of lines that have run, in a build with CFLAGS='-O0 --coverage', and fails if a
# folder is below 90%. A line that is compiled several times, as kernels are, counts once.
set -u
find . -name '*.gcno' ! -path './tests/*' -exec "${GCOV:-gcov}" --stdout {} + 2>/dev/null | awk -F : '
    $2 == 0 && $3 == "Source" { file = $4; sub(/^(\.\.\/)+/, "", file) }
    $2 == 0 || $1 !~ /^ *([0-9]+\*?|#####|=====)$/ { next }
    { ran[file ":" $2 + 0] += $1 + 0 }
    END {
        folder_count = split("core plugins backends/cpu backends/reference backends/common", folders, " ")
        for (i = 1; i <= folder_count; i++) {
            lines = covered = 0
            for (line in ran) {
                if (line ~ "(^|/)" folders[i] "/" && line !~ /(^|\/)tests\//) {
                    lines++
                    covered += ran[line] > 0
                }
            }
            share = lines ? 100 * covered / lines : 0
            printf "%-20s %5d of %5d lines, %.1f%%\n", folders[i], covered, lines, share
            failed += share < 90
        }
        exit failed > 0
    }'
