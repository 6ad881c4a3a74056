/* The direct method: XOR, AND and count every bit at every shift. It has next to no set-up, so it
 * wins against few templates, and it takes any shape.
 *
 * A panel of B is interleaved so that a vector holds the same word of LANES templates. The probe is
 * turned to every shift, and its words are broadcast against the panel.
 *
 * Where B's halves are counted apart, the words of both sides are first sorted into the low half's
 * and the high half's. A word that has bits of each is in both, and B's mask tells them apart. */
#ifndef IRB_CPU_MATCH_DIRECT_H
#define IRB_CPU_MATCH_DIRECT_H

#include "backends/cpu/match/rotate.h"
#include "backends/cpu/match/score.h"
#include "backends/cpu/match/sectors.h"
#include "backends/cpu/match/transpose.h"

enum {
    TURNS_AT_ONCE = VECTOR_REGISTERS / 4, /* two sums each, kept in registers */
    PANEL_BYTES = 1 << 20,
    TURNED_BYTES = 8 << 20,
};

typedef struct {
    size_t words;      /* 32-bit words in a code or mask, as it is counted */
    size_t turn_words; /* the same with the slack that turning needs */
    int turns_held;    /* all 2K + 1, unless that would take too much memory */
    size_t panel_squads;

    irb_bits *panel;    /* [panel_squads][words][code, mask], and room for gathering to overrun */
    lane_squad *squads; /* [panel_squads] */
    uint8_t *unrolled_code, *unrolled_mask;
    uint32_t *turned;       /* [turns_held][code, mask][turn_words] */
    size_t turned_member;   /* whose turns those are, if all are held */
    irb_lanes *counts;      /* [sector][2K + 1][differing, valid] */
    const uint8_t *next[2]; /* where the codes and the masks after the panel are likely to be */

    size_t sector_words[IRB_MOST_SECTORS];
    /* NULL unless there are halves. The other two hold words that are yet to be sorted. */
    irb_sector_word *order; /* [words] */
    irb_bits *unsorted_squad;
    uint32_t *unsorted_turn;
} direct_scratch;

/* Also raises s->words from the packed number to the sorted one. */
static void plan_sorting(const irb_query *query, direct_scratch *s, irb_arena *arena) {
    s->unsorted_squad = irb_arena_take(arena, (s->words + LANES) * 2, VECTOR_BYTES);
    s->unsorted_turn = irb_arena_take(arena, s->words + IRB_ROTATE_SLACK / 4, sizeof(uint32_t));
    s->order = irb_arena_take(arena, IRB_MOST_SECTORS * s->words, sizeof *s->order);
    s->words = 0;
    for (int i = 0; i < IRB_MOST_SECTORS; i++)
        s->words += s->sector_words[i] =
            irb_sector_words(query, i, s->order ? s->order + s->words : NULL);
}

static direct_scratch direct_scratch_in(const irb_query *query, irb_arena *arena) {
    size_t shifts = 2 * query->rules.shifts + 1;
    direct_scratch s = {.words = irb_divide_up(query->b.gallery->template_bytes, 4),
                        .turned_member = SIZE_MAX};
    s.sector_words[0] = s.words;
    if (query->rules.halves) plan_sorting(query, &s, arena);
    s.turn_words = s.words + IRB_ROTATE_SLACK / 4;
    s.turns_held = (int)IRB_MIN(shifts, IRB_MAX(1, TURNED_BYTES / (8 * s.turn_words)));
    s.panel_squads = IRB_MAX(1, PANEL_BYTES / (2 * s.words * VECTOR_BYTES + sizeof(lane_squad)));
    s.panel = irb_arena_take(arena, (s.panel_squads * s.words + LANES) * 2, VECTOR_BYTES);
    s.squads = irb_arena_take(arena, s.panel_squads, sizeof(lane_squad));
    s.unrolled_code = irb_arena_take(arena, irb_unrolled_bytes(query), 1);
    s.unrolled_mask = irb_arena_take(arena, irb_unrolled_bytes(query), 1);
    s.turned = irb_arena_take(arena, s.turns_held * 2 * s.turn_words, sizeof *s.turned);
    s.counts = irb_arena_take(arena, irb_sector_count(query) * shifts * 2, VECTOR_BYTES);
    return s;
}

