/* Slicing a block of B for the run method, into the layout of bands.h. Template j LANES + i of the
 * block becomes bit j of lane i, which is the order that counter_lanes undoes. */
#ifndef IRB_CPU_MATCH_SLICE_H
#define IRB_CPU_MATCH_SLICE_H

#include "backends/cpu/match/bands.h"
#include "backends/cpu/match/score.h"
#include "backends/cpu/match/transpose.h"

enum { BLOCK_SQUADS = VECTOR_BITS / LANES };

/* A span is VECTOR_BYTES of every template's packed code or mask, gathered word by word. Spare
 * vectors keep the words' addresses from falling into the same few cache sets. */
typedef irb_bits span_words[LANES][BLOCK_SQUADS + 1];

/* The codes or the masks of a block. It keeps the last span and word that were asked for, since the
 * next row often starts in them. */
typedef struct {
    const uint8_t *templates[VECTOR_BITS];
    size_t span, word;
    span_words words;
    irb_bits slices[32];
} slicer;

typedef struct {
    irb_bits slices[IRB_BAND_POSITIONS + 1]; /* the last is read for a counter that is not used */
    lane_squad squads[BLOCK_SQUADS];
    int squad_count; /* those that hold a template */
    slicer codes, masks;
} sliced_block;

static void open_block(const irb_cpu_task *task, const irb_bands *bands, size_t first, size_t end,
                       sliced_block *block) {
    block->squad_count = (int)irb_divide_up(end - first, LANES);
    describe_squads(task, first, end, BLOCK_SQUADS, block->squads);
    locate_templates(&task->query->b, first, end, VECTOR_BITS, block->codes.templates,
                     block->masks.templates);
    block->codes.span = block->codes.word = block->masks.span = block->masks.word = SIZE_MAX;
    memset(block->slices, 0, bands->blanks * sizeof(irb_bits));
}

OUT_OF_LINE void gather_span(const uint8_t *const *templates, size_t span, size_t length,
                             span_words words) {
    for (int squad = 0; squad < BLOCK_SQUADS; squad++) {
        gather_words(templates + squad * LANES, span * VECTOR_BYTES, length, &words[0][squad],
                     IRB_LENGTH(words[0]));
    }
}

OUT_OF_LINE void slice_word(const irb_bits *words, irb_bits *bits) {
    irb_bits rows[32];
    UNROLL
    for (int i = 0; i < 32; i++) rows[i] = words[i];
    transpose_bits(rows, 32);
    UNROLL
    for (int i = 0; i < 32; i++) bits[i ^ 7] = rows[i]; /* a byte's first angle is its top bit */
}

/* Returns the slices of one 32-bit word of the packed templates. */
static const irb_bits *turn_to_word(slicer *s, size_t word, size_t template_bytes) {
    if (word / LANES != s->span) gather_span(s->templates, word / LANES, template_bytes, s->words);
    if (word != s->word) slice_word(s->words[word % LANES], s->slices);
    s->span = word / LANES, s->word = word;
    return s->slices;
}

/* Slices `count` angles of a row, from angle `first`. They go to `to` as VALID if `zero_offset` is
 * 0, and otherwise as ONE, with ZERO that many positions further on. */
static void slice_angles(const irb_gallery *gallery, sliced_block *block, int row, int first,
                         int count, irb_bits *to, int zero_offset) {
    size_t bit = row * gallery->row_bytes * 8 + first, end = bit + count;
    while (bit < end) {
        size_t word = bit / 32, stop = IRB_MIN(end, (word + 1) * 32);
        const irb_bits *mask = turn_to_word(&block->masks, word, gallery->template_bytes);
        if (zero_offset) {
            const irb_bits *code = turn_to_word(&block->codes, word, gallery->template_bytes);
            for (; bit < stop; bit++, to++) {
                irb_bits valid = mask[bit % 32], one = valid & code[bit % 32];
                to[0] = one, to[zero_offset] = valid ^ one;
            }
        } else {
            for (; bit < stop; bit++) *to++ = mask[bit % 32];
        }
    }
}

static void slice_with_margins(const irb_query *query, sliced_block *block, const irb_piece *piece,
                               int zero_offset) {
    const irb_gallery *gallery = query->b.gallery;
    int margin = query->rules.shifts, angles = query->shape.angles, row = piece->row;
    irb_bits *to = block->slices + piece->position;
    if (piece->ring) {
        slice_angles(gallery, block, row, 0, angles, to + margin, zero_offset);
        for (int layers = zero_offset ? 2 : 1; layers--; to += zero_offset) {
            memcpy(to, to + angles, margin * sizeof *to);
            memcpy(to + margin + angles, to + margin, margin * sizeof *to);
        }
        return;
    }
    /* Where a margin lies beyond the row's ends, it comes from the row before or after. */
    int begin = piece->first_angle - margin, end = piece->first_angle + piece->angles + margin;
    int before = IRB_MAX(-begin, 0), after = IRB_MAX(end - angles, 0);
    int within = end - begin - before - after;
    int last_row = irb_query_next_row(query, row, -1), next_row = irb_query_next_row(query, row, 1);
    slice_angles(gallery, block, last_row, angles - before, before, to, zero_offset);
    slice_angles(gallery, block, row, begin + before, within, to + before, zero_offset);
    slice_angles(gallery, block, next_row, 0, after, to + before + within, zero_offset);
}

static void slice_between_blanks(const irb_query *query, sliced_block *block,
                                 const irb_piece *piece, int zero_offset) {
    int blanks = 2 * query->rules.shifts;
    irb_bits *to = block->slices + piece->position;
    slice_angles(query->b.gallery, block, piece->row, piece->first_angle, piece->angles,
                 to + blanks, zero_offset);
    for (int layers = zero_offset ? 2 : 1; layers--; to += zero_offset) {
        memset(to, 0, blanks * sizeof *to);
        memset(to + blanks + piece->angles, 0, blanks * sizeof *to);
    }
}

static void slice_band(const irb_query *query, const irb_bands *bands, int band,
                       sliced_block *block) {
    irb_piece piece;
    for (int i = 0; irb_band_piece(query, bands, band, i, &piece); i++) {
        if (piece.layer == IRB_LAYER_ZERO) continue; /* it was sliced with its ONE */
        int zero_offset = piece.layer == IRB_LAYER_ONE ? bands->piece_positions : 0;
        (query->rules.halves ? slice_between_blanks : slice_with_margins)(query, block, &piece,
                                                                          zero_offset);
    }
}

#endif
