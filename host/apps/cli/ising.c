#include "apps/cli/ising.h"

irb_ising_options cli_ising;
const char *cli_seed_mask;

static const char *method_name(int index) {
    return irb_ising_method_name(index);
}

const cli_option cli_ising_options[] = {
    {"seed-mask", "FILE", "Seed where this .npy array or image is set, instead of at random",
     .text = &cli_seed_mask, .excludes = "fraction"},
    {"method", "NAME", "The first is the default", .choice = (int *)&cli_ising.method,
     .names = method_name},
    {"snapshots", "N", "States that vote on each bit (default: 100)",
     .count = &cli_ising.snapshots},
    {"interval", "N", "Proposals between snapshots (default: 10000)", .count = &cli_ising.interval},
    {"seed", "N", "Picks the random numbers (default: 0)", .seed = &cli_ising.seed},
    {0},
};

irb_status cli_ising_load(const cli *invocation, const char *path, irb_gallery **gallery,
                          uint8_t **seed_mask, irb_error *error) {
    CLI_TRY(irb_gallery_load(path, &invocation->load, gallery, error));
    if (!cli_seed_mask) return IRB_OK;
    CLI_TRY(irb_ising_load_seed_mask(cli_seed_mask, irb_gallery_shape(*gallery), seed_mask, error));
    cli_ising.seed_mask = *seed_mask;
    return IRB_OK;
}
