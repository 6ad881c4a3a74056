/* irisbatch train: fits a model and writes it. */
#include "apps/cli/matching.h"

static const char *out;

static const cli_option own[] = {
    {"out", "MODEL.json", "The model to write", .text = &out, .letter = 'o', .required = true},
    {0},
};

static irb_status run(cli *invocation, irb_error *error) {
    const char *source = invocation->arguments[0];
    CLI_TRY(irb_outputs_prepare(&(irb_output_path){out, IRB_OUTPUT_MODEL}, 1, &source, 1,
                                &invocation->load, NULL, error));
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_gallery_load(source, &invocation->load, &gallery, error));

    cli_training.shifts = cli_matching.shifts;
    cli_training.min_bits = cli_matching.min_bits;
    cli_training.rotation = cli_matching.rotation;
    invocation->work_unit = "pairs";
    g_autoptr(irb_model) model = NULL;
    CLI_TRY(irb_train(gallery, &cli_training, &invocation->run, &model, error));
    CLI_TRY(irb_model_save(model, out, error));
    return cli_print(invocation->json ? irb_model_json(model) : irb_model_text(model), error);
}

const cli_command cli_train = {
    .name = "train",
    .usage = "GALLERY --out MODEL.json",
    .summary = "Fit the model of the gaussfit, minhd+gaussfit and learned comparators",
    .examples = "Examples:\n"
                "  irisbatch train gallery.npz --out model.json\n"
                "  irisbatch match gallery.npz --model model.json --comparator minhd+gaussfit\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .sections = (const cli_section[]){{"Training", own},
                                      {"Training", cli_training_options},
                                      {"Shifts, as matching will use them",
                                       cli_settings[IRB_SHIFT_OPTIONS]},
                                      CLI_INPUT_SECTION,
                                      CLI_THREAD_SECTION,
                                      CLI_JSON_SECTION,
                                      CLI_LAST_SECTION},
    .set_defaults = cli_matching_defaults,
    .run = run,
};
