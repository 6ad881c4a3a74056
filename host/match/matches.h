/* The part of a tally that holds the matching pairs, and the clusters that they join. */
#ifndef IRB_MATCH_MATCHES_H
#define IRB_MATCH_MATCHES_H

#include "match/top_k.h"

typedef struct irb_held_match {
    int32_t a, b; /* members */
    int32_t shift, differing, valid, score;
} irb_held_match;

/* Starts as zeros but for its sizes. With no entries, it is not in use. */
typedef struct irb_matches {
    size_t entries, room;
    /* [entries]: a forest whose trees are the clusters. Each entry says how far back its parent is,
     * so a root says 0, and is the first of its cluster. */
    int32_t *links;
    uint64_t *degrees; /* [entries]: the matches in which it is b */
    struct irb_held_matches {
        uint64_t count; /* of all matches. If it passes `room`, the pairs are of no use */
        irb_held_match pairs[];
    } * held;
} irb_matches;

/* `a` is the entry of the pair's a. */
void irb_matches_add(irb_matches *matches, size_t a, const irb_scored_pair *pair);
void irb_matches_merge(irb_matches *matches, const irb_matches *other);

#endif
