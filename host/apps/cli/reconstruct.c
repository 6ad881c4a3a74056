/* irisbatch reconstruct: grows whole templates from some of their bits. */
#include "apps/cli/ising.h"

static irb_ising_outputs outputs;

static const cli_option own[] = {
    {"method", "NAME", "The first is the default, and kriging the strongest",
     .choice = (int *)&cli_ising.method, .names = cli_method_name},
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
    {"pictures", "FOLDER", "Draw each reconstruction under its original and its seeds, as a PNG",
     .text = &outputs.pictures},
    {"picture-of", "NAME", "Draw only this template; repeatable", .texts = &outputs.pictured,
     .length = &outputs.pictured_count, .needs = "pictures"},
    {0},
};

static void set_defaults(void) {
    cli_ising = irb_ising_defaults();
}

static irb_status run(cli *invocation, irb_error *error) {
    CLI_TRY(cli_ising_check(&cli_ising.method, 1, error));
    const irb_output_path paths[] = {{outputs.gallery, IRB_OUTPUT_GALLERY},
                                     {outputs.pictures, IRB_OUTPUT_PICTURES}};
    g_auto(cli_ising_inputs) inputs = {0};
    CLI_TRY(cli_ising_load(invocation, invocation->arguments[0], paths, G_N_ELEMENTS(paths),
                           &inputs, error));

    irb_ising_result result;
    invocation->work_unit = "reconstructions";
    irb_team *ranks = invocation->team->ranks;
    const irb_run_options *where = &invocation->run;
    CLI_TRY(ranks ? irb_team_reconstruct(ranks, inputs.gallery, &cli_ising, &outputs, where,
                                         &result, error)
                  : irb_reconstruct(inputs.gallery, &cli_ising, &outputs, where, &result, error));
    if (!invocation->team->leads) return IRB_OK;
    if (!outputs.gallery && !outputs.pictures)
        cli_note("to keep the reconstructions, add --out FILE.npz");
    return cli_show(invocation, irb_ising_result_document(&result), irb_ising_result_json(&result),
                    error);
}

const cli_command cli_reconstruct = {
    .name = "reconstruct",
    .usage = "GALLERY --out FILE.npz",
    .summary = "Grow whole templates from some of their bits, by the Ising model or kriging",
    .examples =
        "Examples:\n"
        "  irisbatch reconstruct gallery.npz --fraction 1/6 --out grown.npz\n"
        "  irisbatch reconstruct gallery.npz --seed-mask sector.npy --pictures pictures\n"
        "  irisbatch reconstruct gallery.npz --method kriging --marginals --out kriged.npz\n",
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
