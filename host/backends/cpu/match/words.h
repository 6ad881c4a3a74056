/* 64 angles of a packed row as one number, the first angle on top. */
#ifndef IRB_CPU_MATCH_WORDS_H
#define IRB_CPU_MATCH_WORDS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return be64toh(word);
}

/* The same where only `available` bytes may be read. The rest are zero. */
static inline uint64_t load_short_word(const uint8_t *bytes, size_t available) {
    if (available >= 8) return load_word(bytes);
    uint8_t padded[8] = {0};
    return load_word(memcpy(padded, bytes, available));
}

static inline void store_word(uint8_t *bytes, uint64_t word) {
    word = htobe64(word);
    memcpy(bytes, &word, sizeof word);
}

#endif
