/* irisbatch train: fits a model and writes it. */
#include "apps/cli/train.h"

irb_train_options cli_training;
static const char *out;

const cli_option cli_shift_options[] = {
    {"shifts", "K", "Largest shift each way (default: the gallery's, usually 8)",
     .count = &cli_training.shifts},
    {"min-bits", "N", "Shared valid bits that a shift needs (default: a tenth of all)",
     .count = &cli_training.min_bits},
    {"rotate", "HOW", "Turn each ring, or all bits as one ring like USIT (default: the gallery's)",
     .choice = (int *)&cli_training.rotation, .names = irb_rotation_name},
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

static const cli_option own[] = {
    {"out", "MODEL.json", "The model to write", .text = &out, .letter = 'o', .required = true},
    {0},
};

static void set_defaults(void) {
    cli_training = irb_train_defaults();
}

static irb_status run(cli *invocation, irb_error *error) {
    const char *source = invocation->arguments[0];
    CLI_TRY(irb_outputs_prepare(&(irb_output_path){out, IRB_OUTPUT_MODEL}, 1, &source, 1,
                                &invocation->load, NULL, error));
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_gallery_load(source, &invocation->load, &gallery, error));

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
                                      {"Shifts, as matching will use them", cli_shift_options},
                                      CLI_INPUT_SECTION,
                                      CLI_THREAD_SECTION,
                                      CLI_JSON_SECTION,
                                      CLI_LAST_SECTION},
    .set_defaults = set_defaults,
    .run = run,
};
