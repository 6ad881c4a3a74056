/* Runs that compare only the pairs in a list.
 *
 * Back ends score rectangles, so they are given a second plan, the layout. Its B has a column for
 * each listed pair and its A a row for each probe. Every row has a side of its own, which only its
 * columns share, so the listed pairs form a staircase and nothing off it is compared. */
#ifndef IRB_CORE_PAIR_LIST_H
#define IRB_CORE_PAIR_LIST_H

#include "match/backend.h"

enum { IRB_LIST_TILE = 16 }; /* listed pairs to a tile */

typedef struct irb_pair_list {
    size_t count;
    struct irb_members {
        uint32_t a, b;
    } * pairs;       /* members of the plan's sets, in order and distinct */
    irb_plan layout; /* borrows the plan's tables */
} irb_pair_list;

/* Sets plan->list, last of all. Call irb_list_free even after a failure. */
irb_status irb_list_create(irb_plan *plan, const irb_match_options *options, irb_error *error);
void irb_list_free(irb_pair_list *list);

/* Where in the list one of its pairs is. */
size_t irb_list_place(const irb_pair_list *list, const irb_scored_pair *pair);

/* As irb_tiles_take. The tile is one of the layout, and hands back all its pairs. */
uint64_t irb_list_take(const irb_pair_list *list, uint64_t first, uint64_t end, uint64_t appetite,
                       irb_tile *tile);

#endif
