/* Finding identical templates, by hashing. */
#ifndef IRB_CORE_TWINS_H
#define IRB_CORE_TWINS_H

#include "match/outline.h"

/* The set that holds an outline's entry, and its member there. */
static inline const irb_set *irb_entry_set(const irb_plan *plan, size_t entry, size_t *member) {
    *member = entry < plan->b.count ? entry : entry - plan->b.count;
    return entry < plan->b.count ? &plan->b : &plan->a;
}

/* Fills each entry's valid_bits and twins. Bits under the mask are ignored, and a wholly masked
 * template has no twin. False if out of memory. */
bool irb_twins_find(const irb_plan *plan, int threads, irb_entry *entries, size_t count);

#endif
