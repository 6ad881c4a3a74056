/* What a CPU matching kernel is given, and what it offers.
 *
 * There are two methods, direct.h and runs.h. Each is written once, over vectors, and built for
 * every instruction set by the small .c file of that name. */
#ifndef IRB_CPU_MATCH_KERNEL_H
#define IRB_CPU_MATCH_KERNEL_H

#include "backends/cpu/isa.h"
#include "base/util.h"
#include "match/matcher.h"

enum { IRB_RETURNED_BATCH = 2048 };

typedef struct irb_cpu_task {
    const irb_query *query;
    const irb_tile *tile;
    void *scratch; /* of the size that the kernel asked for, aligned to a cache line */

    /* Either pairs are scored into the sink, the returned ones by way of this buffer... */
    const irb_sink *sink;
    size_t returned_count;
    irb_scored_pair returned[IRB_RETURNED_BATCH];

    /* ...or, with no sink, their counts are stored, as [tile's a][tile's b][2K + 1]. */
    int32_t *differing, *valid;
} irb_cpu_task;

/* What a kernel's time depends on. */
typedef struct irb_workload {
    double height, width; /* of a tile */
    double bits, shifts;  /* shifts is 2K + 1 */
    double runs;          /* per template: of valid zeros, of valid ones, and of valid bits */
} irb_workload;

typedef struct irb_cpu_kernel {
    irb_isa isa;
    const char *method;
    size_t (*scratch_bytes)(const irb_query *query); /* 0 if it cannot run the query */
    double (*cycles)(const irb_workload *work);      /* a rough estimate, for choosing */
    void (*run)(irb_cpu_task *task);
} irb_cpu_kernel;

extern const irb_cpu_kernel irb_avx512_direct, irb_avx512_runs, irb_avx2_direct, irb_avx2_runs,
    irb_neon_direct, irb_neon_runs, irb_portable_direct, irb_portable_runs;

static inline void irb_task_flush(irb_cpu_task *task) {
    if (task->returned_count)
        task->sink->take(task->sink->context, task->returned, task->returned_count);
    task->returned_count = 0;
}

/* Hands out consecutive pieces of a kernel's scratch memory. With no memory it only measures. */
typedef struct irb_arena {
    char *memory;
    size_t used;
} irb_arena;

static inline void *irb_arena_take(irb_arena *arena, size_t count, size_t size) {
    size_t start = arena->used;
    arena->used += irb_round_up(count * size, IRB_CACHE_LINE);
    return arena->memory ? arena->memory + start : NULL;
}

#endif
