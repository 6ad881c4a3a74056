/* How much memory and CPU time a run may use, and how the memory is shared out. */
#ifndef IRB_BASE_MEMORY_H
#define IRB_BASE_MEMORY_H

#include "irisbatch/base.h"

/* Each of these uses may take the cap divided by its number: a quarter, a sixteenth and so on. */
enum {
    IRB_GALLERY_SHARE = 4, /* a gallery's bits on the heap; a larger one goes in a mapped file */
    IRB_WINDOW_SHARE = 16, /* what is resident of such a file */
    IRB_THREADS_SHARE = 4, /* the scratch memory of all CPU threads */
    IRB_BATCH_SHARE = 8,   /* scores or reconstructions on their way to a file */
};

/* The machine's memory or, if less, the limit of this process's control group. `root` is put before
 * /proc and /sys, and is "" outside tests. */
uint64_t irb_memory_limit(const char *root);

/* The cores that its control group's CPU quota is worth, rounded up; INT_MAX without a quota. */
int irb_cpu_limit(const char *root);

/* calloc that succeeds for a count of 0. A large array gets huge pages, since faulting in small
 * ones would take a third of the time to load a gallery. A large array that stays mostly
 * zero takes less memory from plain calloc. */
void *irb_alloc_zeros(size_t count, size_t size);

/* Maps a range's unwritten pages at once, so that reading them does not fault. Takes no memory. */
void irb_will_read(const void *bytes, size_t size);

#endif
