/* Sorts any number of scores in bounded memory. Each full buffer is sorted and written to a private
 * file as one run, and the runs are merged as they are read back. */
#ifndef IRB_REPORT_EVALUATE_SORTER_H
#define IRB_REPORT_EVALUATE_SORTER_H

#include <glib.h>
#include <stdio.h>

#include "irisbatch/base.h"

typedef struct irb_score {
    double distance; /* infinite for a pair that failed */
    uint32_t a;      /* the numbers of the two names */
    uint32_t b : 31;
    uint32_t genuine : 1; /* as the file says, if it does */
} irb_score;

/* All zero is empty. */
typedef struct irb_sorter {
    irb_score *buffer;
    size_t buffered, runs;
    FILE *file;
} irb_sorter;

irb_status irb_sorter_add(irb_sorter *sorter, irb_score score, irb_error *error);
void irb_sorter_clear(irb_sorter *sorter);

typedef irb_status irb_score_taker(void *context, const irb_score *score, irb_error *error);

/* Hands every score to `take`: closest first if `ordered`, and otherwise faster. */
irb_status irb_sorter_visit(irb_sorter *sorter, bool ordered, irb_score_taker *take, void *context,
                            const irb_observer *observer, irb_error *error);

#endif
