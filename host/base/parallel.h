/* Threads: how many a run gets, and the loop that shares work between them. */
#ifndef IRB_BASE_PARALLEL_H
#define IRB_BASE_PARALLEL_H

#include "irisbatch/base.h"

/* `run` itself, or the defaults for NULL. */
const irb_run_options *irb_run_or_default(const irb_run_options *run);

/* Refuses a number of threads that is out of range. */
irb_status irb_threads_check(const irb_run_options *run, irb_error *error);

/* irb_run_options.threads, or its default. */
int irb_thread_count(const irb_run_options *run);

/* Does one item. `thread` is below the loop's `threads`, so it can index scratch memory; thread 0
 * is the caller's. `error` is never NULL. */
typedef irb_status irb_task(void *context, size_t item, int thread, irb_error *error);

/* Runs `task` on items 0 to count - 1, handing them out in order. A failure stops the handing out,
 * and that of the lowest item is returned, so it is the same for any number of threads. Progress
 * counts items and can cancel. `observer` may be NULL. */
irb_status irb_parallel_for(size_t count, int threads, irb_task *task, void *context,
                            const irb_observer *observer, irb_error *error);

#endif
