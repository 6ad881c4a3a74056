/* irisbatch train: fits a model and writes it. */
#include "apps/cli/train.h"

struct cli_training cli_training;

static struct { const char *out, *shifts, *min_bits, *rotate; } given;

static const GOptionEntry entries[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &given.out, "The model to write", "MODEL.json"},
    CLI_TRAINING_ENTRIES,
    {"shifts", 0, 0, G_OPTION_ARG_FILENAME, &given.shifts,
     "Shifts each way, as matching will use (default: the gallery's own)", "K"},
    {"min-bits", 0, 0, G_OPTION_ARG_FILENAME, &given.min_bits,
     "Valid bits that make a shift eligible (default: a tenth of the template)", "N"},
    {"rotate", 0, 0, G_OPTION_ARG_FILENAME, &given.rotate,
     "Turn each ring (the default), or all bits as one ring like USIT", "rings|whole"},
    G_OPTION_ENTRY_NULL,
};

irb_status cli_training_options(irb_train_options *options, irb_error *error) {
    *options = irb_train_defaults();
    IRB_TRY(cli_count("--train-eyes", cli_training.eyes, &options->train_eyes, error));
    IRB_TRY(cli_number("--baseline", cli_training.baseline, &options->baseline, error));
    return cli_number("--sigma", cli_training.sigma, &options->sigma, error);
}

static irb_status read_options(irb_train_options *options, irb_error *error) {
    IRB_TRY(cli_training_options(options, error));
    IRB_TRY(cli_count("--shifts", given.shifts, &options->shifts, error));
    IRB_TRY(cli_count("--min-bits", given.min_bits, &options->min_bits, error));
    return cli_rotation(given.rotate, &options->rotation, error);
}

static irb_status run(cli *invocation, irb_error *error) {
    if (!given.out) return IRB_FAIL(error, IRB_ERROR_USAGE, "train needs --out MODEL.json");
    irb_train_options options;
    IRB_TRY(read_options(&options, error));
    const char *source = invocation->arguments[0];
    IRB_TRY(irb_outputs_check(&given.out, 1, &source, 1, &invocation->load, error));
    g_autoptr(irb_gallery) gallery = NULL;
    IRB_TRY(irb_gallery_load(source, &invocation->load, &gallery, error));

    invocation->work_unit = "pairs";
    g_autoptr(irb_model) model = NULL;
    IRB_TRY(irb_train(gallery, &options, &invocation->run, &model, error));
    IRB_TRY(irb_model_save(model, given.out, error));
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
    .groups = CLI_INPUT | CLI_THREADS | CLI_JSON,
    .options = entries,
    .run = run,
};
