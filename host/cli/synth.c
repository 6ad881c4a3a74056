#include "cli/cli.h"

static irb_status run(cli *invocation, irb_error *error) {
    (void)invocation;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "synth is not built yet");
}

const cli_command cli_synth = {
    .name = "synth", .usage = "", .summary = "Not built yet", .run = run};
