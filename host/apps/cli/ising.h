/* What reconstruct and study share. */
#ifndef IRB_CLI_ISING_H
#define IRB_CLI_ISING_H

#include "apps/cli/cli.h"

/* What cli_ising_options fills. A command gives it its defaults. */
extern irb_ising_options cli_ising;
extern const char *cli_seed_mask;
extern const cli_option cli_ising_options[];

/* Loads the gallery and any seed mask. The caller frees both, whatever happens. */
irb_status cli_ising_load(const cli *invocation, const char *path, irb_gallery **gallery,
                          uint8_t **seed_mask, irb_error *error);

#endif
