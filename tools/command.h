/* The subcommands of `tandem`, and what they share: options, messages and exit statuses. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <getopt.h>
#include <tandem/backend.h>

/* The exit status, as diff(1) has it. */
typedef enum verdict {
    FINE,
    FAILED, /* a difference, or a check that did not pass */
    TROUBLE,
} verdict;

typedef struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *help;
    verdict (*run)(int argc, char **argv);
} command;

extern const command info_command, check_command, replay_command, bench_command;
extern const command show_command, diff_command, convert_command;

verdict run_command(const command *c, int argc, char **argv);

/* ---- The command line. These end the program at a mistake. ---- */

/* getopt_long(), for long options and -h. It answers the option 'h' itself, with the help. */
int next_option(int argc, char **argv, const struct option *options);

/* What follows the options, which must be `count` words. */
char **take_operands(int argc, char **argv, int count);

/* The place of `text` among `choices`, which are written "a, b, c" and count from `first`. */
int parse_choice(const char *option, const char *text, const char *choices, int first);

_Noreturn void refuse(const char *format, ...) TDM_PRINTF(1, 2);

/* TANDEM_BACKEND, or "" if that is unset. */
const char *backend_of_environment(void);

tdm_context *open_or_exit(const char *backend, const char *plugins);

/* The same under crosscheck. `against` may be NULL. */
tdm_context *open_checked(const char *backend, const char *against, const char *precision);

/* ---- Output ---- */

/* Writes text from outside, with \xNN for each byte that a terminal might obey or hide. */
void put_safely(const char *text, FILE *file);

/* Writes a line to standard error in that way, and returns TROUBLE. */
verdict complain(const char *format, ...) TDM_PRINTF(1, 2);

/* Returns the program's exit status, which is TROUBLE if any output was lost. */
verdict finish_output(verdict result);

#endif
