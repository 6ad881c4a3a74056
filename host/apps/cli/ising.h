/* What reconstruct and study share. */
#ifndef IRB_CLI_ISING_H
#define IRB_CLI_ISING_H

#include "apps/cli/report.h"

/* What cli_ising_options fills. A command gives it its defaults. */
extern irb_ising_options cli_ising;
extern const cli_option cli_ising_options[];

const char *cli_method_name(int index);

/* Refuses the Ising model's options if no method of these has a use for them. */
irb_status cli_ising_check(const irb_ising_method *methods, size_t count, irb_error *error);

/* The gallery, and what cli_ising points to. */
typedef struct cli_ising_inputs {
    irb_gallery *gallery, *learn_from;
    uint8_t *seed_mask;
    irb_outputs *prepared;
} cli_ising_inputs;

/* Prepares these outputs and the report's, and then loads the inputs. */
irb_status cli_ising_load(const cli *invocation, const char *path, const irb_output_path *outputs,
                          size_t output_count, cli_ising_inputs *inputs, irb_error *error);
void cli_ising_inputs_clear(cli_ising_inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_ising_inputs, cli_ising_inputs_clear)

#endif
