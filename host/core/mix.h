/* Cheap scrambling, for hashes and for choices that must be arbitrary but repeatable. */
#ifndef IRB_CORE_MIX_H
#define IRB_CORE_MIX_H

#include <stdint.h>

/* The index-th output of SplitMix64 from `seed`. */
static inline uint64_t irb_mix(uint64_t seed, uint64_t index) {
    uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

#endif
