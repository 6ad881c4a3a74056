/* irisbatch synth: writes a synthetic gallery. */
#include "apps/cli/cli.h"

static irb_synth_options options;
static const char *out;

static const cli_option own[] = {
    {"like", "NAME", "ising (2x8x128, the default), masek (2x10x512) or open-iris (4x16x256)",
     .text = &options.like},
    {"eyes", "N", "Eyes (default: 100)", .size = &options.eyes},
    {"samples", "N", "Samples of each (default: 5)", .size = &options.samples},
    {"seed", "N", "Picks the gallery (default: 0)", .seed = &options.seed},
    {"out", "FILE.npz", "The gallery to write", .text = &out, .letter = 'o', .required = true},
    {0},
};

static void set_defaults(void) {
    options = irb_synth_defaults();
}

static irb_status run(cli *invocation, irb_error *error) {
    CLI_TRY(irb_outputs_check(&out, 1, NULL, 0, NULL, error));

    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_synth(&options, &invocation->run, &gallery, error));
    CLI_TRY(irb_gallery_save(gallery, out, error));
    cli_note("wrote %zu synthetic templates of %zu eyes to %s", irb_gallery_count(gallery),
             options.eyes, out);
    return IRB_OK;
}

const cli_command cli_synth = {
    .name = "synth",
    .usage = "--out FILE.npz",
    .summary = "Make a synthetic gallery with the statistics of real iris codes",
    .examples = "Example:\n"
                "  irisbatch synth --like masek --eyes 200 --samples 5 --seed 1 --out masek.npz\n",
    .sections = (const cli_section[]){{"Options", own}, CLI_THREAD_SECTION, CLI_LAST_SECTION},
    .set_defaults = set_defaults,
    .run = run,
};
