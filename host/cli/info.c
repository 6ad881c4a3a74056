#include "cli/cli.h"

static irb_status run(cli *invocation, irb_error *error) {
    (void)invocation;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "info is not built yet");
}

const cli_command cli_info = {.name = "info", .usage = "", .summary = "Not built yet", .run = run};
