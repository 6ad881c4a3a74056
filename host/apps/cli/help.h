/* The help, and guesses at what a mistyped word meant. */
#ifndef IRB_CLI_HELP_H
#define IRB_CLI_HELP_H

#include "apps/cli/cli.h"

/* host/install/ makes the man page and the completions from what this prints. */
void cli_print_help(const cli_command *command);

/* An option's `names` as "a, b or c", for the caller to g_free(). */
char *cli_names_text(const cli_option *option);

/* Set `typed`, and try each known word. `best` stays NULL unless one is close. */
typedef struct cli_guess {
    const char *typed, *best;
    size_t edits;
} cli_guess;

void cli_guess_try(cli_guess *guess, const char *known);

#endif
