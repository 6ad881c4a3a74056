/* irisbatch devices: lists what this machine can run on. */
#include "apps/cli/cli.h"

static irb_status run(cli *invocation, irb_error *error) {
    char *text;
    CLI_TRY(irb_devices_describe(invocation->json, &text, error));
    return cli_print(text, error);
}

const cli_command cli_devices = {
    .name = "devices",
    .usage = "",
    .summary = "List the CPU's kernels and the OpenCL devices, and self-test each device",
    .examples = "Examples:\n"
                "  irisbatch devices\n"
                "  irisbatch match gallery.npz --device opencl:1    use one that it lists\n",
    .sections = (const cli_section[]){CLI_JSON_SECTION, CLI_LAST_SECTION},
    .run = run,
};
