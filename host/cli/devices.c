#include "cli/cli.h"

static irb_status run(cli *invocation, irb_error *error) {
    (void)invocation;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "devices is not built yet");
}

const cli_command cli_devices = {
    .name = "devices", .usage = "", .summary = "Not built yet", .run = run};
