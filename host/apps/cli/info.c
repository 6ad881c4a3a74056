#include "apps/cli/cli.h"

static irb_status run(cli *invocation, irb_error *error) {
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_gallery_load(invocation->arguments[0], &invocation->load, &gallery, error));
    return cli_print(
        invocation->json ? irb_gallery_info_json(gallery) : irb_gallery_info_text(gallery), error);
}

const cli_command cli_info = {
    .name = "info",
    .usage = "GALLERY",
    .summary = "Describe a gallery: its shape, eyes, pairs and masks",
    .examples = "Examples:\n"
                "  irisbatch info gallery.npz\n"
                "  irisbatch info templates --eye-pattern '^(\\w+)_\\d+$' --json\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .sections = (const cli_section[]){CLI_INPUT_SECTION, CLI_JSON_SECTION, CLI_LAST_SECTION},
    .run = run,
};
