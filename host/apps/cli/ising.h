/* The options that reconstruct and study share. */
#ifndef IRB_CLI_ISING_H
#define IRB_CLI_ISING_H

#include "apps/cli/cli.h"

/* As typed; NULL where not given. The first three are lists in a study that varies them. */
typedef struct cli_ising_given {
    char **fraction, **jv, **jh;
    char *seed_mask, *method, *repeats, *snapshots, *interval, *seed;
} cli_ising_given;

// clang-format off
#define CLI_ISING_ENTRIES(given)                                                                \
    {"seed-mask", 0, 0, G_OPTION_ARG_FILENAME, &(given).seed_mask,                              \
     "Seed where this .npy array or image is set, instead of at random", "FILE"},               \
    {"method", 0, 0, G_OPTION_ARG_FILENAME, &(given).method,                                    \
     "checkerboard (the default), random-site (the paper's) or exact", "NAME"},                 \
    {"snapshots", 0, 0, G_OPTION_ARG_FILENAME, &(given).snapshots,                              \
     "States that vote on each bit (default: 100)", "N"},                                       \
    {"interval", 0, 0, G_OPTION_ARG_FILENAME, &(given).interval,                                \
     "Proposals between snapshots (default: 10000)", "N"},                                      \
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &(given).seed,                                        \
     "Picks the random numbers (default: 0)", "N"}
// clang-format on

/* Overrides what was given. An option that is to be a list must first be taken out of `given`. */
irb_status cli_ising_options(const cli_ising_given *given, irb_ising_options *options,
                             irb_error *error);

/* Appends to an array of doubles. Each word is a list, such as "0.1,1/6,20%" or "0.1:1:0.1". */
irb_status cli_ising_list(const char *option, char *const *words, GArray *values, irb_error *error);

/* Loads the gallery and, if it has a path, the seed mask. The caller frees both, whatever happens.
 */
irb_status cli_ising_load(const cli *invocation, const char *path, const char *seed_mask_path,
                          irb_gallery **gallery, uint8_t **seed_mask, irb_error *error);

#endif
