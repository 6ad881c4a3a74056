#include "base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"

/* One limit, as each version of control groups keeps it. */
typedef struct {
    const char *controller; /* version 1 mounts each controller apart */
    /* The limit set in a group's own folder, or 0. */
    uint64_t (*version_1)(const char *folder), (*version_2)(const char *folder);
} resource;

/* The index-th number in a file; 0 if there is none, as where the file says "max" or -1. */
static uint64_t read_number(const char *folder, const char *name, int index) {
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file) return 0;
    long long number = 0;
    char *next = fgets(text, sizeof text, file);
    for (int i = 0; next && i <= index; i++) number = strtoll(next, &next, 10);
    fclose(file);
    return IRB_MAX(number, 0);
}

static uint64_t tighter(uint64_t a, uint64_t b) {
    return a && b ? IRB_MIN(a, b) : a + b;
}

static uint64_t memory_1(const char *folder) {
    return read_number(folder, "memory.limit_in_bytes", 0);
}

/* Past memory.high a group is not killed, but slowed to a crawl. */
static uint64_t memory_2(const char *folder) {
    return tighter(read_number(folder, "memory.max", 0), read_number(folder, "memory.high", 0));
}

static uint64_t cores(uint64_t quota, uint64_t period) {
    return period ? irb_divide_up(quota, period) : 0;
}

static uint64_t cores_1(const char *folder) {
    return cores(read_number(folder, "cpu.cfs_quota_us", 0),
                 read_number(folder, "cpu.cfs_period_us", 0));
}

static uint64_t cores_2(const char *folder) {
    return cores(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
}

/* `line` is "0::GROUP" under version 2, and such as "4:cpu,cpuacct:GROUP" under version 1. */
static uint64_t group_limit(const char *root, char *line, resource kind) {
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) return 0;
    *group++ = '\0';
    if (*controllers && !strstr(controllers, kind.controller)) return 0;
    /* Ancestors' limits bind too: Slurm sets the job's, and runs tasks below it. */
    uint64_t limit = 0;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX / 2];
        *end = '\0';
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, group);
        limit = tighter(limit, (*controllers ? kind.version_1 : kind.version_2)(folder));
    }
    return limit;
}

/* The least of `limit` and the limits of this process's groups. */
static uint64_t within_groups(uint64_t limit, const char *root, resource kind) {
    char text[PATH_MAX / 4];
    snprintf(text, sizeof text, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(text, "re");
    if (!groups) return limit;
    while (fgets(text, sizeof text, groups)) limit = tighter(limit, group_limit(root, text, kind));
    fclose(groups);
    return limit;
}

uint64_t irb_memory_limit(const char *root) {
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return within_groups(machine, root, (resource){"memory", memory_1, memory_2});
}

int irb_cpu_limit(const char *root) {
    return (int)within_groups(INT_MAX, root, (resource){"cpu", cores_1, cores_2});
}

uint64_t irb_memory_cap(const irb_run_options *run) {
    return run->memory ? run->memory : irb_memory_limit("") / IRB_MAX(run->processes, 1);
}
