#include "reconstruct/work.h"

#include <omp.h>
#include <time.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "reconstruct/draw.h"

/* Huge lattices get fewer threads, rather than scratch without bound. */
static const size_t scratch_budget = (size_t)128 << 20;

void irb_ising_draw_batch(irb_ising_work *work) {
    const irb_ising_batch *batch = work->batch;
    work->lattices = batch->count * work->plan->settings.shape.planes;
#pragma omp parallel for num_threads(work->threads)
    for (size_t i = 0; i < batch->count; i++) irb_ising_draw(work->plan, batch, i);
}

bool irb_ising_advance(irb_ising_work *work, size_t lattices) {
    if (lattices) work->finished += lattices;
    if (omp_get_thread_num() == 0 && !work->stopped) {
        uint64_t done = work->done + work->finished / work->plan->settings.shape.planes;
        if (irb_progress(work->observer, done, work->total, NULL) != IRB_OK) work->stopped = true;
    }
    return !work->stopped;
}

irb_status irb_ising_status(const irb_ising_work *work, irb_error *error) {
    return work->stopped ? IRB_FAIL(error, IRB_CANCELLED, "stopped before the end") : IRB_OK;
}

/* Only the calling thread hears of a cancellation, so it listens until the others are done. */
static void await_others(irb_ising_work *work, const _Atomic int *busy) {
    for (long wait = 1000; *busy > 0 && irb_ising_advance(work, 0);) {
        nanosleep(&(struct timespec){.tv_nsec = wait}, NULL);
        wait = IRB_MIN(wait + wait / 4, 10000000);
    }
}

irb_status irb_ising_spread(irb_ising_work *work, irb_ising_task *run, const void *context,
                            size_t tasks, size_t scratch_bytes, irb_error *error) {
    scratch_bytes = irb_round_up(IRB_MAX(scratch_bytes, 1), IRB_CACHE_LINE);
    size_t budget = IRB_MIN(scratch_budget, work->memory / IRB_THREADS_SHARE);
    size_t threads = IRB_MIN(IRB_MIN((size_t)work->threads, tasks), budget / scratch_bytes);
    threads = IRB_MAX(threads, 1);
    char *scratch = irb_alloc_lines(threads, scratch_bytes);
    if (!scratch) return IRB_OUT_OF_MEMORY(error);

    _Atomic size_t next = 0;
    _Atomic int busy = 0;
#pragma omp parallel num_threads(threads)
    {
        char *own = scratch + omp_get_thread_num() * scratch_bytes;
        busy++;
        for (size_t task; !work->stopped && (task = next++) < tasks;) run(work, context, task, own);
        busy--;
        if (omp_get_thread_num() == 0) await_others(work, &busy);
    }
    free(scratch);
    return irb_ising_status(work, error);
}
