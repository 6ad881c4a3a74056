/* Stands between the crew and one worker of a device, which it does not trust. The CPU checks a
 * sample of the worker's tiles, and finishes the tile that the device fails in. */
#ifndef IRB_CORE_GUARD_H
#define IRB_CORE_GUARD_H

#include "match/backend.h"

typedef struct irb_guard {
    const irb_plan *plan;
    irb_worker *device, *cpu; /* it owns only the second */
    uint32_t *bins;           /* of the CPU's checks; all zero between them */
    uint64_t tiles;           /* seen so far */
    bool lost;                /* the device has failed, */
    irb_error cause;          /* like this */
} irb_guard;

/* Call irb_guard_free even after a failure. */
irb_status irb_guard_create(const irb_plan *plan, irb_worker *device, irb_guard **guard,
                            irb_error *error);
void irb_guard_free(irb_guard *guard);

/* IRB_OK means that the sink has the whole tile, even if the device was lost on the way. After a
 * failure, nothing that the sink has ever been given can be trusted. */
irb_status irb_guard_score(irb_guard *guard, const irb_tile *tile, const irb_sink *sink,
                           irb_error *error);

#endif
