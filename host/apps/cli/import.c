#include "apps/cli/cli.h"

static const char *out;

static const cli_option own[] = {
    {"out", "FILE.npz", "The gallery to write", .text = &out, .letter = 'o', .required = true},
    {0},
};

static irb_status run(cli *invocation, irb_error *error) {
    const char *source = invocation->arguments[0];
    CLI_TRY(irb_outputs_check(&out, 1, &source, 1, &invocation->load, error));
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_gallery_load(source, &invocation->load, &gallery, error));
    CLI_TRY(irb_gallery_save(gallery, out, error));
    cli_note("wrote %zu templates to %s", irb_gallery_count(gallery), out);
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
    .sections = (const cli_section[]){{"Options", own}, CLI_INPUT_SECTION, CLI_LAST_SECTION},
    .run = run,
};