static size_t direct_scratch_bytes(const irb_query *query) {
    irb_arena arena = {0};
    direct_scratch_in(query, &arena);
    return arena.used;
}

static void sort_squad(const direct_scratch *s, irb_bits *squad) {
    for (size_t i = 0; i < s->words; i++) {
        const irb_bits *word = s->unsorted_squad + 2 * s->order[i].index;
        squad[2 * i] = word[0];
        squad[2 * i + 1] = word[1] & s->order[i].bits;
    }
}

static void fill_panel(const irb_cpu_task *task, direct_scratch *s, size_t first, size_t squads) {
    const irb_set *b = &task->query->b;
    describe_squads(task, first, task->tile->b_end, squads, s->squads);
    size_t bytes = b->gallery->template_bytes;
    for (size_t i = 0; i < squads; i++) {
        const uint8_t *codes[LANES], *masks[LANES];
        locate_templates(b, first + i * LANES, task->tile->b_end, LANES, codes, masks);
        irb_bits *squad = s->panel + i * s->words * 2;
        irb_bits *words = s->order ? s->unsorted_squad : squad;
        for (size_t offset = 0; offset < bytes; offset += VECTOR_BYTES, words += 2 * LANES) {
            gather_words(codes, offset, bytes, words, 2);
            gather_words(masks, offset, bytes, words + 1, 2);
        }
        if (s->order) sort_squad(s, squad);
        s->next[0] = codes[LANES - 1] + bytes, s->next[1] = masks[LANES - 1] + bytes;
    }
}

static void turn_bits(const irb_query *query, const direct_scratch *s, const uint8_t *unrolled,
                      int shift, uint32_t *turned) {
    irb_rotate(query, unrolled, shift, (uint8_t *)(s->order ? s->unsorted_turn : turned));
    for (size_t i = 0; s->order && i < s->words; i++)
        turned[i] = s->unsorted_turn[s->order[i].index];
}

static void turn_probe(const irb_query *query, const direct_scratch *s, int first_shift,
                       int turns) {
    for (int turn = 0; turn < turns; turn++) {
        uint32_t *code = s->turned + turn * 2 * s->turn_words, *mask = code + s->turn_words;
        turn_bits(query, s, s->unrolled_code, first_shift + turn, code);
        turn_bits(query, s, s->unrolled_mask, first_shift + turn, mask);
    }
}

/* GCC does not see that this is one ternary instruction. */
INLINE irb_bits differing_bits(irb_bits probe, irb_bits code, irb_bits valid) {
#ifdef bits_ternary
    bits_ternary(probe, code, valid, (TERNARY_A ^ TERNARY_B) & TERNARY_C);
    return probe;
#else
    return (probe ^ code) & valid;
#endif
}

/* Asks for memory that may lie past the gallery's end, which does no harm. */
INLINE void prefetch(const uint8_t *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset), 0, 2); /* NOLINT(*int-to-ptr) */
}

/* Counts words [begin, end). `turns` is a constant. What turning left in the probe's spare bits
 * meets zeros in B's masks. */
