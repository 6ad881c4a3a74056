/* irisbatch synth: writes a synthetic gallery. */
#include "cli/cli.h"

static struct { char *like, *eyes, *samples, *seed, *out; } given;

static const GOptionEntry entries[] = {
    {"like", 0, 0, G_OPTION_ARG_FILENAME, &given.like,
     "ising (2x8x128, the default), masek (2x10x512) or open-iris (4x16x256)", "NAME"},
    {"eyes", 0, 0, G_OPTION_ARG_FILENAME, &given.eyes, "Eyes (default: 100)", "N"},
    {"samples", 0, 0, G_OPTION_ARG_FILENAME, &given.samples, "Samples of each (default: 5)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given.seed, "Picks the gallery (default: 0)", "N"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &given.out, "The gallery to write", "FILE.npz"},
    G_OPTION_ENTRY_NULL,
};

/* Leaves `value` alone if the option was not given. Decimal always: GLib's own reads 010 as 8. */
static irb_status read_number(const char *option, const char *text, guint64 least, guint64 most,
                              guint64 *value, irb_error *error) {
    if (!text || g_ascii_string_to_unsigned(text, 10, least, most, value, NULL)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                    ", not '%s'",
                    option, least, most, text);
}

static irb_status run(cli *invocation, irb_error *error) {
    irb_synth_options options = irb_synth_defaults();
    guint64 eyes = options.eyes, samples = options.samples, seed = options.seed;
    IRB_TRY(read_number("--eyes", given.eyes, 1, IRB_MAX_TEMPLATES, &eyes, error));
    IRB_TRY(read_number("--samples", given.samples, 1, IRB_MAX_TEMPLATES, &samples, error));
    IRB_TRY(read_number("--seed", given.seed, 0, G_MAXUINT64, &seed, error));
    if (!given.out) return IRB_FAIL(error, IRB_ERROR_USAGE, "synth needs --out FILE.npz");
    IRB_TRY(irb_outputs_check((const char *[]){given.out}, 1, NULL, 0, NULL, error));
    options = (irb_synth_options){given.like ? given.like : options.like, eyes, samples, seed};

    g_autoptr(irb_gallery) gallery = NULL;
    IRB_TRY(irb_synth(&options, &invocation->run, &gallery, error));
    IRB_TRY(irb_gallery_save(gallery, given.out, error));
    irb_note(&invocation->run.observer, "wrote %zu synthetic templates of %zu eyes to %s",
             irb_gallery_count(gallery), options.eyes, given.out);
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
