#include "base/parallel.h"

#include <omp.h>
#include <time.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"

enum { MAX_THREADS = 4096 };

const irb_run_options *irb_run_or_default(const irb_run_options *run) {
    static const irb_run_options defaults;
    return run ? run : &defaults;
}

irb_status irb_threads_check(const irb_run_options *run, irb_error *error) {
    if (run->threads >= 0 && run->threads <= MAX_THREADS) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "--threads is %d; it must be from 1 to %d",
                    run->threads, MAX_THREADS);
}

int irb_thread_count(const irb_run_options *run) {
    if (run->threads > 0) return IRB_MIN(run->threads, MAX_THREADS);
    int cores = omp_get_max_threads(),
        quota = getenv("OMP_NUM_THREADS") ? cores : irb_cpu_limit("");
    return IRB_MIN(cores, quota);
}

typedef struct {
    size_t count;
    _Atomic size_t next, done;
    _Atomic bool stopped;
    size_t failed_item; /* SIZE_MAX stands for a cancellation, which any failure outranks */
    irb_status status;
    irb_error *error;
} loop;

static void stop(loop *l, size_t item, irb_status status, const irb_error *cause) {
    l->stopped = true;
#pragma omp critical(irb_parallel_for)
    if (l->status == IRB_OK || item < l->failed_item) {
        l->failed_item = item;
        l->status = IRB_FAIL(l->error, status, "%s", cause->message);
    }
}

static void report(loop *l, const irb_observer *observer) {
    irb_error cause;
    if (irb_progress(observer, l->done, l->count, &cause) != IRB_OK)
        stop(l, SIZE_MAX, IRB_CANCELLED, &cause);
}

irb_status irb_parallel_for(size_t count, int threads, irb_task *task, void *context,
                            const irb_observer *observer, irb_error *error) {
    loop l = {.count = count, .error = error};
    bool observed = observer && observer->progress;
#pragma omp parallel num_threads(IRB_MAX(1, IRB_MIN((size_t)threads, count)))
    {
        int thread = omp_get_thread_num();
        irb_error cause;
        for (size_t item; !l.stopped && (item = l.next++) < count;) {
            irb_status status = task(context, item, thread, &cause);
            if (status != IRB_OK) stop(&l, item, status, &cause);
            l.done++;
            if (observed && thread == 0 && !l.stopped) report(&l, observer);
        }
        /* Only the calling thread may report, so it goes on doing so until the others finish. */
        for (long wait = 1000; observed && thread == 0 && !l.stopped && l.done < count;) {
            nanosleep(&(struct timespec){.tv_nsec = wait}, NULL);
            wait = IRB_MIN(wait + wait / 4, 10000000);
            report(&l, observer);
        }
    }
    return l.status;
}
