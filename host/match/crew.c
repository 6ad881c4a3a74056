#include "match/crew.h"

#include <omp.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "device/device.h"
#include "match/guard.h"
#include "match/pair_list.h"
#include "match/tiling.h"

/* About the most that a CPU worker touches of its scratch memory. */
enum { SCRATCH_BYTES = 7 << 20 };

struct irb_hand {
    irb_worker *worker;
    uint32_t *bins;   /* the worker's own, so that ordinary pairs touch nothing shared */
    irb_guard *guard; /* NULL on the CPU */
    int device;       /* the same for the workers of one device */
};

static const irb_plan *workers_plan(const irb_crew *crew) {
    return crew->plan->list ? &crew->plan->list->layout : crew->plan;
}

static void describe(irb_crew *crew, const irb_worker *worker) {
    irb_run_info_add(&crew->info, worker->device, worker->kernel);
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
        for (int w = 0; w < IRB_DEVICE_WORKERS; w++)
            crew->hands[crew->count++] = (struct irb_hand){.worker = workers[w], .device = i};
    }
    crew->device_hands = crew->count;
    for (struct irb_hand *hand = crew->hands; hand < crew->hands + crew->count; hand++)
        IRB_TRY(irb_guard_create(workers_plan(crew), hand->worker, &hand->guard, error));
    return IRB_OK;
}

static irb_status hire_threads(irb_crew *crew, int threads, const char *kernel, irb_error *error) {
    for (; crew->count < crew->device_hands + threads; crew->count++)
        IRB_TRY(irb_cpu_open(workers_plan(crew), kernel, &crew->hands[crew->count].worker, error));
    if (!crew->device_hands) describe(crew, crew->hands[0].worker);
    return IRB_OK;
}

static int threads_for(const irb_plan *plan, const irb_run_options *run) {
    uint64_t wanted = IRB_MIN((uint64_t)irb_thread_count(run), IRB_MAX(1, irb_job_tiles(plan)));
    if (wanted == 1) return 1;
    uint64_t each = SCRATCH_BYTES + irb_bin_count(plan) * sizeof(uint32_t);
    uint64_t room = irb_memory_cap(run) / IRB_THREADS_SHARE / each;
    if (room >= wanted) return (int)wanted;
    irb_note(&run->observer, "the memory has room for %d of %d threads; see --memory",
             (int)IRB_MAX(room, 1), (int)wanted);
    return (int)IRB_MAX(room, 1);
}

irb_status irb_crew_open(irb_crew *crew, const irb_plan *plan, const irb_run_options *run,
                         irb_error *error) {
    *crew = (irb_crew){.plan = plan};
    irb_device_choice choice;
    IRB_TRY(irb_device_choose(run, irb_cpu_seconds(plan), &choice, error));
    int threads = choice.by_name && choice.count ? 0 : threads_for(plan, run);
    crew->hands = calloc(threads + choice.count * IRB_DEVICE_WORKERS, sizeof *crew->hands);
    if (!crew->hands) return IRB_OUT_OF_MEMORY(error);

    IRB_TRY(hire_devices(crew, &choice, &run->observer, error));
    IRB_TRY(hire_threads(crew, threads, run->kernel, error));
    crew->info.threads = crew->device_hands ? crew->device_hands : threads;
    for (int i = 0; i < crew->count; i++)
        if (!(crew->hands[i].bins = calloc(irb_bin_count(plan), sizeof(uint32_t))))
            return IRB_OUT_OF_MEMORY(error);
    return IRB_OK;
}

