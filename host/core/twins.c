#include "core/twins.h"

#include <string.h>

#include "core/mix.h"
#include "core/util.h"

typedef struct {
    const uint8_t *code, *mask;
    size_t bytes;
} bits;

typedef struct {
    uint64_t hash;
    size_t after_last; /* one more than the latest entry with these bits; 0 in an empty slot */
} slot;

static bits bits_of(const irb_plan *plan, size_t entry) {
    size_t member;
    const irb_set *set = irb_entry_set(plan, entry, &member);
    return (bits){irb_set_code(set, member), irb_set_mask(set, member),
                  set->gallery->template_bytes};
}

static uint64_t word_at(const uint8_t *bytes, size_t at, size_t size) {
    uint64_t word = 0;
    if (at + sizeof word <= size)
        memcpy(&word, bytes + at, sizeof word);
    else
        while (size > at) word = word << 8 | bytes[--size];
    return word;
}

static uint64_t hash_and_count(bits t, int32_t *valid_bits) {
    uint64_t hash = 0;
    int32_t valid = 0;
    for (size_t at = 0; at < t.bytes; at += sizeof hash) {
        uint64_t mask = word_at(t.mask, at, t.bytes);
        hash = irb_mix(hash ^ (word_at(t.code, at, t.bytes) & mask), mask);
        valid += mask == UINT64_MAX ? 64 : __builtin_popcountll(mask);
    }
    *valid_bits = valid;
    return hash;
}

static bool identical(bits x, bits y) {
    uint8_t differing = 0;
    for (size_t i = 0; i < x.bytes; i++)
        differing |= (x.mask[i] ^ y.mask[i]) | ((x.code[i] ^ y.code[i]) & x.mask[i]);
    return !differing;
}

bool irb_twins_find(const irb_plan *plan, irb_entry *entries, size_t count) {
    size_t capacity = 2;
    while (capacity < count + count / 2 + 1) capacity *= 2;
    slot *slots = calloc(capacity, sizeof *slots);
    if (!slots) return false;
    for (size_t i = 0; i < count; i++) {
        bits own = bits_of(plan, i);
        uint64_t hash = hash_and_count(own, &entries[i].valid_bits);
        entries[i].first_twin = (int32_t)i;
        entries[i].next_twin = -1;
        if (!entries[i].valid_bits) continue;

        slot *place = &slots[hash & (capacity - 1)];
        while (place->after_last &&
               (place->hash != hash || !identical(own, bits_of(plan, place->after_last - 1))))
            place = &slots[(place + 1 - slots) & (capacity - 1)];
        if (place->after_last) {
            irb_entry *last = &entries[place->after_last - 1];
            entries[i].first_twin = last->first_twin;
            last->next_twin = (int32_t)i;
        }
        *place = (slot){hash, i + 1};
    }
    free(slots);
    return true;
}
