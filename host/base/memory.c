#include "base/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

/* The limit that is set in a control group's own folder, or 0. The folder has the files of version
 * 1 or those of version 2, and the others read as 0. */
typedef uint64_t limit_reader(const char *folder);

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

/* Past memory.high a process is not killed, but slowed to a crawl. */
static uint64_t read_memory(const char *folder) {
    return tighter(
        read_number(folder, "memory.limit_in_bytes", 0),
        tighter(read_number(folder, "memory.max", 0), read_number(folder, "memory.high", 0)));
}

static uint64_t read_cores(const char *folder) {
    uint64_t quota = read_number(folder, "cpu.cfs_quota_us", 0) + read_number(folder, "cpu.max", 0);
    uint64_t period =
        read_number(folder, "cpu.cfs_period_us", 0) + read_number(folder, "cpu.max", 1);
    return period ? irb_divide_up(quota, period) : 0;
}

/* `line` is "0::PATH" under version 2, and such as "4:cpu,cpuacct:PATH" under version 1. */
static uint64_t cgroup_limit(const char *root, char *line, const char *controller,
                             limit_reader *read) {
    char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : NULL;
    if (!path) return 0;
    *path++ = '\0';
    if (*controllers && !strstr(controllers, controller)) return 0;
    /* Ancestors' limits bind too: Slurm limits one folder, and runs tasks in folders below it. */
    uint64_t limit = 0;
    for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
        char folder[PATH_MAX / 2];
        *end = '\0';
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, path);
        limit = tighter(limit, read(folder));
    }
    return limit;
}

/* The least of `limit` and the limits of this process's control groups. */
static uint64_t within_cgroups(uint64_t limit, const char *root, const char *controller,
                               limit_reader *read) {
    char text[PATH_MAX / 4];
    snprintf(text, sizeof text, "%s/proc/self/cgroup", root);
    FILE *cgroups = fopen(text, "re");
    if (!cgroups) return limit;
    while (fgets(text, sizeof text, cgroups))
        limit = tighter(limit, cgroup_limit(root, text, controller, read));
    fclose(cgroups);
    return limit;
}

uint64_t irb_memory_limit(const char *root) {
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return within_cgroups(machine, root, "memory", read_memory);
}

int irb_cpu_limit(const char *root) {
    return (int)within_cgroups(INT_MAX, root, "cpu", read_cores);
}

void *irb_alloc_zeros(size_t count, size_t size) {
    enum { HUGE_PAGE_BYTES = 1 << 21 };
    char *bytes = calloc(IRB_MAX(count, 1), size);
    size_t lead = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (bytes && count * size >= lead + HUGE_PAGE_BYTES)
        madvise(bytes + lead, count * size - lead, MADV_HUGEPAGE);
    return bytes;
}

void irb_will_read(const void *bytes, size_t size) {
#ifdef MADV_POPULATE_READ
    size_t lead = (uintptr_t)bytes % sysconf(_SC_PAGESIZE);
    madvise((char *)bytes - lead, lead + size, MADV_POPULATE_READ);
#else
    (void)bytes, (void)size;
#endif
}

uint64_t irb_memory_cap(const irb_run_options *run) {
    return run->memory ? run->memory : irb_memory_limit("") / IRB_MAX(run->processes, 1);
}
