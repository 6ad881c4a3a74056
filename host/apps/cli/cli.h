/* What the commands share. Only this folder and mpi/ print or exit. */
#ifndef IRB_CLI_H
#define IRB_CLI_H

#include <glib.h>

#include "base/error.h"
#include "irisbatch.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_gallery, irb_gallery_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_match_result, irb_match_result_free)

/* Groups of options that several commands take. */
enum { CLI_INPUT = 1, CLI_DEVICE = 2, CLI_THREADS = 4, CLI_JSON = 8 };

/* One invocation: its shared options and the arguments that are not options. */
typedef struct cli {
    const struct cli_team *team;
    bool shared; /* the whole team runs this command, and not only its leader */
    irb_load_options load;
    irb_run_options run;
    char *memory;
    gboolean json, quiet;
    char **arguments;
    int argument_count;
    const char *command_line; /* as typed, quoted for a shell */
    const char *work_unit;    /* what progress counts, such as "pairs" */
} cli;

/* The processes that run a command: one for irisbatch, and all the ranks for irisbatch-mpi. */
typedef struct cli_team {
    bool leads; /* this is the one that prints and writes files */
    /* All call these together, and only the leader gets a result. */
    __typeof__(irb_match_part) *match;
    __typeof__(irb_reconstruct) *reconstruct;
    /* Optional: gives this process its share of the machine. */
    void (*take_place)(cli *invocation);
    /* Optional: turns this process's outcome into the team's. */
    irb_status (*conclude)(irb_status status, irb_error *error);
} cli_team;

/* Returns the exit status. */
int cli_main(const cli_team *team, int argc, char **argv);

typedef struct cli_command {
    const char *name;
    const char *usage;    /* its arguments, such as "GALLERY [PROBES]" */
    const char *summary;  /* one line */
    const char *examples; /* ends its help */
    int least_arguments, most_arguments;
    int groups;
    const GOptionEntry *options; /* its own, or NULL */
    /* A failure is printed by the caller, and decides the exit status. */
    irb_status (*run)(cli *invocation, irb_error *error);
} cli_command;

extern const cli_command cli_match, cli_merge, cli_train, cli_reconstruct, cli_study, cli_encode,
    cli_import, cli_info, cli_synth, cli_devices;

/* The options of CLI_INPUT, which fill `load`. */
GOptionGroup *cli_input_options(irb_load_options *load);

/* Each leaves the value alone if `text` is NULL, which stands for an option that was not given. */
irb_status cli_count(const char *option, const char *text, int *value, irb_error *error);
irb_status cli_seed(const char *text, uint64_t *seed, irb_error *error);
irb_status cli_number(const char *option, const char *text, double *value, irb_error *error);
irb_status cli_rotation(const char *text, irb_rotation *rotation, irb_error *error);
irb_status cli_bytes(const char *option, const char *text, uint64_t *value, irb_error *error);
irb_status cli_shard(const char *text, irb_part_options *part, irb_error *error);

/* Shows notes, and progress if standard error is a terminal. Cancels on SIGINT and SIGTERM. */
irb_observer cli_observer(cli *invocation);

/* Wipes the progress line, as anything must that prints while one may be showing. */
void cli_end_progress(void);

/* Prints a result and a newline, and frees it. NULL means that making it ran out of memory. */
irb_status cli_print(char *text, irb_error *error);
irb_status cli_print_match(const cli *invocation, const irb_match_result *result, irb_error *error);

#endif
