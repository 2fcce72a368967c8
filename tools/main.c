/* The `tandem` command. Each subcommand has a file of its name, and a section in tandem.1. */
#include <locale.h>
#include <string.h>

#include "tools/command.h"

static const command *const commands[] = {
    &info_command, &check_command, &replay_command,  &bench_command,
    &show_command, &diff_command,  &convert_command, NULL};

static verdict print_help(void)
{
    puts("usage: tandem COMMAND [ARGUMENT...]\n"
         "       tandem --help | --version\n"
         "Examines Tandem's back ends, and files of matrices.\n");
    for (const command *const *c = commands; *c; c++)
        printf("  %-8s %s\n", (*c)->name, (*c)->summary);
    puts("\nEach command has its own --help. The exit status is 0 if all is well, 1 for a\n"
         "difference or a failed check, and 2 for trouble.");
    return FINE;
}

static verdict dispatch(int argc, char **argv)
{
    if (argc < 1)
        refuse("a command is missing");
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        return print_help();
    if (strcmp(argv[0], "--version") == 0) {
        printf("tandem %s\n", tdm_version());
        return FINE;
    }
    for (const command *const *c = commands; *c; c++)
        if (strcmp(argv[0], (*c)->name) == 0)
            return run_command(*c, argc, argv);
    refuse("there is no command '%s'", argv[0]);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* which characters can be shown; numbers keep their point */
    return finish_output(dispatch(argc - 1, argv + 1));
}
