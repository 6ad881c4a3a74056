#include "core/crew.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "core/device.h"
#include "core/error.h"
#include "core/tiling.h"
#include "core/util.h"

struct irb_hand {
    irb_worker *worker;
    uint32_t *bins; /* the worker's own, so that ordinary pairs touch nothing shared */
};

static size_t bin_count(const irb_plan *plan) {
    return (size_t)(plan->rules.comparator_count + 1) * IRB_BINS;
}

static void describe(irb_crew *crew, const irb_worker *worker) {
    irb_run_info *info = &crew->info;
    size_t used = strlen(info->device);
    snprintf(info->device + used, sizeof info->device - used, used ? ", %s" : "%s", worker->device);
    snprintf(info->kernel, sizeof info->kernel, "%s", worker->kernel);
}

static irb_status hire_devices(irb_crew *crew, const irb_device_choice *choice,
                               const irb_observer *observer, irb_error *error) {
    for (int i = 0; i < choice->count; i++) {
        irb_worker *workers[IRB_DEVICE_WORKERS];
        irb_error cause;
        irb_status status = irb_opencl_open(crew->plan, choice->index[i], workers, &cause);
        if (status != IRB_OK && choice->by_name)
            return IRB_FAIL(error, status, "%s", cause.message);
        if (status != IRB_OK) {
            irb_note(observer, "not using opencl:%d: %s", choice->index[i], cause.message);
            continue;
        }
        describe(crew, workers[0]);
        for (int w = 0; w < IRB_DEVICE_WORKERS; w++) crew->hands[crew->count++].worker = workers[w];
    }
    return IRB_OK;
}

static irb_status hire_threads(irb_crew *crew, int threads, const char *kernel, irb_error *error) {
    for (; crew->count < threads; crew->count++)
        IRB_TRY(irb_cpu_open(crew->plan, kernel, &crew->hands[crew->count].worker, error));
    describe(crew, crew->hands[0].worker);
    return IRB_OK;
}

irb_status irb_crew_open(irb_crew *crew, const irb_plan *plan, const irb_run_options *run,
                         irb_error *error) {
    *crew = (irb_crew){.plan = plan};
    irb_device_choice choice;
    IRB_TRY(irb_device_choose(run, irb_cpu_seconds(plan), &choice, error));
    irb_tile region = irb_whole_region(plan);
    int threads =
        (int)IRB_MIN((uint64_t)irb_thread_count(run), IRB_MAX(1, irb_tile_count(&region)));
    crew->hands = calloc(threads + choice.count * IRB_DEVICE_WORKERS, sizeof *crew->hands);
    if (!crew->hands) return IRB_OUT_OF_MEMORY(error);

    IRB_TRY(hire_devices(crew, &choice, &run->observer, error));
    if (crew->count == 0) IRB_TRY(hire_threads(crew, threads, run->kernel, error));
    crew->info.threads = crew->count;
    for (int i = 0; i < crew->count; i++)
        if (!(crew->hands[i].bins = calloc(bin_count(plan), sizeof(uint32_t))))
            return IRB_OUT_OF_MEMORY(error);
    return IRB_OK;
}

void irb_crew_close(irb_crew *crew) {
    for (int i = 0; i < crew->count; i++) {
        crew->hands[i].worker->close(crew->hands[i].worker);
        free(crew->hands[i].bins);
    }
    free(crew->hands);
    *crew = (irb_crew){0};
}

/* What the threads share during one job. The lock is taken per tile or per batch of notable pairs.
 */
typedef struct {
    omp_lock_t lock;
    irb_job *job;
    irb_status status; /* the first failure, which stops the handing out */
    irb_error *error;
} shared_work;

static void take_locked(void *context, const irb_scored_pair *pairs, size_t count) {
    shared_work *work = context;
    omp_set_lock(&work->lock);
    work->job->take(work->job->context, pairs, count);
    omp_unset_lock(&work->lock);
}

static void empty_bins(shared_work *work, const irb_plan *plan, uint32_t *bins) {
    omp_set_lock(&work->lock);
    if (work->job->add_bins) work->job->add_bins(work->job->context, bins);
    omp_unset_lock(&work->lock);
    memset(bins, 0, bin_count(plan) * sizeof *bins);
}

static void stop(shared_work *work, irb_status status, const irb_error *cause) {
    omp_set_lock(&work->lock);
    if (work->status == IRB_OK || work->status == IRB_CANCELLED)
        work->status = IRB_FAIL(work->error, status, "%s", cause->message);
    omp_unset_lock(&work->lock);
}

/* Books the pairs just finished, and takes the next tile if there is one. */
static bool next_tile(shared_work *work, const irb_worker *worker, uint64_t finished,
                      irb_tile *tile, uint64_t *done) {
    irb_job *job = work->job;
    omp_set_lock(&work->lock);
    *done = job->pairs_done += finished;
    bool more = work->status == IRB_OK && job->next < job->end;
    if (more) {
        job->next += irb_tiles_take(&job->region, job->next, job->end, worker->appetite, tile);
        if (job->set_gates) job->set_gates(job->context, tile);
    }
    omp_unset_lock(&work->lock);
    return more;
}

/* `observer` is NULL on all threads but the caller's. */
static void work_tiles(shared_work *work, const irb_plan *plan, const struct irb_hand *hand,
                       const irb_observer *observer) {
    const irb_sink sink = {.bins = hand->bins, .take = take_locked, .context = work};
    irb_tile tile;
    irb_error cause;
    uint64_t pairs = 0, binned = 0, done;
    while (next_tile(work, hand->worker, pairs, &tile, &done)) {
        pairs = irb_tile_pairs(&tile);
        if (binned + pairs > UINT32_MAX) {
            empty_bins(work, plan, hand->bins);
            binned = 0;
        }
        binned += pairs;
        irb_status status = hand->worker->score(hand->worker, &tile, &sink, &cause);
        if (status == IRB_OK && observer)
            status = irb_progress(observer, done + pairs, work->job->pairs_total, &cause);
        if (status != IRB_OK) stop(work, status, &cause);
    }
    if (binned && work->job->add_bins) empty_bins(work, plan, hand->bins);
}

irb_status irb_crew_run(irb_crew *crew, irb_job *job, const irb_observer *observer,
                        irb_error *error) {
    shared_work work = {.job = job, .error = error};
    omp_init_lock(&work.lock);
#pragma omp parallel num_threads(crew->count)
    {
        int thread = omp_get_thread_num();
        work_tiles(&work, crew->plan, &crew->hands[thread], thread == 0 ? observer : NULL);
    }
    omp_destroy_lock(&work.lock);
    return work.status;
}
