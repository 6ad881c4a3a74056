/* libFuzzer's entry points. IRB_FUZZ_TARGET names the parser; docs/formats.md has the commands.
 */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const fuzz_target *target = fuzz_targets;
static char *folder;

static void remove_folder(void) {
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    while (target->name && g_strcmp0(target->name, getenv("IRB_FUZZ_TARGET")) != 0) target++;
    if (!target->name) {
        fputs("set IRB_FUZZ_TARGET to the name of a folder in tests/fuzz/seeds\n", stderr);
        exit(2);
    }
    if (!(folder = g_dir_make_tmp("irisbatch-fuzz-XXXXXX", NULL))) abort();
    return atexit(remove_folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_run(target, folder, bytes, size);
    return 0;
}
