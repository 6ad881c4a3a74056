#include "base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"

/* A file that is absent, or says "max", sets no limit. */
static uint64_t read_limit(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) return UINT64_MAX;
    char text[32];
    uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit ? limit : UINT64_MAX;
}

/* A group is bound by its ancestors' limits too: Slurm sets the job's, and runs tasks below it. */
static uint64_t least_from(const char *root, const char *mount, char *group, const char *name) {
    uint64_t least = UINT64_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", root, mount, group, name);
        uint64_t limit = read_limit(path);
        least = IRB_MIN(least, limit);
    }
    return least;
}

/* `line` is "0::GROUP" under version 2 of control groups, and "N:memory:GROUP" under version 1. */
static uint64_t group_limit(const char *root, char *line) {
    static const char unified[] = "0::", own[] = ":memory:";
    if (strncmp(line, unified, strlen(unified)) == 0)
        return least_from(root, "/sys/fs/cgroup", line + strlen(unified), "memory.max");
    char *found = strstr(line, own);
    if (!found) return UINT64_MAX;
    return least_from(root, "/sys/fs/cgroup/memory", found + strlen(own), "memory.limit_in_bytes");
}

uint64_t irb_memory_limit(const char *root) {
    uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    char text[PATH_MAX / 2];
    snprintf(text, sizeof text, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(text, "re");
    if (!groups) return least;
    while (fgets(text, sizeof text, groups)) {
        uint64_t limit = group_limit(root, text);
        least = IRB_MIN(least, limit);
    }
    fclose(groups);
    return least;
}

uint64_t irb_memory_cap(const irb_run_options *run) {
    return run->memory ? run->memory : irb_memory_limit("") / IRB_MAX(run->processes, 1);
}
