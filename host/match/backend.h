/* What the core asks of a back end: to score a rectangle of pairs.
 *
 * Nearly all pairs are unremarkable impostors, and a back end only counts them, by grid step. The
 * few notable ones it hands back whole, and does not count. Everything that looks at single pairs
 * (genuine statistics, audits, candidates, score files) is thus written once, in the core. */
#ifndef IRB_CORE_BACKEND_H
#define IRB_CORE_BACKEND_H

#include "match/plan.h"

enum {
    /* A run is cut into tiles of this many members of A and of B. A worker with a large appetite
     * is given several at once, as one taller tile. */
    IRB_TILE_HEIGHT = 128,
    IRB_TILE_WIDTH = 8192,
    IRB_GATE_ALL = IRB_GRID + 1,
    IRB_EARLY_PAIRS = IRB_TILE_HEIGHT * IRB_TILE_WIDTH / 2, /* see irb_worker.score */
};

/* Members [a_begin, a_end) of the plan's A against [b_begin, b_end) of its B, less the pairs that
 * tags_compared excludes. It has fewer than 2^31 pairs, and may have any height and width.
 *
 * A pair is notable if it is genuine, if it failed, or if a step of its lies below a gate. */
typedef struct irb_tile {
    size_t a_begin, a_end, b_begin, b_end;
    bool triangle; /* leave out pairs with a >= b */
    int gate[IRB_COMPARATORS];
    /* Gates on the first comparator for each member of A and of B, or NULL. The sink may
     * lower them as it takes pairs, and any value that one has had will do. */
    const _Atomic int *a_gates, *b_gates;
} irb_tile;

typedef struct irb_sink {
    /* [comparator_count + 1][IRB_BINS], to be added to: the steps of each comparator, then those
     * of HD(0). The core empties them before they can overflow. */
    uint32_t *bins;
    /* Takes notable pairs, in any order and any number of calls. Their a and b are members. */
    void (*take)(void *context, const irb_scored_pair *pairs, size_t count);
    void *context;
} irb_sink;

static inline size_t irb_bin_count(const irb_plan *plan) {
    return (size_t)(plan->rules.comparator_count + 1) * IRB_BINS;
}

/* One thread's handle on a back end, for one plan, which must outlive it. */
typedef struct irb_worker irb_worker;
struct irb_worker {
    /* On the CPU this cannot fail. A device gives the sink nothing until it has the whole tile, so
     * that a failure leaves the sink as it was. Only where a tall tile has too many notable pairs
     * to hold may it pass them on early, IRB_EARLY_PAIRS or more at a time; guard.c keeps track. */
    irb_status (*score)(irb_worker *worker, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error);
    void (*close)(irb_worker *worker);
    uint64_t appetite; /* pairs that it would like in its next tile; 0 for a single tile */
    char device[160], kernel[32];
};

/* `kernel` is irb_run_options.kernel. */
irb_status irb_cpu_open(const irb_plan *plan, const char *kernel, irb_worker **opened,
                        irb_error *error);

/* Stores the counts of a tile that is not a triangle, as [its a][its b][2K + 1], from shift -K. */
void irb_cpu_count(irb_worker *base, const irb_tile *tile, int32_t *differing, int32_t *valid);

/* An estimate of the plan's time on one core. */
double irb_cpu_seconds(const irb_plan *plan);

/* A device gets two workers, so that one's transfers overlap the other's launches. */
enum { IRB_DEVICE_WORKERS = 2 };

/* Builds the kernels for device `index` of irb_device_list, and fails unless they pass their
 * self-test. The workers may be closed in any order. */
irb_status irb_opencl_open(const irb_plan *plan, int index, irb_worker *workers[IRB_DEVICE_WORKERS],
                           irb_error *error);

#endif
