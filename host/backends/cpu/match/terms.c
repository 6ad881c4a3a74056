#include "backends/cpu/match/terms.h"

#include "backends/cpu/match/words.h"
#include "base/util.h"

irb_bands irb_bands_of(const irb_plan *plan) {
    int angles = plan->shape.angles;
    irb_bands bands = {
        .pieces_per_row = (int)irb_divide_up(angles, IRB_PIECE_ANGLES),
        .piece_positions = IRB_MIN(angles, IRB_PIECE_ANGLES) + 2 * plan->rules.shifts,
    };
    bands.pieces = irb_shape_rows(plan->shape) * bands.pieces_per_row;
    bands.count =
        (int)irb_divide_up(bands.pieces, (IRB_BAND_POSITIONS - 1) / bands.piece_positions);
    bands.pieces_per_band = (int)irb_divide_up(bands.pieces, bands.count);
    return bands;
}

bool irb_band_piece(const irb_plan *plan, const irb_bands *bands, int band, int index,
                    irb_piece *piece) {
    int number = band * bands->pieces_per_band + index;
    if (index >= bands->pieces_per_band || number >= bands->pieces) return false;
    piece->row = number / bands->pieces_per_row;
    piece->first_angle = number % bands->pieces_per_row * IRB_PIECE_ANGLES;
    piece->angles = IRB_MIN(IRB_PIECE_ANGLES, plan->shape.angles - piece->first_angle);
    piece->position = 1 + index * bands->piece_positions + plan->rules.shifts;
    return true;
}

size_t irb_terms_bound(const irb_plan *plan, const irb_bands *bands) {
    /* A bit is in one of the first two lists, and can be a whole run of each of the other two. */
    return 5 * (size_t)irb_shape_bits(plan->shape) + bands->count * IRB_LISTS * IRB_GROUP_TERMS;
}

/* One piece of the probe, as words with a spare one at each end. Masked bits of `code` are 0. */
typedef struct {
    irb_piece piece;
    int words;
    uint64_t code[IRB_PIECE_ANGLES / 64 + 2], mask[IRB_PIECE_ANGLES / 64 + 2];
    uint64_t last_word_angles; /* the bits of the last word that are angles */
} piece_words;

/* Makes the row's two ends neighbours, so that a run across them stays one run. */
static void close_ring(uint64_t *bits, int words, int angles) {
    int spare = words * 64 - angles;
    uint64_t first = bits[1] >> 63, last = bits[words] >> spare & 1;
    bits[0] = last;
    if (spare)
        bits[words] |= first << (spare - 1);
    else
        bits[words + 1] = first << 63;
}

static void load_piece(const irb_plan *plan, size_t a, piece_words *p) {
    const irb_piece *piece = &p->piece;
    size_t start = piece->row * plan->a.gallery->row_bytes + piece->first_angle / 8;
    const uint8_t *code = irb_set_code(&plan->a, a) + start;
    const uint8_t *mask = irb_set_mask(&plan->a, a) + start;
    size_t bytes = irb_divide_up(piece->angles, 8);

    p->words = (int)irb_divide_up(piece->angles, 64);
    p->last_word_angles = UINT64_MAX << (p->words * 64 - piece->angles);
    p->code[0] = p->mask[0] = p->code[p->words + 1] = p->mask[p->words + 1] = 0;
    for (int w = 0; w < p->words; w++) {
        p->mask[w + 1] = load_short_word(mask + 8 * w, bytes - 8 * w);
        p->code[w + 1] = load_short_word(code + 8 * w, bytes - 8 * w) & p->mask[w + 1];
    }
    if (plan->rotation == IRB_ROTATE_RINGS && piece->angles == plan->shape.angles) {
        close_ring(p->code, p->words, piece->angles);
        close_ring(p->mask, p->words, piece->angles);
    }
}

/* Each angle's neighbour, in that angle's place. */
static uint64_t before(const uint64_t *word) {
    return word[0] >> 1 | word[-1] << 63;
}

static uint64_t after(const uint64_t *word) {
    return word[0] << 1 | word[1] >> 63;
}