INLINE void count_turns(const direct_scratch *s, const irb_bits *squad, const uint32_t *turned,
                        size_t begin, size_t end, int turns, const uint8_t *next,
                        irb_lanes *counts) {
    for (int i = 0; i < 2 * turns; i++) counts[i] = lanes_all(0);
    for (size_t start = begin; start < end; start += PARTIAL_SUMS) {
        irb_bits differing[TURNS_AT_ONCE] = {0}, valid[TURNS_AT_ONCE] = {0};
        for (size_t word = start; word < IRB_MIN(start + PARTIAL_SUMS, end); word++) {
            size_t code_at = word, mask_at = word + s->turn_words;
            HIDE(code_at); /* or every turn gets two pointers, each to be moved on */
            HIDE(mask_at);
            prefetch(next, word * VECTOR_BYTES);
            irb_bits code = squad[2 * word], mask = squad[2 * word + 1];
            UNROLL
            for (int turn = 0; turn < turns; turn++) {
                const uint32_t *probe = turned + turn * 2 * s->turn_words;
                irb_bits both = mask & probe[mask_at], bits = (irb_bits){0} + probe[code_at];
                differing[turn] += ones_partial(differing_bits(bits, code, both));
                valid[turn] += ones_partial(both);
            }
        }
        UNROLL
        for (int turn = 0; turn < turns; turn++) {
            counts[2 * turn] += ones_finish(differing[turn]);
            counts[2 * turn + 1] += ones_finish(valid[turn]);
        }
    }
}

static void count_held_turns(const direct_scratch *s, const irb_bits *squad, int sector, int turns,
                             irb_lanes *counts) {
    size_t begin = sector ? s->sector_words[0] : 0, end = begin + s->sector_words[sector];
    int turn = 0, pass = 0; /* the passes take turns to fetch the next codes and the next masks */
    UNROLL
    for (int at_once = TURNS_AT_ONCE; at_once; at_once /= 2)
        for (; turn + at_once <= turns; turn += at_once)
            count_turns(s, squad, s->turned + turn * 2 * s->turn_words, begin, end, at_once,
                        s->next[pass++ % 2], counts + 2 * turn);
}

static void match_panel(irb_cpu_task *task, direct_scratch *s, size_t a, size_t squads) {
    const irb_query *query = task->query;
    int limit = query->rules.shifts, shifts = 2 * limit + 1;
    bool all_held = s->turns_held == shifts;
    if (a != s->turned_member) {
        irb_unroll(query, irb_set_code(&query->a, a), s->unrolled_code);
        irb_unroll(query, irb_set_mask(&query->a, a), s->unrolled_mask);
        if (all_held) turn_probe(query, s, -limit, shifts);
        s->turned_member = a;
    }

    for (size_t i = 0; i < squads; i++) {
        if (task->tile->triangle && (size_t)s->squads[i].member[LANES - 1] <= a) continue;
        for (int done = 0; done < shifts; done += s->turns_held) {
            int turns = IRB_MIN(s->turns_held, shifts - done);
            if (!all_held) turn_probe(query, s, done - limit, turns);
            for (int sector = 0; sector < irb_sector_count(query); sector++)
                count_held_turns(s, s->panel + i * s->words * 2, sector, turns,
                                 s->counts + 2 * (sector * shifts + done));
        }
        use_counts(task, a, &s->squads[i], s->counts);
    }
}

static void direct_run(irb_cpu_task *task) {
    const irb_tile *tile = task->tile;
    direct_scratch s = direct_scratch_in(task->query, &(irb_arena){.memory = task->scratch});
    /* A lone probe uses each squad once, at best straight from the first-level cache. */
    if (tile->a_end - tile->a_begin == 1) s.panel_squads = 1;
    for (size_t first = tile->b_begin; first < tile->b_end; first += s.panel_squads * LANES) {
        size_t squads = IRB_MIN(s.panel_squads, irb_divide_up(tile->b_end - first, LANES));
        fill_panel(task, &s, first, squads);
        for (size_t a = tile->a_begin; a < tile->a_end; a++) match_panel(task, &s, a, squads);
    }
}

static double direct_cycles(const irb_workload *work) {
    const double per_vector = VECTOR_BYTES == 64 ? 1.8 : 5.5; /* one shift of one word of a squad */
    double words = work->bits / 32, squads = irb_divide_up((size_t)work->width, LANES);
    double turning = work->shifts * words * 2, interleaving = words * 8;
    double counting = work->shifts * words * per_vector, scoring = 200 + 8 * work->shifts;
    return work->height * (turning + squads * (counting + scoring)) + squads * interleaving;
}

#endif
