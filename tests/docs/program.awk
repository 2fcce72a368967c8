# Makes one program of a page's blocks of C, or prints nothing if it has none. A block that opens
# with `#include` or `static` stands as it is. The others are statements, which run in order with an
# open `ctx`, until a call fails. A block that needs MPI is left to tests/mpi.

/^```c$/ {
    code = sprintf("#line %d \"%s\"\n", FNR + 1, FILENAME)
    while ((getline) > 0 && $0 != "```")
        code = code $0 "\n"
    if (index(code, "<tandem/mpi.h>"))
        next
    if (code ~ /^[^\n]*\n(#include|static) /)
        definitions = definitions code
    else
        statements = statements code
}

END {
    if (statements == "") {
        printf "%s", definitions
        exit
    }
    print "#include <stdlib.h>"
    print "#include <string.h>"
    print "#include <tandem/tandem.h>"
    print "static void give_up(tdm_status status, const char *message, void *file)"
    print "{"
    print "    fprintf(file, \"%s\\n\", message);"
    print "    exit(status);"
    print "}"
    print definitions
    print "int main(void)"
    print "{"
    print "    tdm_context *ctx;"
    print "    if (tdm_open(&ctx, NULL, NULL) != TDM_OK)"
    print "        give_up(TDM_ERR_BACKEND, tdm_last_error(), stderr);"
    print "    tdm_set_error_handler(ctx, give_up, stderr);"
    print statements
    print "    tdm_sync(ctx);"
    print "    tdm_close(ctx);"
    print "}"
}
