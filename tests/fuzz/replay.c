/* Replays the seeds without libFuzzer. Those named bad-* must be refused, and the others read. */
#include <stdio.h>
#include <unistd.h>

#include "files/folder.h"
#include "targets.h"

static bool replay(const fuzz_target *target, const irb_folder *seeds, const char *seed,
                   const char *scratch) {
    g_autofree char *path = irb_folder_path(seeds, seed), *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, NULL)) return false;
    bool refused = fuzz_run(target, scratch, bytes, size) != IRB_OK;
    if (refused == g_str_has_prefix(seed, "bad-")) return true;
    fprintf(stderr, "%s was %s\n", path, refused ? "refused" : "accepted");
    return false;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: fuzz_replay SEEDS\n", stderr);
        return 2;
    }
    g_autofree char *scratch = g_dir_make_tmp("irisbatch-replay-XXXXXX", NULL);
    bool passed = scratch;
    for (const fuzz_target *target = fuzz_targets; scratch && target->name; target++) {
        g_autofree char *root = g_build_filename(argv[1], target->name, NULL);
        g_auto(irb_folder) seeds = {0};
        passed &= irb_folder_list(&seeds, root, NULL) == IRB_OK && seeds.count > 0;
        for (size_t i = 0; i < seeds.count; i++)
            passed &= replay(target, &seeds, seeds.files[i], scratch);
        printf("%s: %zu seeds\n", target->name, seeds.count);
    }
    if (scratch) rmdir(scratch);
    return !passed;
}
