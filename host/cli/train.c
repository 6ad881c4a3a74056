/* irisbatch train: fits a model and writes it. */
#include "cli/train.h"

#include <string.h>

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
     "rings (the default), or whole as USIT does", "HOW"},
    G_OPTION_ENTRY_NULL,
};

/* These two leave `value` alone if the option was not given, and its range to the library. */

static irb_status read_whole(const char *option, const char *text, int *value, irb_error *error) {
    guint64 number;
    if (!text) return IRB_OK;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s takes a whole number, not '%s'", option, text);
    *value = (int)number;
    return IRB_OK;
}

static irb_status read_real(const char *option, const char *text, double *value, irb_error *error) {
    char *end;
    if (!text) return IRB_OK;
    *value = g_ascii_strtod(text, &end);
    if (end > text && !*end && *value >= 0) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "%s takes a positive number such as 0.6, not '%s'",
                    option, text);
}

irb_status cli_training_options(irb_train_options *options, irb_error *error) {
    *options = irb_train_defaults();
    IRB_TRY(read_whole("--train-eyes", cli_training.eyes, &options->train_eyes, error));
    IRB_TRY(read_real("--baseline", cli_training.baseline, &options->baseline, error));
    return read_real("--sigma", cli_training.sigma, &options->sigma, error);
}

static irb_status read_options(irb_train_options *options, irb_error *error) {
    IRB_TRY(cli_training_options(options, error));
    IRB_TRY(read_whole("--shifts", given.shifts, &options->shifts, error));
    IRB_TRY(read_whole("--min-bits", given.min_bits, &options->min_bits, error));
    if (!given.rotate || strcmp(given.rotate, "rings") == 0) return IRB_OK;
    options->rotation = IRB_ROTATE_WHOLE;
    if (strcmp(given.rotate, "whole") == 0) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "--rotate takes rings or whole, not '%s'",
                    given.rotate);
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
