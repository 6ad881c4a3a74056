#include "match/duplicates.h"

#include <string.h>

#include "base/memory.h"
#include "base/mix.h"
#include "base/util.h"

typedef struct {
    const uint8_t *code, *mask;
    size_t bytes;
} bits;

typedef struct {
    uint32_t hash;       /* its top half */
    uint32_t after_last; /* one more than the latest entry with these bits; 0 in an empty slot */
} slot;

static bits member_bits(const irb_set *set, size_t member) {
    return (bits){irb_set_code(set, member), irb_set_mask(set, member),
                  set->gallery->template_bytes};
}

static bits bits_of(const irb_query *query, size_t entry) {
    size_t member;
    const irb_set *set = irb_entry_set(query, entry, &member);
    return member_bits(set, member);
}

static uint64_t word_at(const uint8_t *bytes, size_t at, size_t size) {
    uint64_t word = 0;
    if (at + sizeof word <= size)
        memcpy(&word, bytes + at, sizeof word);
    else
        while (size > at) word = word << 8 | bytes[--size];
    return word;
}

IRB_ALSO_FOR_AVX2 static uint64_t hash_and_count(bits t, int32_t *valid_bits) {
    uint64_t hash = 0, key = 0;
    int32_t valid = 0;
    for (size_t at = 0; at < t.bytes; at += sizeof hash) {
        uint64_t mask = word_at(t.mask, at, t.bytes), code = word_at(t.code, at, t.bytes) & mask;
        key += 0x9e3779b97f4a7c15u; /* so that a word's place counts */
        unsigned __int128 product = (unsigned __int128)(code ^ key) * (mask + key);
        hash += (uint64_t)product ^ (uint64_t)(product >> 64);
        valid += __builtin_popcountll(mask);
    }
    *valid_bits = valid;
    return irb_mix(hash, 0);
}

static bool identical(bits x, bits y) {
    uint8_t differing = 0;
    for (size_t i = 0; i < x.bytes; i++)
        differing |= (x.mask[i] ^ y.mask[i]) | ((x.code[i] ^ y.code[i]) & x.mask[i]);
    return !differing;
}

bool irb_members_identical(const irb_set *a, size_t a_member, const irb_set *b, size_t b_member) {
    return identical(member_bits(a, a_member), member_bits(b, b_member));
}

bool irb_duplicates_find(const irb_query *query, int threads, irb_entry *entries, size_t count) {
    enum { BATCH = 1024 };
    size_t capacity = irb_hash_capacity(count);
    IRB_AUTOFREE slot *slots = irb_alloc_zeros(capacity, sizeof *slots);
    IRB_AUTOFREE uint64_t *hashes = irb_alloc_zeros(count, sizeof *hashes);
    if (!slots || !hashes) return false;
#pragma omp parallel for num_threads(threads) schedule(dynamic, BATCH) if (count > BATCH)
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_and_count(bits_of(query, i), &entries[i].valid_bits);

    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&slots[hashes[IRB_MIN(i + IRB_LOOK_AHEAD, count - 1)] & (capacity - 1)]);
        entries[i].first_duplicate = (int32_t)i;
        entries[i].next_duplicate = -1;
        if (!entries[i].valid_bits) continue;

        slot *place = &slots[hashes[i] & (capacity - 1)];
        while (place->after_last &&
               (place->hash != (uint32_t)(hashes[i] >> 32) ||
                !identical(bits_of(query, i), bits_of(query, place->after_last - 1))))
            place = &slots[(place + 1 - slots) & (capacity - 1)];
        if (place->after_last) {
            irb_entry *last = &entries[place->after_last - 1];
            entries[i].first_duplicate = last->first_duplicate;
            last->next_duplicate = (int32_t)i;
        }
        *place = (slot){hashes[i] >> 32, i + 1};
    }
    return true;
}
