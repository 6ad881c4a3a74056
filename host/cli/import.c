#include "cli/cli.h"

static irb_status run(cli *invocation, irb_error *error) {
    (void)invocation;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "import is not built yet");
}

const cli_command cli_import = {
    .name = "import", .usage = "", .summary = "Not built yet", .run = run};
