#include "core/crew.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "core/device.h"
#include "core/error.h"
#include "core/pair_list.h"
#include "core/tiling.h"
#include "core/util.h"

struct irb_hand {
    irb_worker *worker;
    uint32_t *bins; /* the worker's own, so that ordinary pairs touch nothing shared */
};

static size_t bin_count(const irb_plan *plan) {
    return (size_t)(plan->rules.comparator_count + 1) * IRB_BINS;
}

static const irb_plan *workers_plan(const irb_crew *crew) {
    return crew->plan->list ? &crew->plan->list->layout : crew->plan;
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
        irb_status status = irb_opencl_open(workers_plan(crew), choice->index[i], workers, &cause);
        if (status != IRB_OK && choice->by_name)
            return IRB_FAIL(error, status, "%s", cause.message);
        if (status != IRB_OK) {
            irb_note(observer, "not using %s", cause.message);
            continue;
        }
        describe(crew, workers[0]);
        for (int w = 0; w < IRB_DEVICE_WORKERS; w++) crew->hands[crew->count++].worker = workers[w];
    }
    return IRB_OK;
}

static irb_status hire_threads(irb_crew *crew, int threads, const char *kernel, irb_error *error) {
    for (; crew->count < threads; crew->count++)
        IRB_TRY(irb_cpu_open(workers_plan(crew), kernel, &crew->hands[crew->count].worker, error));
    describe(crew, crew->hands[0].worker);
    return IRB_OK;
}

irb_status irb_crew_open(irb_crew *crew, const irb_plan *plan, const irb_run_options *run,
                         irb_error *error) {
    *crew = (irb_crew){.plan = plan};
    irb_device_choice choice;
    IRB_TRY(irb_device_choose(run, irb_cpu_seconds(plan), &choice, error));
    int threads = (int)IRB_MIN((uint64_t)irb_thread_count(run), IRB_MAX(1, irb_job_tiles(plan)));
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

uint64_t irb_job_tiles(const irb_plan *plan) {
    irb_tile region = irb_whole_region(plan);
    return plan->list ? irb_divide_up(plan->list->count, IRB_LIST_TILE) : irb_tile_count(&region);
}

static uint64_t pairs_before(const irb_plan *plan, uint64_t tile) {
    irb_tile region = irb_whole_region(plan);
    return plan->list ? IRB_MIN(tile * IRB_LIST_TILE, plan->list->count)
                      : irb_pairs_before(&region, tile);
}

irb_job irb_job_over(const irb_plan *plan, uint64_t first, uint64_t end) {
    return (irb_job){.region = irb_whole_region(plan),
                     .next = first,
                     .end = end,
                     .pairs_total = pairs_before(plan, end) - pairs_before(plan, first)};
}

/* What the threads share during one job. The lock is taken per tile or per batch of notable pairs.
 */
typedef struct {
    omp_lock_t lock;
    const irb_pair_list *list;
    irb_job *job;
    irb_status status; /* the first failure, which stops the handing out */
    irb_error *error;
} shared_work;

typedef struct {
    shared_work *work;
    int hand;
} sender;

static void take_listed(const sender *from, irb_scored_pair pair) {
    const shared_work *work = from->work;
    struct irb_members listed = work->list->pairs[pair.b];
    pair.a = (int)listed.a;
    pair.b = (int)listed.b;
    work->job->take(work->job->context, from->hand, &pair, 1);
}

static void take_locked(void *context, const irb_scored_pair *pairs, size_t count) {
    const sender *from = context;
    shared_work *work = from->work;
    omp_set_lock(&work->lock);
    if (work->list)
        for (size_t i = 0; i < count; i++) take_listed(from, pairs[i]);
    else
        work->job->take(work->job->context, from->hand, pairs, count);
    omp_unset_lock(&work->lock);
}

static void empty_bins(shared_work *work, uint32_t *bins) {
    if (!work->job->drain_bins) return;
    omp_set_lock(&work->lock);
    work->job->drain_bins(work->job->context, bins);
    omp_unset_lock(&work->lock);
}

static void stop(shared_work *work, irb_status status, const irb_error *cause) {
    omp_set_lock(&work->lock);
    if (work->status == IRB_OK || work->status == IRB_CANCELLED)
        work->status = IRB_FAIL(work->error, status, "%s", cause->message);
    omp_unset_lock(&work->lock);
}

/* Books the pairs just finished, and takes the next tile if there is one. */
static bool next_tile(shared_work *work, int hand, uint64_t appetite, uint64_t finished,
                      irb_tile *tile, uint64_t *done) {
    irb_job *job = work->job;
    omp_set_lock(&work->lock);
    *done = job->pairs_done += finished;
    bool more = work->status == IRB_OK && job->next < job->end;
    if (more) {
        job->next += work->list ? irb_list_take(work->list, job->next, job->end, appetite, tile)
                                : irb_tiles_take(&job->region, job->next, job->end, appetite, tile);
        if (job->set_gates) job->set_gates(job->context, hand, tile);
    }
    omp_unset_lock(&work->lock);
    return more;
}

/* `observer` is NULL on all threads but the caller's. */
static void work_tiles(shared_work *work, const struct irb_hand *hand, int number,
                       const irb_observer *observer) {
    const irb_sink sink = {
        .bins = hand->bins, .take = take_locked, .context = &(sender){work, number}};
    irb_tile tile;
    irb_error cause;
    uint64_t pairs = 0, binned = 0, done;
    while (next_tile(work, number, hand->worker->appetite, pairs, &tile, &done)) {
        pairs = work->list ? tile.b_end - tile.b_begin : irb_tile_pairs(&tile);
        if (binned + pairs > UINT32_MAX) {
            empty_bins(work, hand->bins);
            binned = 0;
        }
        binned += pairs;
        irb_status status = hand->worker->score(hand->worker, &tile, &sink, &cause);
        if (status == IRB_OK && observer)
            status = irb_progress(observer, done + pairs, work->job->pairs_total, &cause);
        if (status != IRB_OK) stop(work, status, &cause);
    }
    if (binned) empty_bins(work, hand->bins);
}

irb_status irb_crew_run(irb_crew *crew, irb_job *job, const irb_observer *observer,
                        irb_error *error) {
    shared_work work = {.list = crew->plan->list, .job = job, .error = error};
    omp_init_lock(&work.lock);
#pragma omp parallel num_threads(crew->count)
    {
        int thread = omp_get_thread_num();
        work_tiles(&work, &crew->hands[thread], thread, thread == 0 ? observer : NULL);
    }
    omp_destroy_lock(&work.lock);
    return work.status;
}
