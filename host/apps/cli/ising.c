#include "apps/cli/ising.h"

#include <stdlib.h>

irb_ising_options cli_ising;
static const char *seed_mask, *learn_from;

const char *cli_method_name(int index) {
    return irb_ising_method_name(index);
}

const cli_option cli_ising_options[] = {
    {"seed-mask", "FILE", "Seed where this .npy array or image is set, instead of at random",
     .text = &seed_mask, .excludes = "fraction"},
    {"learn-from", "GALLERY", "What kriging learns from (default: the gallery's other eyes)",
     .text = &learn_from},
    {"snapshots", "N", "States of the Ising model that vote on each bit (default: 100)",
     .count = &cli_ising.snapshots},
    {"interval", "N", "Proposals between them (default: 10000 for each 8 x 128 bits of a plane)",
     .count = &cli_ising.interval},
    {"seed", "N", "Picks the random numbers (default: 0)", .seed = &cli_ising.seed},
    {0},
};

irb_status cli_ising_check(const irb_ising_method *methods, size_t count, irb_error *error) {
    static const char *const of_ising[] = {"jv", "jh", "snapshots", "interval"};
    bool kriges = false;
    for (size_t i = 0; i < count; i++) kriges |= methods[i] == IRB_ISING_KRIGING;
    if (learn_from && !kriges) return CLI_MISUSE(error, "--learn-from needs --method kriging");
    for (size_t i = 0; kriges && count == 1 && i < G_N_ELEMENTS(of_ising); i++)
        if (cli_given(of_ising[i]))
            return CLI_MISUSE(error, "--%s belongs to the Ising model, which kriging does not use",
                              of_ising[i]);
    if (count == 1 && methods[0] == IRB_ISING_EXACT &&
        (cli_given("snapshots") || cli_given("interval")))
        cli_note("--method exact takes no snapshots, so --snapshots and --interval change nothing");
    return IRB_OK;
}

irb_status cli_ising_load(const cli *invocation, const char *path, const irb_output_path *outputs,
                          size_t output_count, cli_ising_inputs *inputs, irb_error *error) {
    const char *paths[] = {path, learn_from, seed_mask};
    if (invocation->team->leads)
        CLI_TRY(cli_report_prepare(invocation, outputs, output_count, paths, G_N_ELEMENTS(paths),
                                   &inputs->prepared, error));
    CLI_TRY(irb_gallery_load_both(path, learn_from, &invocation->load, &inputs->gallery,
                                  &inputs->learn_from, error));
    if (seed_mask)
        CLI_TRY(irb_ising_load_seed_mask(seed_mask, irb_gallery_shape(inputs->gallery),
                                         &inputs->seed_mask, error));
    cli_ising.learn_from = inputs->learn_from;
    cli_ising.seed_mask = inputs->seed_mask;
    return IRB_OK;
}

void cli_ising_inputs_clear(cli_ising_inputs *inputs) {
    irb_gallery_free(inputs->gallery);
    irb_gallery_free(inputs->learn_from);
    free(inputs->seed_mask);
    irb_outputs_free(inputs->prepared);
}
