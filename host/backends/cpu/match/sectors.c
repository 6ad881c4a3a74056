#include "backends/cpu/match/sectors.h"

#include <endian.h>

#include "base/util.h"

size_t irb_sector_words(const irb_query *query, int sector, irb_sector_word *words) {
    size_t angles = irb_sector_angles(query), count = 0, last = SIZE_MAX;
    for (int row = 0; row < irb_shape_rows(query->shape); row++) {
        size_t bit = row * query->b.gallery->row_bytes * 8 + sector * angles, end = bit + angles;
        for (size_t taken; bit < end; bit += taken) {
            taken = IRB_MIN(end - bit, 32 - bit % 32);
            if (bit / 32 != last) { /* short rows share a word */
                last = bit / 32;
                if (words) words[count] = (irb_sector_word){.index = (uint32_t)last};
                count++;
            }
            if (words) words[count - 1].bits |= htobe32(UINT32_MAX << (32 - taken) >> bit % 32);
        }
    }
    return count;
}
