/* Slicing a block of B for the run method, into the layout of bands.h. Template j LANES + i of the
 * block becomes bit j of lane i, which is the order that counter_lanes undoes. */
#ifndef IRB_CPU_MATCH_SLICE_H
#define IRB_CPU_MATCH_SLICE_H

#include "backends/cpu/match/bands.h"
#include "backends/cpu/match/score.h"
#include "backends/cpu/match/transpose.h"

enum { BLOCK_GROUPS = VECTOR_BITS / LANES };

/* A span is VECTOR_BYTES of every template's packed code or mask, gathered word by word. Spare
 * vectors keep the words' addresses from falling into the same few cache sets. */
typedef irb_bits span_words[LANES][BLOCK_GROUPS + 1];

typedef struct {
    irb_bits planes[IRB_PLANES][IRB_BAND_POSITIONS];
    lane_group groups[BLOCK_GROUPS];
    int group_count; /* those that hold a template */
    const uint8_t *codes[VECTOR_BITS], *masks[VECTOR_BITS];

    /* The last span and word that were asked for, since the next row often starts in them. */
    size_t span, word;
    span_words code_words, mask_words;
    irb_bits code_bits[32], mask_bits[32];
} sliced_block;

static void open_block(const irb_cpu_task *task, const irb_bands *bands, size_t first, size_t end,
                       sliced_block *block) {
    block->group_count = (int)irb_divide_up(end - first, LANES);
    describe_groups(task, first, end, BLOCK_GROUPS, block->groups);
    locate_templates(&task->query->b, first, end, VECTOR_BITS, block->codes, block->masks);
    block->span = block->word = SIZE_MAX;
    for (int plane = 0; plane < IRB_PLANES; plane++)
        memset(block->planes[plane], 0, bands->blanks * sizeof(irb_bits));
}

OUT_OF_LINE void gather_span(const uint8_t *const *templates, size_t span, size_t length,
                             span_words words) {
    for (int group = 0; group < BLOCK_GROUPS; group++)
        gather_words(templates + group * LANES, span * VECTOR_BYTES, length, &words[0][group],
                     IRB_LENGTH(words[0]));
}

OUT_OF_LINE void slice_word(const irb_bits *words, irb_bits *bits) {
    irb_bits rows[32];
#pragma GCC unroll 32
    for (int i = 0; i < 32; i++) rows[i] = words[i];
    transpose_bits(rows, 32);
#pragma GCC unroll 32
    for (int i = 0; i < 32; i++) bits[i ^ 7] = rows[i]; /* a byte's first angle is its top bit */
}

/* Leaves the slices of one 32-bit word of the packed templates in code_bits and mask_bits. */
static void turn_to_word(sliced_block *block, size_t word, size_t template_bytes) {
    if (word == block->word) return;
    block->word = word;
    if (word / LANES != block->span) {
        block->span = word / LANES;
        gather_span(block->codes, block->span, template_bytes, block->code_words);
        gather_span(block->masks, block->span, template_bytes, block->mask_words);
    }
    slice_word(block->code_words[word % LANES], block->code_bits);
    slice_word(block->mask_words[word % LANES], block->mask_bits);
}

/* Slices `count` angles of a row, from angle `first`, into the positions from `position` on. */
static void slice_angles(const irb_gallery *gallery, sliced_block *block, int row, int first,
                         int count, int position) {
    size_t bit = row * gallery->row_bytes * 8 + first, end = bit + count;
    while (bit < end) {
        turn_to_word(block, bit / 32, gallery->template_bytes);
        for (size_t stop = IRB_MIN(end, (bit / 32 + 1) * 32); bit < stop; bit++, position++) {
            irb_bits code = block->code_bits[bit % 32], mask = block->mask_bits[bit % 32];
            block->planes[IRB_PLANE_VALID][position] = mask;
            block->planes[IRB_PLANE_ONE][position] = mask & code;
            block->planes[IRB_PLANE_ZERO][position] = mask & ~code;
        }
    }
}

static void slice_piece(const irb_query *query, sliced_block *block, const irb_piece *piece) {
    const irb_gallery *gallery = query->b.gallery;
    int margin = query->rules.shifts, angles = query->shape.angles, row = piece->row;
    int at = piece->position;
    if (piece->ring) {
        slice_angles(gallery, block, row, 0, angles, at + margin);
        for (int plane = 0; plane < IRB_PLANES; plane++) {
            irb_bits *slices = block->planes[plane] + at;
            memcpy(slices, slices + angles, margin * sizeof *slices);
            memcpy(slices + margin + angles, slices + margin, margin * sizeof *slices);
        }
        return;
    }
    /* Where a margin lies beyond the row's ends, it comes from the row before or after. */
    int begin = piece->first_angle - margin, end = piece->first_angle + piece->angles + margin;
    int before = IRB_MAX(-begin, 0), after = IRB_MAX(end - angles, 0);
    int within = end - begin - before - after;
    slice_angles(gallery, block, irb_query_next_row(query, row, -1), angles - before, before, at);
    slice_angles(gallery, block, row, begin + before, within, at + before);
    slice_angles(gallery, block, irb_query_next_row(query, row, 1), 0, after, at + before + within);
}

static void slice_between_blanks(const irb_query *query, sliced_block *block,
                                 const irb_piece *piece) {
    int blanks = 2 * query->rules.shifts, at = piece->position + blanks;
    slice_angles(query->b.gallery, block, piece->row, piece->first_angle, piece->angles, at);
    for (int plane = 0; plane < IRB_PLANES; plane++) {
        memset(block->planes[plane] + piece->position, 0, blanks * sizeof(irb_bits));
        memset(block->planes[plane] + at + piece->angles, 0, blanks * sizeof(irb_bits));
    }
}

static void slice_band(const irb_query *query, const irb_bands *bands, int band,
                       sliced_block *block) {
    irb_piece piece;
    for (int i = 0; irb_band_piece(query, bands, band, i, &piece); i++)
        (query->rules.halves ? slice_between_blanks : slice_piece)(query, block, &piece);
}

#endif
