/* The benchmark's reconstruction suite. */
#include <math.h>
#include <omp.h>
#include <string.h>

#include "base/util.h"
#include "bench.h"
#include "reconstruct/job.h"

/* The paper's lattice; odd rings that end within a word; and one too large for a work-group. */
static const struct check {
    irb_shape shape;
    int repeats, snapshots, interval;
    double jv, jh;
} checks[] = {
    {{2, 8, 128}, 9, 10, 3000, 0.2, 0.3},
    {{3, 5, 77}, 3, 33, 100, -0.7, 0.1},
    {{1, 2, 133000}, 1, 2, 200000, 0.5, -0.25},
};

static irb_gallery *patterned_template(irb_shape shape) {
    irb_error error;
    irb_gallery *gallery;
    bench_must(irb_gallery_create(shape, 1, &gallery, &error), &error);
    for (int row = 0; row < irb_shape_rows(shape); row++)
        for (int angle = 0; angle < shape.angles; angle++) {
            irb_row_set(gallery->codes + row * gallery->row_bytes, angle, (angle + row) % 7 < 3);
            irb_row_set(gallery->masks + row * gallery->row_bytes, angle, angle % 31 != row);
        }
    return gallery;
}

/* False if the path fails. Close the job either way. */
static bool open_job(bench *b, const irb_gallery *gallery, const irb_ising_options *options,
                     const bench_path *path, irb_ising_job *job) {
    irb_run_options run = bench_run_options(b, path);
    irb_error error;
    *job = (irb_ising_job){.plan = {.gallery = gallery, .templates = gallery->count}};
    return bench_succeeded(b, path, irb_ising_job_open(job, options, 1, &run, &error), &error);
}

static bool same_votes(irb_shape shape, const irb_ising_batch *a, const irb_ising_batch *b) {
    size_t floats = a->probability ? a->count * irb_shape_bits(shape) : 0;
    return a->count == b->count && memcmp(a->codes, b->codes, a->count * a->item_bytes) == 0 &&
           (!floats || memcmp(a->probability, b->probability, floats * sizeof(float)) == 0);
}

/* False if the path fails. Clear the batch either way. */
static bool all_items(bench *b, const irb_gallery *gallery, const irb_ising_options *options,
                      const bench_path *path, irb_ising_batch *batch) {
    irb_ising_job job;
    irb_error error;
    bool done = open_job(b, gallery, options, path, &job);
    if (done) {
        size_t items = irb_ising_plan_items(&job.plan);
        bench_must(irb_ising_batch_init(batch, &job.plan, items, &error), &error);
        done = bench_succeeded(b, path, irb_ising_job_run(&job, 0, batch, &error), &error);
    }
    irb_ising_job_close(&job);
    return done;
}

void bench_ising_check(bench *b) {
    bench_path paths[BENCH_MAX_PATHS];
    int path_count = bench_paths(b, false, paths);
    for (const struct check *c = checks; c < checks + IRB_LENGTH(checks); c++) {
        char name[48];
        snprintf(name, sizeof name, "reconstruct " IRB_SHAPE_FORMAT, IRB_SHAPE_VALUES(c->shape));
        irb_gallery *gallery = patterned_template(c->shape);
        const irb_ising_options options = {.fraction = 1.0 / 6,
                                           .jv = c->jv,
                                           .jh = c->jh,
                                           .repeats = c->repeats,
                                           .snapshots = c->snapshots,
                                           .interval = c->interval,
                                           .marginals = true};
        irb_ising_batch first = {0};
        bool known = all_items(b, gallery, &options, &paths[0], &first);
        for (int i = 1; known && i < path_count; i++) {
            irb_ising_batch batch = {0};
            if (all_items(b, gallery, &options, &paths[i], &batch))
                bench_check(b, name, &paths[i], same_votes(c->shape, &first, &batch));
            irb_ising_batch_clear(&batch);
        }
        irb_ising_batch_clear(&first);
        irb_gallery_free(gallery);
    }
}

/* Returns the seconds taken, or 0 if the path fails. */
static double time_pass(bench *b, irb_ising_job *job, const bench_path *path, int repeats) {
    irb_ising_options options = irb_ising_defaults();
    options.repeats = repeats;
    irb_error error;
    double start = omp_get_wtime();
    irb_status status = irb_ising_job_pass(job, &options, NULL, NULL, &error);
    return bench_succeeded(b, path, status, &error) ? omp_get_wtime() - start : 0;
}

/* The paper's settings, repeated until the path is busy long enough. The time includes drawing the
 * seeds, transfers and statistics. */
static void time_path(bench *b, const irb_gallery *gallery, const bench_path *path,
                      const bench_path *reference) {
    static const char name[] = "reconstruct ising";
    const irb_ising_options options = irb_ising_defaults();
    irb_ising_job job, cpu;
    bool opened = open_job(b, gallery, &options, path, &job);
    opened &= open_job(b, gallery, &options, reference, &cpu);
    for (int repeats = 1; opened;) {
        double seconds = time_pass(b, &job, path, repeats);
        if (seconds == 0) break;
        double proposals = (double)job.tally->proposals;
        if (path->index >= 0 && proposals < bench_checking_seconds * bench_cpu_rate(b, name)) {
            time_pass(b, &cpu, reference, repeats);
            bool same = memcmp(job.tally, cpu.tally, sizeof *job.tally) == 0;
            bench_check(b, name, path, same);
            if (!same) break;
        }
        if (seconds >= b->seconds || repeats >= 1 << 27) {
            bench_add_row(b, BENCH_RESULTS, name, path, "proposal", proposals / seconds)->units =
                proposals;
            break;
        }
        repeats = (int)ceil(repeats * fmin(8, 1.2 * b->seconds / seconds));
    }
    irb_ising_job_close(&job);
    irb_ising_job_close(&cpu);
}

void bench_ising_time(bench *b) {
    irb_gallery *gallery;
    irb_error error;
    bench_must(irb_synth(&(irb_synth_options){"ising", 16, 1, 1}, NULL, &gallery, &error), &error);
    bench_path paths[BENCH_MAX_PATHS];
    int path_count = bench_paths(b, false, paths);
    for (int i = 0; i < path_count; i++)
        if (!paths[i].untimed) time_path(b, gallery, &paths[i], &paths[0]);
    irb_gallery_free(gallery);
}
