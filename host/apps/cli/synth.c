/* irisbatch synth: writes a synthetic gallery. */
#include "apps/cli/cli.h"

static const char *like, *eyes_text, *samples_text, *seed_text, *out;

static const GOptionEntry entries[] = {
    {"like", 0, 0, G_OPTION_ARG_FILENAME, &like,
     "ising (2x8x128, the default), masek (2x10x512) or open-iris (4x16x256)", "NAME"},
    {"eyes", 0, 0, G_OPTION_ARG_FILENAME, &eyes_text, "Eyes (default: 100)", "N"},
    {"samples", 0, 0, G_OPTION_ARG_FILENAME, &samples_text, "Samples of each (default: 5)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &seed_text, "Picks the gallery (default: 0)", "N"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The gallery to write", "FILE.npz"},
    G_OPTION_ENTRY_NULL,
};

static irb_status read_options(irb_synth_options *options, irb_error *error) {
    int eyes = options->eyes, samples = options->samples;
    IRB_TRY(cli_count("--eyes", eyes_text, &eyes, error));
    IRB_TRY(cli_count("--samples", samples_text, &samples, error));
    IRB_TRY(cli_seed(seed_text, &options->seed, error));
    *options = (irb_synth_options){like ? like : options->like, eyes, samples, options->seed};
    return IRB_OK;
}

static irb_status run(cli *invocation, irb_error *error) {
    irb_synth_options options = irb_synth_defaults();
    IRB_TRY(read_options(&options, error));
    if (!out) return IRB_FAIL(error, IRB_ERROR_USAGE, "synth needs --out FILE.npz");
    IRB_TRY(irb_outputs_check(&out, 1, NULL, 0, NULL, error));

    g_autoptr(irb_gallery) gallery = NULL;
    IRB_TRY(irb_synth(&options, &invocation->run, &gallery, error));
    IRB_TRY(irb_gallery_save(gallery, out, error));
    irb_note(&invocation->run.observer, "wrote %zu synthetic templates of %zu eyes to %s",
             irb_gallery_count(gallery), options.eyes, out);
    return IRB_OK;
}

const cli_command cli_synth = {
    .name = "synth",
    .usage = "--out FILE.npz",
    .summary = "Make a synthetic gallery with the statistics of real iris codes",
    .examples = "Example:\n"
                "  irisbatch synth --like masek --eyes 200 --samples 5 --seed 1 --out masek.npz\n",
    .groups = CLI_THREADS,
    .options = entries,
    .run = run,
};