void irb_crew_close(irb_crew *crew) {
    for (int i = 0; i < crew->count; i++) {
        irb_guard_free(crew->hands[i].guard);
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

uint64_t irb_job_pairs_before(const irb_plan *plan, uint64_t tile) {
    irb_tile region = irb_whole_region(plan);
    return plan->list ? IRB_MIN(tile * IRB_LIST_TILE, plan->list->count)
                      : irb_pairs_before(&region, tile);
}

uint64_t irb_job_pairs_in(const irb_plan *plan, uint64_t first, uint64_t end) {
    return irb_job_pairs_before(plan, end) - irb_job_pairs_before(plan, first);
}

uint64_t irb_job_tile_at(const irb_plan *plan, uint64_t pairs) {
    uint64_t low = 0, high = irb_job_tiles(plan);
    if (pairs >= irb_plan_pairs(plan)) return high;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        *(irb_job_pairs_before(plan, middle) <= pairs ? &low : &high) = middle;
    }
    uint64_t short_by = pairs - irb_job_pairs_before(plan, low);
    return short_by <= irb_job_pairs_before(plan, high) - pairs ? low : high;
}

irb_job irb_job_over(const irb_plan *plan, uint64_t first, uint64_t end) {
    return (irb_job){.region = irb_whole_region(plan),
                     .next = first,
                     .end = end,
                     .pairs_total = irb_job_pairs_in(plan, first, end)};
}

/* What the threads share during one job. The lock is taken per tile or per batch of notable pairs.
 */
typedef struct {
    omp_lock_t lock;
    const irb_pair_list *list;
    irb_job *job;
    irb_status status; /* the first failure, which stops the handing out */
    irb_error *error;
    _Atomic bool regrouping; /* a device was lost, which stops it too */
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

static bool spoils(irb_status status) {
    return status != IRB_OK && status != IRB_CANCELLED;
}

static void stop(shared_work *work, irb_status status, const irb_error *cause) {
    omp_set_lock(&work->lock);
    if (!spoils(work->status)) work->status = IRB_FAIL(work->error, status, "%s", cause->message);
    omp_unset_lock(&work->lock);
}

static bool has_next_tile(shared_work *work) {
    irb_job *job = work->job;
    irb_supply *supply = &job->supply;
    bool pausing = work->status != IRB_OK || work->regrouping;
    if (job->next < job->end) return !pausing || (supply->draw && !spoils(work->status));
    if (pausing || !supply->draw) return false;
    if (!supply->draw(supply->context, &job->next, &job->end)) supply->draw = NULL;
    return supply->draw;
}

/* Books the pairs just finished, and takes the next tile if there is one. */
static bool next_tile(shared_work *work, int hand, uint64_t appetite, uint64_t finished,
                      irb_tile *tile, uint64_t *done) {
    irb_job *job = work->job;
    omp_set_lock(&work->lock);
    *done = job->pairs_done += finished;
    bool more = has_next_tile(work);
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
        irb_status status = hand->guard ? irb_guard_score(hand->guard, &tile, &sink, &cause)
                                        : hand->worker->score(hand->worker, &tile, &sink, &cause);
        if (hand->guard && hand->guard->lost) work->regrouping = true;
        if (status == IRB_OK && observer)
            status = irb_progress(observer, done + pairs, work->job->pairs_total, &cause);
        if (status != IRB_OK) stop(work, status, &cause);
    }
    if (binned) empty_bins(work, hand->bins);
}

static int hands_on_duty(const irb_crew *crew) {
    int devices = crew->device_hands - crew->lost_hands;
    return devices ? devices : crew->count - crew->device_hands;
}

static irb_status work_until_a_loss(irb_crew *crew, irb_job *job, const irb_observer *observer,
                                    irb_error *error) {
    int first = crew->lost_hands;
    shared_work work = {.list = crew->plan->list, .job = job, .error = error};
    omp_init_lock(&work.lock);
#pragma omp parallel num_threads(hands_on_duty(crew))
    {
        int hand = first + omp_get_thread_num();
        work_tiles(&work, &crew->hands[hand], hand, hand == first ? observer : NULL);
    }
    omp_destroy_lock(&work.lock);
    crew->spoiled |= spoils(work.status);
    return work.status;
}

static void retire(irb_crew *crew, int device) {
    for (int i = crew->lost_hands; i < crew->device_hands; i++) {
        struct irb_hand hand = crew->hands[i];
        if (hand.device != device) continue;
        crew->hands[i] = crew->hands[crew->lost_hands];
        crew->hands[crew->lost_hands++] = hand;
    }
}

/* Retires the devices that were lost, and fails if nobody is left. */
static irb_status regroup(irb_crew *crew, const irb_observer *observer, irb_error *error) {
    for (int i = crew->lost_hands; i < crew->device_hands; i++) {
        const irb_guard *guard = crew->hands[i].guard;
        if (!guard->lost) continue;
        retire(crew, crew->hands[i].device);
        i = crew->lost_hands - 1;
        if (crew->lost_hands == crew->count)
            return IRB_FAIL(error, IRB_ERROR_DEVICE, "%s", guard->cause.message);
        bool was_last = crew->lost_hands == crew->device_hands;
        if (was_last) describe(crew, crew->hands[crew->device_hands].worker);
        if (observer)
            irb_note(observer, "%s; going on %s", guard->cause.message,
                     was_last ? "with the CPU" : "without it");
    }
    return IRB_OK;
}

irb_status irb_crew_run(irb_crew *crew, irb_job *job, const irb_observer *observer,
                        irb_error *error) {
    irb_status status;
    do {
        status = work_until_a_loss(crew, job, observer, error);
        if (!crew->spoiled) IRB_TRY(regroup(crew, observer, error));
    } while (status == IRB_OK && (job->next < job->end || job->supply.draw));
    return status;
}
