#include "apps/cli/cli.h"

static const char *out;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The gallery to write", "FILE.npz"},
    G_OPTION_ENTRY_NULL,
};

static irb_status run(cli *invocation, irb_error *error) {
    if (!out) return IRB_FAIL(error, IRB_ERROR_USAGE, "import needs --out FILE.npz");
    const char *source = invocation->arguments[0];
    IRB_TRY(irb_outputs_check(&out, 1, &source, 1, &invocation->load, error));
    g_autoptr(irb_gallery) gallery = NULL;
    IRB_TRY(irb_gallery_load(source, &invocation->load, &gallery, error));
    IRB_TRY(irb_gallery_save(gallery, out, error));
    irb_note(&invocation->load.observer, "wrote %zu templates to %s", irb_gallery_count(gallery),
             out);
    return IRB_OK;
}

const cli_command cli_import = {
    .name = "import",
    .usage = "FOLDER --out FILE.npz",
    .summary = "Pack a folder of templates, with their labels, into one gallery file",
    .examples = "Examples:\n"
                "  irisbatch import templates --naming casia-interval --out casia.npz\n"
                "  irisbatch import codes --masks masks --labels eyes.csv --out gallery.npz\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .groups = CLI_INPUT,
    .options = options,
    .run = run,
};
