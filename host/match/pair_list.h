/* The pairs of a query that compares only those in a list. */
#ifndef IRB_MATCH_PAIR_LIST_H
#define IRB_MATCH_PAIR_LIST_H

#include "match/query.h"

typedef struct irb_pair_list {
    size_t count;
    struct irb_members {
        uint32_t a, b;
    } * pairs;       /* members of the query's sets, in order and distinct */
    irb_set columns; /* [count]: each pair's b, so that the pairs of one a are a row of a tile */
} irb_pair_list;

/* Sets query->list, last of all. Call irb_list_free even after a failure. */
irb_status irb_list_create(irb_query *query, const irb_match_options *options, irb_error *error);
void irb_list_free(irb_pair_list *list);

/* The inverse of irb_set_index. False for a template that the set leaves out. */
bool irb_set_find(const irb_set *set, uint32_t index, uint32_t *member);

/* Where in the list one of its pairs is. */
size_t irb_list_place(const irb_pair_list *list, const irb_scored_pair *pair);

#endif
