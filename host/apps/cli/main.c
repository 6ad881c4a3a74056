/* irisbatch: the commands, in a process that works alone. */
#include "apps/cli/cli.h"

int main(int argc, char **argv) {
    static const cli_team alone = {.leads = true};
    return cli_main(&alone, argc, argv);
}
