/* The training options, which `match` offers too because it can train on the spot. */
#ifndef IRB_CLI_TRAIN_H
#define IRB_CLI_TRAIN_H

#include "apps/cli/cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_model, irb_model_free)

/* As typed; NULL where not given. */
extern struct cli_training { char *eyes, *baseline, *sigma; } cli_training;

/* For a command's array of GOptionEntry. */
/* clang-format off */
#define CLI_TRAINING_ENTRIES                                                             \
    {"train-eyes", 0, 0, G_OPTION_ARG_FILENAME, &cli_training.eyes,                      \
     "Train on the first N eyes, in the order of their labels (default: 20)", "N"},      \
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &cli_training.baseline,                    \
     "The Gaussian's baseline (default: 1 - the MinHD threshold at FMR 0.1%)", "T"},     \
    {"sigma", 0, 0, G_OPTION_ARG_FILENAME, &cli_training.sigma,                          \
     "The Gaussian's width, in shifts (default: fitted)", "S"}
/* clang-format on */

static inline bool cli_training_given(void) {
    return cli_training.eyes || cli_training.baseline || cli_training.sigma;
}

/* The defaults, with those three options as given. */
irb_status cli_training_options(irb_train_options *options, irb_error *error);

#endif
