/* Finding identical templates, by hashing. */
#ifndef IRB_MATCH_DUPLICATES_H
#define IRB_MATCH_DUPLICATES_H

#include "match/manifest.h"

/* The set that holds a manifest's entry, and its member there. */
static inline const irb_set *irb_entry_set(const irb_query *query, size_t entry, size_t *member) {
    *member = entry < query->b.count ? entry : entry - query->b.count;
    return entry < query->b.count ? &query->b : &query->a;
}

/* Whether two templates have the same mask, and the same code wherever it is valid. */
bool irb_members_identical(const irb_set *a, size_t a_member, const irb_set *b, size_t b_member);

/* Fills each entry's valid_bits and duplicates. Bits under the mask are ignored, and a wholly
 * masked template has no duplicate. False if out of memory. */
bool irb_duplicates_find(const irb_query *query, int threads, irb_entry *entries, size_t count);

#endif
