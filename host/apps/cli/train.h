/* The training options, which `match` offers too because it can train on the spot. */
#ifndef IRB_CLI_TRAIN_H
#define IRB_CLI_TRAIN_H

#include "apps/cli/cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_model, irb_model_free)

/* What both tables fill. A command starts it from irb_train_defaults(). */
extern irb_train_options cli_training;

/* --shifts, --min-bits and --rotate; and --train-eyes, --baseline and --sigma. */
extern const cli_option cli_shift_options[], cli_training_options[];

#endif
