#include "tools/command.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static const command *running;

verdict run_command(const command *c, int argc, char **argv)
{
    static char program[] = "tandem";
    argv[0] = program; /* for getopt's messages */
    running = c;
    return c->run(argc, argv);
}

/* ---- Output ---- */

void put_safely(const char *text, FILE *file)
{
    for (const char *end = strchr(text, '\0'); text < end;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, end - text, &(mbstate_t){0});
        if (length <= MB_CUR_MAX && wcwidth(character) > 0) {
            fwrite(text, 1, length, file);
            text += length;
        } else {
            fprintf(file, "\\x%02x", (unsigned char)*text++);
        }
    }
}

TDM_PRINTF(1, 0) static void write_complaint(const char *format, va_list arguments)
{
    char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    fflush(stdout);
    fputs("tandem: ", stderr);
    put_safely(message ? message : "out of memory", stderr);
    fputc('\n', stderr);
    free(message);
}

verdict complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_complaint(format, arguments);
    va_end(arguments);
    return TROUBLE;
}

verdict finish_output(verdict result)
{
    if (fflush(stdout) != 0)
        return complain("cannot write to standard output: %s", strerror(errno));
    return ferror(stdout) && result != TROUBLE ? complain("cannot write to standard output")
                                               : result;
}

/* ---- The command line ---- */

static _Noreturn void point_to_help(void)
{
    fprintf(stderr, "Try 'tandem %s%s--help'.\n", running ? running->name : "", running ? " " : "");
    exit(TROUBLE);
}

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_complaint(format, arguments);
    va_end(arguments);
    point_to_help();
}

int next_option(int argc, char **argv, const struct option *options)
{
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option == '?')
        point_to_help();
    if (option == 'h') {
        printf("usage: tandem %s %s\n%s", running->name, running->operands, running->help);
        exit(finish_output(FINE));
    }
    return option;
}

char **take_operands(int argc, char **argv, int count)
{
    if (argc - optind > count)
        refuse("'%s' is one operand too many", argv[optind + count]);
    if (argc - optind < count)
        refuse("an operand is missing from: tandem %s %s", running->name, running->operands);
    return argv + optind;
}

int parse_choice(const char *option, const char *text, const char *choices, int first)
{
    int place = first;
    for (const char *word = choices; *word; place++) {
        size_t length = strcspn(word, ",");
        if (strlen(text) == length && strncasecmp(word, text, length) == 0)
            return place;
        word += length + strspn(word + length, ", ");
    }
    refuse("%s takes one of %s, not '%s'", option, choices, text);
}

const char *backend_of_environment(void)
{
    const char *spec = secure_getenv("TANDEM_BACKEND");
    return spec ? spec : "";
}

tdm_context *open_or_exit(const char *backend, const char *plugins)
{
    tdm_context *ctx = NULL;
    if (tdm_open(&ctx, backend, plugins) != TDM_OK)
        exit(complain("%s", tdm_last_error()));
    return ctx;
}

tdm_context *open_checked(const char *backend, const char *against, const char *precision)
{
    if (against && (!*against || strpbrk(against, ",+")))
        refuse("--against takes a back end with at most one option, not '%s'", against);

    char plugins[PATH_MAX];
    if (snprintf(plugins, sizeof plugins, "crosscheck:precision=%s%s%s", precision,
                 against ? ",against=" : "", against ? against : "") >= PATH_MAX)
        refuse("the argument of --against is too long");
    return open_or_exit(backend, plugins);
}
