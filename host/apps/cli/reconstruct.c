/* irisbatch reconstruct: grows whole templates from some of their bits. */
#include "apps/cli/ising.h"

static irb_ising_outputs outputs;

static const cli_option own[] = {
    {"fraction", "F", "Share of the positions to draw as seeds (default: 1/6)",
     .number = &cli_ising.fraction},
    {"jv", "J", "Coupling between rings (default: 0.2)", .number = &cli_ising.jv, .negative = true},
    {"jh", "J", "Coupling between angles (default: 0.3)", .number = &cli_ising.jh,
     .negative = true},
    {"repeats", "N", "Reconstructions of each template (default: 1)", .count = &cli_ising.repeats},
    {0},
};

static const cli_option files[] = {
    {"out", "FILE.npz", "Write the reconstructions and their seeds as a gallery",
     .text = &outputs.gallery, .letter = 'o'},
    {"marginals", NULL, "Add each bit's probability of being 1", .flag = &cli_ising.marginals,
     .needs = "out"},
    {"pictures", "FOLDER", "Draw original, seeds, start and result: a PNG for each reconstruction",
     .text = &outputs.pictures},
    {0},
};

static void set_defaults(void) {
    cli_ising = irb_ising_defaults();
}

static irb_status run(cli *invocation, irb_error *error) {
    const char *inputs[] = {invocation->arguments[0], cli_seed_mask};
    if (invocation->team->leads)
        CLI_TRY(irb_outputs_check(&outputs.gallery, 1, inputs, G_N_ELEMENTS(inputs),
                                  &invocation->load, error));

    g_autoptr(irb_gallery) gallery = NULL;
    g_autofree uint8_t *seed_mask = NULL;
    CLI_TRY(cli_ising_load(invocation, inputs[0], &gallery, &seed_mask, error));

    irb_ising_result result;
    invocation->work_unit = "reconstructions";
    CLI_TRY(invocation->team->reconstruct(gallery, &cli_ising, &outputs, &invocation->run, &result,
                                          error));
    if (!invocation->team->leads) return IRB_OK;
    if (!outputs.gallery && !outputs.pictures)
        cli_note("to keep the reconstructions, add --out FILE.npz");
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
    .sections = (const cli_section[]){{"Reconstructing", own},
                                      {"Reconstructing", cli_ising_options},
                                      {"Output", files},
                                      CLI_INPUT_SECTION,
                                      CLI_DEVICE_SECTION,
                                      CLI_JSON_SECTION,
                                      CLI_LAST_SECTION},
    .set_defaults = set_defaults,
    .run = run,
};
