#ifndef IRB_CPU_MATCH_ROTATE_H
#define IRB_CPU_MATCH_ROTATE_H

#include "match/query.h"

/* How far past a packed template irb_rotate may write. */
enum { IRB_ROTATE_SLACK = 8 };

/* Bytes for a template whose rows each have their neighbours laid on either side. */
size_t irb_unrolled_bytes(const irb_query *query);

void irb_unroll(const irb_query *query, const uint8_t *packed, uint8_t *unrolled);

/* Packs the template with angle i + shift in the place of angle i, which lines it up with an
 * unturned B as `shift` does. The spare bits of its rows are left holding anything. */
void irb_rotate(const irb_query *query, const uint8_t *unrolled, int shift, uint8_t *packed);

/* Packs `count` angles of a row, from angle `first`, with zeros after them. They may reach into the
 * rows on either side, as a shift does. `cut` needs count / 8 + IRB_ROTATE_SLACK bytes. */
void irb_cut_angles(const irb_query *query, const uint8_t *packed, int row, int first, int count,
                    uint8_t *cut);

#endif
