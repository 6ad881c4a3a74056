/* The workers of one run, a thread each, and the loop that hands them tiles as they finish. */
#ifndef IRB_CORE_CREW_H
#define IRB_CORE_CREW_H

#include "match/backend.h"

typedef struct irb_crew {
    const irb_plan *plan;
    int count;
    /* Those of lost devices, then of working ones, then the CPU's, which wait while any works. */
    struct irb_hand *hands;
    int lost_hands, device_hands;
    bool spoiled;      /* it has delivered results that cannot be trusted */
    irb_run_info info; /* `seconds` is the caller's to fill */
} irb_crew;

/* Starts the workers that `run` asks for. Call irb_crew_close even after a failure. */
irb_status irb_crew_open(irb_crew *crew, const irb_plan *plan, const irb_run_options *run,
                         irb_error *error);
void irb_crew_close(irb_crew *crew);

/* Further stretches of tiles, drawn as a job runs out, so that no thread waits for the others. */
typedef struct irb_supply {
    bool (*draw)(void *context, uint64_t *first, uint64_t *end); /* false ends the supply */
    void *context;
} irb_supply;

/* A stretch of a region's tiles, and where their results go. The crew makes one call at a time to
 * the functions, from any of its threads. `hand` numbers the worker that has the tile. */
typedef struct irb_job {
    irb_tile region;    /* unused if the plan has a list, all of whose pairs are taken */
    uint64_t next, end; /* the numbers of the tiles still to hand out */
    irb_supply supply;  /* optional */

    void (*set_gates)(void *context, int hand,
                      irb_tile *tile); /* optional; else the region's apply */
    void (*take)(void *context, int hand, const irb_scored_pair *pairs, size_t count);
    /* Takes and zeroes an irb_sink.bins. A job whose gates let every pair through needs none. */
    void (*drain_bins)(void *context, uint32_t *bins);
    void *context;

    uint64_t pairs_done, pairs_total; /* for progress; the crew adds to the first */
} irb_job;

uint64_t irb_job_tiles(const irb_plan *plan);

/* The pairs in the tiles before number `tile`, and the inverse: the nearest edge between tiles. */
uint64_t irb_job_pairs_before(const irb_plan *plan, uint64_t tile);
uint64_t irb_job_tile_at(const irb_plan *plan, uint64_t pairs);

/* The pairs in the tiles [first, end). */
uint64_t irb_job_pairs_in(const irb_plan *plan, uint64_t first, uint64_t end);

/* A job of the plan's tiles [first, end), which lacks only its functions. */
irb_job irb_job_over(const irb_plan *plan, uint64_t first, uint64_t end);

/* Works through the job. A device that fails leaves its work to the others and, unless devices
 * were asked for by name, the last one leaves it to the CPU. However the job ends, exactly the
 * tiles before job->next are delivered, or else the crew is spoiled. A stretch from a supply is
 * finished even if the job is cancelled or its last device is lost. */
irb_status irb_crew_run(irb_crew *crew, irb_job *job, const irb_observer *observer,
                        irb_error *error);

#endif
