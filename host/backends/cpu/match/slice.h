/* Slicing a block of B for the run method; terms.h describes the layout. Template j LANES + i of
 * the block becomes bit j of lane i, which is the order that counter_read undoes. */
#ifndef IRB_CPU_MATCH_SLICE_H
#define IRB_CPU_MATCH_SLICE_H

#include "backends/cpu/match/counter.h"
#include "backends/cpu/match/score.h"
#include "backends/cpu/match/terms.h"
#include "backends/cpu/match/words.h"

enum { BLOCK_GROUPS = VECTOR_BITS / LANES, SPAN_WORDS = 16 };

typedef struct {
    irb_bits differing[IRB_BAND_POSITIONS][2]; /* ONE, ZERO */
    irb_bits valid[IRB_BAND_POSITIONS];
    lane_group groups[BLOCK_GROUPS];
    irb_lanes valid_bits[BLOCK_GROUPS]; /* of each whole template */
    const uint8_t *codes[VECTOR_BITS], *masks[VECTOR_BITS];
    /* Spare vectors keep the words' addresses from falling into the same few cache sets. */
    irb_bits code_words[SPAN_WORDS][BLOCK_GROUPS + 2], mask_words[SPAN_WORDS][BLOCK_GROUPS + 2];
} sliced_block;

static int count_ones(const uint8_t *bytes, size_t count) {
    int ones = 0;
    for (size_t i = 0; i < count; i += 8)
        ones += __builtin_popcountll(load_short_word(bytes + i, count - i));
    return ones;
}

static void open_block(const irb_cpu_task *task, size_t first, size_t end, sliced_block *block) {
    const irb_set *b = &task->plan->b;
    describe_groups(task, first, end, BLOCK_GROUPS, block->groups);
    for (int i = 0; i < VECTOR_BITS; i++) {
        size_t member = block->groups[i / LANES].member[i % LANES];
        block->codes[i] = irb_set_code(b, member);
        block->masks[i] = irb_set_mask(b, member);
        block->valid_bits[i / LANES][i % LANES] =
            count_ones(block->masks[i], b->gallery->template_bytes);
    }
    block->differing[0][0] = block->differing[0][1] = block->valid[0] = (irb_bits){0};
}

static void transpose_words(irb_bits *rows) {
    transpose_bits(rows, 32);
}

/* Slices angles [begin, end) of a row into the positions from `position` on. */
static void slice_angles(const irb_plan *plan, sliced_block *block, int row, int begin, int end,
                         int position) {
    for (int start = begin / 8 * 8; start < end && begin < end; start += 32 * SPAN_WORDS) {
        int stop = IRB_MIN(end, start + 32 * SPAN_WORDS);
        size_t offset = row * plan->b.gallery->row_bytes + start / 8;
        size_t bytes = irb_divide_up(stop - start, 8), stride = IRB_LENGTH(block->code_words[0]);
        for (int i = 0; i < VECTOR_BITS; i++) {
            fill_lane(&block->code_words[0][i / LANES], stride, i % LANES, block->codes[i] + offset,
                      bytes);
            fill_lane(&block->mask_words[0][i / LANES], stride, i % LANES, block->masks[i] + offset,
                      bytes);
        }
        for (size_t word = 0; word < irb_divide_up(bytes, 4); word++) {
            transpose_words(block->code_words[word]);
            transpose_words(block->mask_words[word]);
        }
        for (int angle = IRB_MAX(begin, start); angle < stop; angle++) {
            int word = (angle - start) / 32, bit = (angle - start) % 32 ^ 7; /* top bit first */
            irb_bits code = block->code_words[word][bit], mask = block->mask_words[word][bit];
            int at = position + angle - begin;
            block->differing[at][0] = mask & code;
            block->differing[at][1] = mask & ~code;
            block->valid[at] = mask;
        }
    }
}

static void copy_positions(sliced_block *block, int to, int from, int count) {
    memcpy(block->differing[to], block->differing[from], count * sizeof block->differing[0]);
    memcpy(&block->valid[to], &block->valid[from], count * sizeof block->valid[0]);
}

static void slice_piece(const irb_plan *plan, sliced_block *block, const irb_piece *piece) {
    int margin = plan->rules.shifts, angles = plan->shape.angles, row = piece->row;
    int begin = piece->first_angle - margin, end = piece->first_angle + piece->angles + margin;
    int origin = piece->position - piece->first_angle; /* where angle 0 would be */
    slice_angles(plan, block, row, IRB_MAX(begin, 0), IRB_MIN(end, angles),
                 origin + IRB_MAX(begin, 0));
    if (plan->rotation == IRB_ROTATE_RINGS && piece->angles == angles) {
        copy_positions(block, origin - margin, origin + angles - margin, margin);
        copy_positions(block, origin + angles, origin, margin);
        return;
    }
    if (begin < 0)
        slice_angles(plan, block, irb_plan_next_row(plan, row, -1), angles + begin, angles,
                     origin + begin);
    if (end > angles)
        slice_angles(plan, block, irb_plan_next_row(plan, row, 1), 0, end - angles,
                     origin + angles);
}

static void slice_band(const irb_plan *plan, const irb_bands *bands, int band,
                       sliced_block *block) {
    irb_piece piece;
    for (int i = 0; irb_band_piece(plan, bands, band, i, &piece); i++)
        slice_piece(plan, block, &piece);
}

#endif