/* How an angle becomes a term: (origin + angle * kinds + kind) * scale. */
typedef struct {
    int origin, kinds, scale;
} addressing;

/* Stores a term for each bit of `angles`, every `stride` terms. `kind` has a bit for each too. */
static inline uint16_t *emit(uint16_t *terms, int stride, uint64_t angles, uint64_t kind,
                             addressing at) {
    for (; angles; angles &= angles - 1, terms += stride) {
        int bit = __builtin_ctzll(angles);
        *terms = (at.origin + (63 - bit) * at.kinds + (int)(kind >> bit & 1)) * at.scale;
    }
    return terms;
}

/* Appends the piece's share of one list. */
static uint16_t *list_piece(const piece_words *p, int list, int shifts, int scale,
                            uint16_t *terms) {
    bool differing = list == IRB_FIRST_DIFFERING || list == IRB_STEP_DIFFERING;
    uint16_t *losses = terms + 1;
    /* Backwards, as the bits of a word are, so that the terms' addresses fall steadily. */
    for (int w = p->words; w >= 1; w--) {
        const uint64_t *code = &p->code[w], *mask = &p->mask[w];
        uint64_t angles = w == p->words ? p->last_word_angles : UINT64_MAX, valid = *mask & angles;
        uint64_t kind = differing ? *code : 0; /* the probe's 0 differs from ONE, its 1 from ZERO */
        addressing at = {.kinds = differing ? 2 : 1, .scale = scale};
        at.origin = (p->piece.position + 64 * (w - 1)) * at.kinds;

        if (list == IRB_FIRST_DIFFERING || list == IRB_FIRST_HIDDEN) {
            at.origin += shifts * at.kinds;
            terms = emit(terms, 1, differing ? valid : angles & ~valid, kind, at);
            continue;
        }
        uint64_t starts = ~before(mask) | (differing ? *code ^ before(code) : 0);
        uint64_t ends = ~after(mask) | (differing ? *code ^ after(code) : 0);
        losses = emit(losses, 2, valid & ends, kind, at);
        at.origin -= at.kinds;
        terms = emit(terms, 2, valid & starts, kind, at);
    }
    return terms;
}

uint16_t *irb_terms_list(const irb_plan *plan, const irb_bands *bands, size_t a, int vector_bytes,
                         irb_terms *lists, uint16_t *memory) {
    int shifts = plan->rules.shifts, scale = vector_bytes / IRB_TERM_UNIT;
    for (int band = 0; band < bands->count; band++) {
        lists[band].terms = memory;
        for (int list = 0; list < IRB_LISTS; list++) {
            const uint16_t *start = memory;
            piece_words p;
            for (int i = 0; irb_band_piece(plan, bands, band, i, &p.piece); i++) {
                load_piece(plan, a, &p);
                memory = list_piece(&p, list, shifts, scale, memory);
            }
            /* Padding adds the blank position, or gains and loses the same one. */
            uint16_t padding = list >= IRB_STEP_DIFFERING && memory > start ? memory[-1] : 0;
            while ((memory - start) % IRB_GROUP_TERMS) *memory++ = padding;
            lists[band].groups[list] = (memory - start) / IRB_GROUP_TERMS;
        }
    }
    return memory;
}

size_t irb_count_runs(const irb_plan *plan, size_t a) {
    const uint8_t *code = irb_set_code(&plan->a, a), *mask = irb_set_mask(&plan->a, a);
    size_t bytes = plan->a.gallery->template_bytes, runs = 0;
    uint64_t codes[2] = {0}, masks[2] = {0};
    for (size_t i = 0; i < bytes; i += 8) {
        codes[0] = codes[1], codes[1] = load_short_word(code + i, bytes - i);
        masks[0] = masks[1], masks[1] = load_short_word(mask + i, bytes - i);
        uint64_t opens = ~before(&masks[1]), flips = codes[1] ^ before(&codes[1]);
        runs += __builtin_popcountll(masks[1] & opens);
        runs += __builtin_popcountll(masks[1] & (opens | flips));
    }
    return runs;
}
