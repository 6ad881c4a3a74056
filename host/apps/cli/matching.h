/* The options of matching and of training, which match, evaluate and train share. */
#ifndef IRB_CLI_MATCHING_H
#define IRB_CLI_MATCHING_H

#include "apps/cli/cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_model, irb_model_free)

/* What the tables fill. */
extern irb_match_options cli_matching;
extern irb_train_options cli_training;

/* A table for each group of the library's irb_match_option. */
enum { CLI_GROUP_ROWS = 32 };
extern cli_option cli_settings[IRB_OPTION_GROUPS][CLI_GROUP_ROWS];

extern const cli_option cli_comparator_options[], cli_training_options[];

/* A command's set_defaults, which also makes those tables. */
void cli_matching_defaults(void);

#endif
