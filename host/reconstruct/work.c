#include "reconstruct/work.h"

#include <omp.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "reconstruct/draw.h"

bool irb_ising_advance(irb_ising_work *work, size_t lattices) {
    if (lattices) work->finished += lattices;
    if (omp_get_thread_num() == 0 && !work->stopped) {
        uint64_t done = work->done + work->finished / work->plan->settings.shape.planes;
        if (irb_progress(work->observer, done, work->total, NULL) != IRB_OK) work->stopped = true;
    }
    return !work->stopped;
}

bool irb_ising_report(void *work, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return irb_ising_advance(work, 0);
}

irb_status irb_ising_status(const irb_ising_work *work, irb_error *error) {
    return work->stopped ? IRB_FAIL(error, IRB_CANCELLED, "stopped before the end") : IRB_OK;
}

int irb_ising_threads(size_t threads, uint64_t memory, size_t scratch_bytes) {
    enum { MOST_SCRATCH_BYTES = 128 << 20 }; /* of all threads together */
    size_t room = IRB_MIN(MOST_SCRATCH_BYTES, memory / IRB_THREADS_SHARE) / scratch_bytes;
    return (int)IRB_MAX(1, IRB_MIN(threads, room));
}

typedef struct spreading {
    irb_ising_work *work;
    irb_ising_task *run;
    const void *context;
    char *scratch;
    size_t scratch_bytes; /* of each thread */
} spreading;

static irb_status run_task(void *context, size_t task, int thread, irb_error *error) {
    const spreading *s = context;
    s->run(s->work, s->context, task, s->scratch + thread * s->scratch_bytes);
    return irb_ising_status(s->work, error);
}

irb_status irb_ising_spread(irb_ising_work *work, irb_ising_task *run, const void *context,
                            size_t tasks, size_t scratch_bytes, irb_error *error) {
#pragma omp parallel for num_threads(work->threads)
    for (size_t i = 0; i < work->batch->count; i++) irb_ising_draw(work->plan, work->batch, i);

    scratch_bytes = irb_round_up(IRB_MAX(scratch_bytes, 1), IRB_CACHE_LINE);
    int threads =
        irb_ising_threads(IRB_MIN((size_t)work->threads, tasks), work->memory, scratch_bytes);
    IRB_AUTOFREE char *scratch = irb_alloc_lines(threads, scratch_bytes);
    if (!scratch) return IRB_OUT_OF_MEMORY(error);

    spreading s = {work, run, context, scratch, scratch_bytes};
    irb_observer observer = {.progress = irb_ising_report, .context = work};
    return irb_parallel_for(tasks, threads, run_task, &s, &observer, error);
}
