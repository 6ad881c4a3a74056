/* What the benchmark's suites share. It links only the engine, so it runs on an offline node. */
#ifndef IRB_BENCH_H
#define IRB_BENCH_H

#include "irisbatch.h"

enum { BENCH_MAX_PATHS = 48, BENCH_MAX_ROWS = 512 };

/* One way of doing the work: a CPU kernel or an OpenCL device. */
typedef struct bench_path {
    char name[32]; /* "avx2-runs" or "opencl:0" */
    bool is_device;
} bench_path;

typedef struct bench_row {
    char workload[48], path[32];
    const char *unit;
    double rate; /* units per second */
    bool is_device;
} bench_row;

typedef struct bench {
    double seconds; /* that a timing should last at least; 0 to check equality only */
    int threads;
    const char *only; /* one path's name, or "cpu" or "opencl" for all of that kind; NULL for all */

    int checks, differences;
    int row_count;
    bench_row rows[BENCH_MAX_ROWS];
} bench;

/* The paths to try, CPU first. `methods` lists each instruction set's kernels, ending in NULL:
 * {"-runs", "-direct", NULL}, or {"", NULL} where there is just one. */
int bench_paths(const bench *b, const char *const *methods, bench_path paths[BENCH_MAX_PATHS]);

irb_run_options bench_run_options(const bench *b, const bench_path *path);

/* Records whether a path's result equalled the first path's. */
void bench_check(bench *b, const char *workload, const bench_path *path, bool same);

void bench_rate(bench *b, const char *workload, const bench_path *path, const char *unit,
                double rate);

/* Ends the program with the message unless `status` is IRB_OK. */
void bench_must(irb_status status, const irb_error *error);

/* A suite checks every path against the first; then, if all agree, it is called again to time. */
void bench_match_check(bench *b);
void bench_match_time(bench *b);
void bench_ising_check(bench *b);
void bench_ising_time(bench *b);

#endif
