/* Finds the damage in a MATLAB file of version 5 to 7 that matio would miss. */
#include <matio.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/util.h"
#include "files/mat/versions.h"

enum { TAG_BYTES = 8 };

/* Offsets in a variable. */
enum { FLAGS = 16, DIMENSION_TYPE = 24, DIMENSION_BYTES = 28, DIMENSIONS = 32 };

/* matio loses its place after dimensions that are not whole 32-bit numbers, and makes room for
 * every item of a cell array or structure, whatever the file holds. */
static bool has_sound_dimensions(const char *variable, size_t size, bool big_endian) {
    enum { FEW = 1 << 16 };
    if (size < DIMENSIONS) return true;
    int class = irb_word_at(variable + FLAGS, big_endian) & 0xff;
    if (class == MAT_C_OPAQUE) return true; /* it has none */
    uint32_t type = irb_word_at(variable + DIMENSION_TYPE, big_endian);
    size_t length = irb_word_at(variable + DIMENSION_BYTES, big_endian);
    if ((type != MAT_T_INT32 && type != MAT_T_UINT32) || length % 4 != 0) return false;
    if (class > MAT_C_OBJECT && class != MAT_C_FUNCTION) return true;
    size_t end = MIN(size, DIMENSIONS + length);
    double items = 1;
    for (size_t at = DIMENSIONS; at + 4 <= end; at += 4)
        items *= irb_word_at(variable + at, big_endian);
    return items <= FEW || items <= irb_word_at(variable + 4, big_endian);
}

/* After its tag a variable has flags, dimensions and a name. Then a structure has its fields'
 * names, and it or a cell array has variables of its own. matio allocates whatever any of these
 * claim. Only the first `size` bytes are judged. */
static bool starts_modestly(const char *variable, size_t size, bool big_endian, int depth) {
    enum { HEAD_PARTS = 3, FLAG_BYTES = 8, MAX_PART_BYTES = 4096, MAX_DEPTH = 32 };
    if (depth > MAX_DEPTH) return false;
    int class = size >= DIMENSIONS ? irb_word_at(variable + FLAGS, big_endian) & 0xff : 0;
    bool nests = class == MAT_C_CELL || class == MAT_C_STRUCT;
    for (size_t part = 0, at = TAG_BYTES; (part < HEAD_PARTS || nests) && at + TAG_BYTES <= size;
         part++) {
        uint32_t type = irb_word_at(variable + at, big_endian);
        size_t length =
            type >> 16 ? 0 : irb_word_at(variable + at + 4, big_endian); /* 0: within its tag */
        if (part < HEAD_PARTS && (length > MAX_PART_BYTES || (part == 0 && length != FLAG_BYTES)))
            return false;
        if (part >= HEAD_PARTS && length > irb_word_at(variable + 4, big_endian)) return false;
        if (part >= HEAD_PARTS && type == MAT_T_MATRIX && length &&
            !starts_modestly(variable + at, MIN(size - at, TAG_BYTES + length), big_endian,
                             depth + 1))
            return false;
        at += TAG_BYTES + irb_round_up(length, TAG_BYTES);
    }
    return has_sound_dimensions(variable, size, big_endian);
}

static bool inflates(const char *bytes, uint32_t size, bool big_endian, uint64_t *inflated) {
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = size};
    int state = inflateInit(&stream);
    for (bool first = true; state == Z_OK; first = false) {
        char piece[1 << 15];
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        state = inflate(&stream, Z_NO_FLUSH);
        if (first && !starts_modestly(piece, stream.total_out, big_endian, 0)) state = Z_DATA_ERROR;
    }
    *inflated += stream.total_out;
    inflateEnd(&stream);
    return state == Z_STREAM_END;
}

/* matio can miss both a short file and a bad checksum, so each variable is checked first. */
irb_status irb_mat_v5_check(const char *bytes, size_t size, bool big_endian, uint64_t *inflated,
                            irb_error *error) {
    *inflated = size;
    size_t at = IRB_MAT_HEADER_BYTES;
    do {
        const char *variable = bytes + at;
        if (size - at < TAG_BYTES) return irb_mat_damaged("cut short", error);
        uint32_t type = irb_word_at(variable, big_endian);
        size_t length = irb_word_at(variable + 4, big_endian);
        if (length > size - at - TAG_BYTES) return irb_mat_damaged("cut short", error);
        bool sound = type == MAT_T_COMPRESSED
                         ? inflates(variable + TAG_BYTES, length, big_endian, inflated)
                         : type == MAT_T_MATRIX &&
                               starts_modestly(variable, TAG_BYTES + length, big_endian, 0);
        if (!sound) return irb_mat_damaged("a variable cannot be decoded", error);
        at += TAG_BYTES + length;
    } while (at < size);
    return IRB_OK;
}
