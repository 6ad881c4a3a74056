/* irisbatch reconstruct: grows whole templates from some of their bits. */
#include "apps/cli/ising.h"

static cli_ising_given given;
static irb_ising_outputs outputs;
static gboolean marginals;

static const GOptionEntry entries[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &outputs.gallery,
     "Write the reconstructions and their seeds as a gallery", "FILE.npz"},
    {"marginals", 0, 0, G_OPTION_ARG_NONE, &marginals, "Add each bit's probability of being 1",
     NULL},
    {"pictures", 0, 0, G_OPTION_ARG_FILENAME, &outputs.pictures,
     "Draw original, seeds, start and result: a PNG for each reconstruction", "FOLDER"},
    {"fraction", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.fraction,
     "Share of the positions to draw as seeds (default: 1/6)", "F"},
    {"jv", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.jv, "Coupling between rings (default: 0.2)",
     "J"},
    {"jh", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.jh, "Coupling between angles (default: 0.3)",
     "J"},
    {"repeats", 0, 0, G_OPTION_ARG_FILENAME, &given.repeats,
     "Reconstructions of each template (default: 1)", "N"},
    CLI_ISING_ENTRIES(given),
    G_OPTION_ENTRY_NULL,
};

static irb_status run(cli *invocation, irb_error *error) {
    irb_ising_options options = irb_ising_defaults();
    IRB_TRY(cli_ising_options(&given, &options, error));
    options.marginals = marginals;
    if (marginals && !outputs.gallery)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--marginals needs --out FILE.npz to hold them");
    const char *inputs[] = {invocation->arguments[0], given.seed_mask};
    if (invocation->team->leads)
        IRB_TRY(irb_outputs_check(&outputs.gallery, 1, inputs, G_N_ELEMENTS(inputs),
                                  &invocation->load, error));

    g_autoptr(irb_gallery) gallery = NULL;
    g_autofree uint8_t *seed_mask = NULL;
    IRB_TRY(cli_ising_load(invocation, inputs[0], given.seed_mask, &gallery, &seed_mask, error));
    options.seed_mask = seed_mask;

    irb_ising_result result;
    invocation->work_unit = "reconstructions";
    IRB_TRY(invocation->team->reconstruct(gallery, &options, &outputs, &invocation->run, &result,
                                          error));
    if (!invocation->team->leads) return IRB_OK;
    if (!outputs.gallery && !outputs.pictures)
        irb_note(&invocation->run.observer, "to keep the reconstructions, add --out FILE.npz");
    return cli_print((invocation->json ? irb_ising_result_json : irb_ising_result_text)(&result),
                     error);
}

const cli_command cli_reconstruct = {
    .name = "reconstruct",
    .usage = "GALLERY --out FILE.npz",
    .summary = "Grow whole templates from some of their bits, by the seeded Ising model",
    .examples = "Examples:\n"
                "  irisbatch reconstruct gallery.npz --fraction 1/6 --out grown.npz\n"
                "  irisbatch reconstruct gallery.npz --seed-mask sector.npy --pictures pictures\n"
                "  irisbatch reconstruct gallery.npz --method exact --marginals --out exact.npz\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .groups = CLI_INPUT | CLI_DEVICE | CLI_JSON,
    .options = entries,
    .run = run,
};
