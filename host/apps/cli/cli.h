/* What the commands share. Only this folder and mpi/ print or exit. */
#ifndef IRB_CLI_H
#define IRB_CLI_H

#include <glib.h>

#include "apps/cli/options.h"
#include "irisbatch.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_gallery, irb_gallery_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_match_result, irb_match_result_free)

/* Each sets the message and yields the status. */
#define CLI_FAIL(error, status, ...) \
    (g_snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), (irb_status)(status))
#define CLI_MISUSE(error, ...) CLI_FAIL(error, IRB_ERROR_USAGE, __VA_ARGS__)

/* Returns a failure to the caller. */
#define CLI_TRY(call)                          \
    do {                                       \
        irb_status outcome = (call);           \
        if (outcome != IRB_OK) return outcome; \
    } while (0)

/* The invocation: its shared options and the arguments that are not options. */
typedef struct cli {
    const struct cli_team *team;
    bool shared; /* the whole team runs this command, and not only its leader */
    irb_load_options load;
    irb_run_options run;
    bool json, quiet, trust_input;
    char **arguments;
    int argument_count;
    const char *command_line; /* as typed, quoted for a shell */
    const char *work_unit;    /* what progress counts, such as "pairs" */
} cli;

/* The only one. It is named here for the tables of options to point into. */
extern cli cli_invocation;

/* The processes that run a command: one for irisbatch, and all the ranks for irisbatch-mpi. */
typedef struct cli_team {
    bool leads;      /* this is the one that prints and writes files */
    irb_team *ranks; /* NULL for a process that works alone */
    /* Optional: gives this process its share of the machine. */
    void (*take_place)(cli *invocation);
} cli_team;

/* Returns the exit status. */
int cli_main(const cli_team *team, int argc, char **argv);

typedef struct cli_command {
    const char *name;
    const char *usage;    /* its arguments, such as "GALLERY [PROBES]" */
    const char *summary;  /* one line */
    const char *examples; /* ends its help */
    int least_arguments, most_arguments;
    const cli_section *sections; /* neighbours with one title share a heading */
    void (*set_defaults)(void);  /* optional: gives the options' variables their defaults */
    /* A failure is printed by the caller, and decides the exit status. */
    irb_status (*run)(cli *invocation, irb_error *error);
} cli_command;

/* Tables that several commands take. They fill cli_invocation. */
extern const cli_option cli_input_options[], cli_device_options[], cli_thread_options[],
    cli_json_options[], cli_quiet_options[];

/* clang-format off */
#define CLI_INPUT_SECTION {"Input", cli_input_options}
#define CLI_DEVICE_SECTION {"Running", cli_device_options}, CLI_THREAD_SECTION
#define CLI_THREAD_SECTION {"Running", cli_thread_options}
#define CLI_JSON_SECTION {"Running", cli_json_options}
/* Ends every command's sections. */
#define CLI_LAST_SECTION {"Running", cli_quiet_options}, {0}
/* clang-format on */

/* Shows notes, and progress if standard error is a terminal. Cancels on SIGINT and SIGTERM. */
irb_observer cli_observer(cli *invocation);

/* Tells the user something on standard error, unless --quiet was given. */
void cli_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Wipes the progress line, as anything must that prints while one may be showing. */
void cli_end_progress(void);

/* Prints a result and a newline, and frees it. NULL means that making it ran out of memory. */
irb_status cli_print(char *text, irb_error *error);

/* cli_show_match, even if an earlier output has failed with `status`. Returns the first failure.
 * `model` may be NULL. */
irb_status cli_finish_match(const cli *invocation, const irb_match_result *result,
                            const irb_model *model, irb_status status, irb_error *error);

#endif
