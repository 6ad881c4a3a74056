#include "match/numbering.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/mix.h"

/* The text's slot, or the empty one where it belongs. */
static struct irb_numbered *slot_of(const irb_numbering *table, const char *text, uint32_t hash) {
    for (size_t place = hash;; place++) {
        struct irb_numbered *slot = &table->slots[place & (table->capacity - 1)];
        if (!slot->text || (slot->hash == hash && strcmp(slot->text, text) == 0)) return slot;
    }
}

static bool grow(irb_numbering *table) {
    irb_numbering grown = {.capacity = irb_hash_capacity(table->count + 8), .count = table->count};
    if (!(grown.slots = irb_alloc_zeros(grown.capacity, sizeof *grown.slots))) return false;
    for (size_t i = 0; i < table->capacity; i++) {
        struct irb_numbered old = table->slots[i];
        if (old.text) *slot_of(&grown, old.text, old.hash) = old;
    }
    free(table->slots);
    *table = grown;
    return true;
}

int irb_numbering_find(const irb_numbering *table, const char *text) {
    const struct irb_numbered *slot =
        table->count ? slot_of(table, text, irb_hash_text(text)) : NULL;
    return slot && slot->text ? slot->number : -1;
}

int irb_numbering_add(irb_numbering *table, const char *text, int number) {
    if (3 * table->count >= 2 * table->capacity && !grow(table)) return -1;
    uint32_t hash = irb_hash_text(text);
    struct irb_numbered *slot = slot_of(table, text, hash);
    if (!slot->text) *slot = (struct irb_numbered){text, hash, number}, table->count++;
    return slot->number;
}

void irb_numbering_prefetch(const irb_numbering *table, const char *text) {
    if (text && table->count)
        __builtin_prefetch(&table->slots[irb_hash_text(text) & (table->capacity - 1)]);
}
