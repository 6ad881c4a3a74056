/* A sector is a range of B's angles that is counted by itself. Usually there is one, of all the
 * angles. With rules.halves there are the low half and then the high one. */
#ifndef IRB_CPU_MATCH_SECTORS_H
#define IRB_CPU_MATCH_SECTORS_H

#include "match/query.h"

enum { IRB_MOST_SECTORS = 2 };

static inline int irb_sector_count(const irb_query *query) {
    return query->rules.halves ? IRB_MOST_SECTORS : 1;
}

static inline int irb_sector_angles(const irb_query *query) {
    return query->shape.angles / irb_sector_count(query);
}

/* A 32-bit word of a packed template, and those of its bits that are in a sector. */
typedef struct irb_sector_word {
    uint32_t index, bits;
} irb_sector_word;

/* Returns how many words reach into the sector, and lists them unless `words` is NULL. */
size_t irb_sector_words(const irb_query *query, int sector, irb_sector_word *words);

#endif
