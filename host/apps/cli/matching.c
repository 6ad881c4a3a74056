#include "apps/cli/matching.h"

#include <string.h>

irb_match_options cli_matching;
irb_train_options cli_training;
cli_option cli_settings[IRB_OPTION_GROUPS][CLI_GROUP_ROWS];

const cli_option cli_comparator_options[] = {
    {"comparator", "NAME", "How a pair is scored (repeatable; default: minhd)",
     .texts = &cli_matching.comparators, .length = &cli_matching.comparator_count,
     .names = irb_comparator_name},
    {0},
};

const cli_option cli_training_options[] = {
    {"train-eyes", "N", "Train on the first N eyes, in the order of their labels (default: 20)",
     .count = &cli_training.train_eyes},
    {"baseline", "T", "The Gaussian's baseline (default: 1 - the MinHD threshold at FMR 0.1%)",
     .number = &cli_training.baseline},
    {"sigma", "S", "The Gaussian's width, in shifts (default: fitted)",
     .number = &cli_training.sigma},
    {0},
};

static cli_option row_for(const irb_option *option) {
    void *variable = (char *)&cli_matching + option->offset;
    cli_option row = {option->flag + strlen("--"), option->placeholder, option->help,
                      .names = option->choice_name, .nonzero = option->nonzero};
    if (option->kind == 'b') row.flag = variable;
    if (option->kind == 'i') *(row.names ? &row.choice : &row.count) = variable;
    if (option->kind == 'u') row.seed = variable;
    if (option->kind == 'f') row.number = variable;
    return row;
}

void cli_matching_defaults(void) {
    cli_matching = irb_match_defaults();
    cli_training = irb_train_defaults();
    int rows[IRB_OPTION_GROUPS] = {0};
    irb_option option;
    for (int i = 0; irb_match_option(i, &option); i++) {
        g_assert(rows[option.group] < CLI_GROUP_ROWS - 1);
        cli_settings[option.group][rows[option.group]++] = row_for(&option);
    }
}
