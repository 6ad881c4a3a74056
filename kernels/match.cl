/* Matching by the run method. Write f(s) for the number of places where a pattern X of the probe
 * meets a pattern Y of the other template turned by s. Then
 *
 *     f(s) - f(s - 1) = the sum over p of (X[p] - X[p - 1]) Y[p - s],
 *
 * to which each run of X adds one bit of Y where it starts, and takes one away where it has ended.
 * differing(s) is f for the probe's valid zeros against ONE plus its valid ones against ZERO, and
 * valid(s) is f for its valid bits against VALID. So:
 *
 *     slice_templates   transposes B into those three planes, once for as long as it is resident;
 *     list_runs         finds the runs of a batch of probes;
 *     count_changes     sums the planes over the runs, for 128 templates a work-item;
 *     score_pairs       counts shift 0 directly, adds up the changes, then scores and tallies.
 *
 * The program depends on the job only through LARGE, which is 1 where changes may overflow a short
 * or profiles local memory. No work-item's loops run long, as Rusticl ends them at 65,535 turns. */
#include "match/batch.h"

#if LARGE
#define IRB_COUNTS __global
typedef int change;
typedef int8 change8;
#else
#define IRB_COUNTS __local
typedef short change;
typedef short8 change8;
#endif

#include "rules/lanes.h"

/* lanes_fraction as a long division in two 32-bit steps, since GPUs emulate 64-bit division. */
IRB_RULE int long_fraction(uint part, uint whole) {
    enum { LOW_BITS = 12 }; /* IRB_ONE is 3125 << 12 */
    uint high = part * (IRB_ONE >> LOW_BITS), low = high % whole << LOW_BITS;
    return (high / whole << LOW_BITS) + low / whole + (low % whole != 0);
}
#define lanes_fraction long_fraction

/* Oclgrind cannot run what its compiler makes of the spelled-out form. */
#define lanes_abs(value) (int)abs(value)

#include "rules/comparators.h"

enum { ONE, ZERO, VALID };
enum { DIFFERING_LIST, VALID_LIST };

/* ---- Where things are ---- */

/* Templates are [slice][chunk][template of the slice], a chunk being 8 bytes of code and 8 of mask.
 */
IRB_RULE const __global uint4 *first_chunk(const __global uint4 *templates, irb_cl_layout layout,
                                           uint index) {
    return templates + index / IRB_CL_SLICE * layout.chunks * IRB_CL_SLICE + index % IRB_CL_SLICE;
}

/* A bit of a template, as the set of planes that it is in. */
IRB_RULE uint planes_at(const __global uint4 *chunks, uint bit) {
    const __global uchar *byte =
        (const __global uchar *)(chunks + bit / IRB_CL_CHUNK_BITS * IRB_CL_SLICE) + bit / 8 % 8;
    uint code = byte[0] >> (7 - bit % 8) & 1, valid = byte[8] >> (7 - bit % 8) & 1;
    return (valid & code) << ONE | (valid & ~code) << ZERO | valid << VALID;
}

/* Changes are [slice of the batch][list][probe][eighth of a slice][shift + K][8 templates]. Each
 * shift has its change from its neighbour nearer 0, times the shift's sign. */
IRB_RULE uint changes_at(irb_cl_layout layout, uint a_count, uint slice, uint list, uint probe) {
    return ((slice * IRB_CL_LISTS + list) * a_count + probe) * (2 * layout.shifts + 1) *
           IRB_CL_SLICE;
}

/* ---- Preparing B and A ---- */

/* Planes are [slice][plane][position]. A work-item makes one word of a position's uint4, with the
 * templates in the order that transpose_counts will undo. */
__kernel void slice_templates(irb_cl_layout layout, uint slices, const __global uint4 *templates,
                              __global uint *planes) {
    uint item = get_global_id(0), word = item % 4;
    uint position = item / 4 % layout.positions, slice = item / 4 / layout.positions;
    if (slice >= slices) return;
    uint span = layout.ring_bits + 2 * layout.shifts;
    uint bit = position / span * layout.ring_bits +
               (position % span + layout.ring_bits - layout.shifts) % layout.ring_bits;

    uint one = 0, zero = 0;
    for (uint i = 0; i < 32; i++) {
        uint index = slice * IRB_CL_SLICE + i % 16 * 8 + word * 2 + i / 16;
        uint in = planes_at(first_chunk(templates, layout, index), bit);
        one |= (in >> ONE & 1) << i;
        zero |= (in >> ZERO & 1) << i;
    }
    planes += (slice * IRB_CL_PLANES * layout.positions + position) * 4 + word;
    planes[ONE * layout.positions * 4] = one;
    planes[ZERO * layout.positions * 4] = zero;
    planes[VALID * layout.positions * 4] = one | zero;
}

/* Runs are [probe][list][run][start, end], as places in a slice's planes. A sum does not care which
 * start goes with which end, so a group fills its probe's lists in any order. */
__kernel void list_runs(irb_cl_layout layout, uint a_begin, const __global uint4 *a_templates,
                        __global uint *runs, __global uint *run_counts) {
    __local uint filled[IRB_CL_LISTS * 2];
    uint probe = get_group_id(0), item = get_local_id(0), items = get_local_size(0);
    const __global uint4 *chunks = first_chunk(a_templates, layout, a_begin + probe);
    runs += probe * IRB_CL_LISTS * layout.list_runs * 2;
    for (uint i = item; i < IRB_CL_LISTS * 2; i += items) filled[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bit = item; bit < layout.bits; bit += items) {
        uint ring = bit / layout.ring_bits, position = bit + ring * 2 * layout.shifts;
        uint before = bit - 1 + (bit == ring * layout.ring_bits ? layout.ring_bits : 0);
        uint was = planes_at(chunks, before), edges = was ^ planes_at(chunks, bit);
#pragma unroll
        for (uint plane = 0; plane < IRB_CL_PLANES; plane++) {
            if (!(edges >> plane & 1)) continue;
            uint list = plane == VALID ? VALID_LIST : DIFFERING_LIST, ended = was >> plane & 1;
            uint against = plane == VALID ? VALID : plane == ONE ? ZERO : ONE;
            uint run = list * layout.list_runs + atomic_inc(&filled[list * 2 + ended]);
            runs[run * 2 + ended] = against * layout.positions + position;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Padding is runs that end where they start. */
    for (uint list = item; list < IRB_CL_LISTS; list += items) {
        uint count = filled[list * 2];
        for (; count % IRB_CL_RUN_BLOCK; count++)
            vstore2((uint2)0, list * layout.list_runs + count, runs);
        run_counts[probe * IRB_CL_LISTS + list] = count;
    }
}

/* ---- Counting ---- */

/* 128 counters of 16 bits, in registers: digit[i] holds bit i of each. */
enum { DIGITS = 16, TREE_DIGITS = 5, NEAR_DIGITS = 9 };

/* A full adder, which returns its carry. In this form it compiles to two three-input operations. */
IRB_RULE uint4 add_bits(uint4 *digit, uint4 a, uint4 b) {
    uint4 c = *digit;
    *digit = c ^ a ^ b;
    return (a & b) | (a & c) | (b & c);
}

/* Adds a carry to digits [first, end), and returns what comes out of them. */
IRB_RULE uint4 ripple(uint4 *digit, int first, int end, uint4 carry) {
#pragma unroll
    for (int i = 0; i < DIGITS; i++)
        if (i >= first && i < end) carry = add_bits(&digit[i], carry, 0);
    return carry;
}

/* Harley and Seal's tree: each of these returns the carry out of the digits that it uses. A run's
 * end is taken away by adding its complement, which counts one too many. */
IRB_RULE uint4 add_2_runs(uint4 *digit, const __global uint4 *planes, uint4 runs) {
    uint4 first = add_bits(&digit[0], planes[runs.x], ~planes[runs.y]);
    return add_bits(&digit[1], first, add_bits(&digit[0], planes[runs.z], ~planes[runs.w]));
}

IRB_RULE uint4 add_4_runs(uint4 *digit, const __global uint4 *planes, const __global uint4 *runs) {
    uint4 first = add_2_runs(digit, planes, runs[0]);
    return add_bits(&digit[2], first, add_2_runs(digit, planes, runs[1]));
}

IRB_RULE uint4 add_8_runs(uint4 *digit, const __global uint4 *planes, const __global uint4 *runs) {
    uint4 first = add_4_runs(digit, planes, runs);
    return add_bits(&digit[3], first, add_4_runs(digit, planes, runs + 2));
}

IRB_RULE uint4 add_16_runs(uint4 *digit, const __global uint4 *planes, const __global uint4 *runs) {
    uint4 first = add_8_runs(digit, planes, runs);
    return add_bits(&digit[4], first, add_8_runs(digit, planes, runs + 4));
}

/* Sets the counters to the sum over `count` runs, in two's complement. */
IRB_RULE void sum_runs(uint4 *digit, const __global uint4 *planes, const __global uint4 *runs,
                       int count) {
#pragma unroll
    for (int i = 0; i < DIGITS; i++) digit[i] = -(-count >> i & 1);
    while (count > 0) {
        /* So few blocks carry out of the near digits at most once, so the far ones can wait. */
        int rest = max(count - (IRB_CL_RUN_BLOCK << (NEAR_DIGITS - TREE_DIGITS)), 0);
        uint4 carry = 0;
#pragma unroll 1
        for (; count > rest; count -= IRB_CL_RUN_BLOCK, runs += IRB_CL_RUN_BLOCK / 2)
            carry |= ripple(digit, TREE_DIGITS, NEAR_DIGITS, add_16_runs(digit, planes, runs));
        ripple(digit, NEAR_DIGITS, DIGITS, carry);
    }
}

/* Swaps the bits of digit[i] that `upper` marks with the unmarked ones of digit[i + width]. */
IRB_RULE void swap_blocks(uint4 *digit, int width, uint upper) {
#pragma unroll
    for (int i = 0; i < DIGITS; i++) {
        if (i & width) continue;
        uint4 low = digit[i], high = digit[i + width];
        digit[i] = bitselect(low, high << width, (uint4)upper);
        digit[i + width] = bitselect(low >> width, high, (uint4)upper);
    }
}

/* Afterwards digit[i] holds the counts of templates 8i to 8i + 7, as shorts. */
IRB_RULE void transpose_counts(uint4 *digit) {
    swap_blocks(digit, 8, 0xff00ff00);
    swap_blocks(digit, 4, 0xf0f0f0f0);
    swap_blocks(digit, 2, 0xcccccccc);
    swap_blocks(digit, 1, 0xaaaaaaaa);
}

/* A work-item takes one list at one shift against one slice. Its neighbours take the other shifts,
 * so they read the same runs and adjacent positions, and then other probes against the same slice,
 * which thus stays in the cache. Long lists take several passes, from run `first_run` on. */
__kernel void count_changes(irb_cl_layout layout, irb_cl_batch batch, int first_run,
                            const __global uint4 *planes, const __global uint4 *runs,
                            const __global int *run_counts, __global change *changes) {
    uint item = get_global_id(0), shifts = layout.shifts, a_count = batch.a_count;
    uint offset = item % (2 * shifts), task = item / (2 * shifts);
    uint probe = task % a_count, list = task / a_count % IRB_CL_LISTS;
    uint slice = task / a_count / IRB_CL_LISTS, b_slice = batch.b_begin / IRB_CL_SLICE + slice;
    if (b_slice * IRB_CL_SLICE >= batch.b_end) return;
    if (batch.triangle &&
        batch.a_origin + batch.a_begin + probe >= batch.b_origin + (b_slice + 1) * IRB_CL_SLICE)
        return;
    uint probe_list = probe * IRB_CL_LISTS + list;
    int count = min(run_counts[probe_list] - first_run, (int)IRB_CL_PASS_RUNS);
    if (first_run > 0 && count <= 0) return;

    uint4 digit[DIGITS];
    sum_runs(digit, planes + b_slice * IRB_CL_PLANES * layout.positions + offset,
             runs + (probe_list * layout.list_runs + first_run) / 2, count);
    transpose_counts(digit);

    /* That was f(s) - f(s - 1) for s = K - offset. */
    __global change8 *out =
        (__global change8 *)(changes + changes_at(layout, a_count, slice, list, probe)) +
        (2 * shifts - offset - (offset >= shifts));
#pragma unroll
    for (int i = 0; i < DIGITS; i++, out += 2 * shifts + 1) {
#if LARGE
        *out = convert_int8(as_short8(digit[i])) + (first_run > 0 ? *out : 0);
#else
        *out = as_short8(digit[i]);
#endif
    }
}

/* ---- Scoring ---- */

/* The differing and the valid bits at shift 0. */
IRB_RULE int2 count_unshifted(const __global uint4 *a, const __global uint4 *b, int chunks) {
    uint differing = 0, valid = 0;
    for (int i = 0; i < chunks; i++, a += IRB_CL_SLICE, b += IRB_CL_SLICE) {
        uint4 x = *a, y = *b;
        uint2 both = x.hi & y.hi, unlike = (x.lo ^ y.lo) & both;
        differing += popcount(unlike.x) + popcount(unlike.y);
        valid += popcount(both.x) + popcount(both.y);
    }
    return (int2)(differing, valid);
}

/* Both pointers are to shift 0. `counts` may be `changes` itself. */
IRB_RULE void add_up(IRB_COUNTS int *counts, int stride, const __global change *changes, int shifts,
                     int unshifted) {
    IRB_COUNTS int *up = counts, *down = counts;
    int above = *counts = unshifted, below = unshifted;
    for (long at = 8; at <= shifts * 8; at += 8) {
        *(up += stride) = above += changes[at];
        *(down -= stride) = below -= changes[-at];
    }
}

/* Arrays by comparator constant stay in registers, as every index is known when compiling. */
#define SCORE_IF_USED(constant, name, rule, needs) \
    score[constant] = batch.place[constant] >= 0 ? rule(&profile) : 0;

IRB_RULE bool below_a_gate(const irb_cl_batch *batch, const int *score, int member_gate) {
    bool below = false;
#pragma unroll
    for (int c = 0; c < IRB_COMPARATORS; c++)
        below |= grid_step(score[c]) < max(batch->gate[c], batch->place[c] == 0 ? member_gate : 0);
    return below;
}

IRB_RULE void tally(const irb_profile *p, const irb_cl_batch *batch, const int *score,
                    __global uint *bins) {
#pragma unroll
    for (int c = 0; c < IRB_COMPARATORS; c++)
        if (batch->place[c] >= 0)
            atomic_inc(&bins[batch->place[c] * IRB_BINS + grid_step(score[c])]);
    atomic_inc(&bins[p->rules->comparator_count * IRB_BINS + profile_unshifted_step(p)]);
}

IRB_RULE void record(const irb_profile *p, const irb_cl_batch *batch, const int *score, int a,
                     int b, __global irb_scored_pair *pair) {
    pair->a = batch->a_origin + a;
    pair->b = batch->b_origin + b;
    pair->shift = p->best_shift;
    pair->differing = p->best_differing;
    pair->valid = p->best_valid;
    pair->unshifted_step = profile_unshifted_step(p);
#pragma unroll
    for (int c = 0; c < IRB_COMPARATORS; c++)
        if (batch->place[c] >= 0) pair->score[batch->place[c]] = score[c];
}

/* A work-item takes one pair; a group takes a few probes against the same 32 templates. Notable
 * pairs past `record_room` are only counted, and the host then comes back for them with `tallying`
 * off, a range of items at a time. */
__kernel void score_pairs(irb_cl_layout layout, irb_cl_batch batch, irb_rules rules,
                          const __global int *tables, uint first_item, uint end_item, int tallying,
                          const __global uint4 *a_templates, const __global uint4 *b_templates,
                          const __global irb_tags *a_tags, const __global irb_tags *b_tags,
                          const __global int *a_gates, const __global int *b_gates,
                          __global change *changes, __local int *profiles, __global uint *bins,
                          __global irb_scored_pair *records, __global uint *record_count,
                          uint record_room) {
    uint item = first_item + get_global_id(0), a_count = batch.a_count;
    uint probe = item / 32 % a_count, column = item / 32 / a_count * 32 + item % 32;
    int a = batch.a_begin + probe, b = batch.b_begin / IRB_CL_SLICE * IRB_CL_SLICE + column;
    if (item >= end_item || b < batch.b_begin || b >= batch.b_end) return;
    if (batch.triangle && batch.a_origin + a >= batch.b_origin + b) return;
    irb_tags a_tag = a_tags[a], b_tag = b_tags[b];
    if (!tags_compared(a_tag, b_tag.side, b_tag.session)) return;

    int shifts = layout.shifts, width = 2 * shifts + 1;
    changes += column % IRB_CL_SLICE / 8 * width * 8 + column % 8;
    __global change *differing_changes =
        changes + changes_at(layout, a_count, column / IRB_CL_SLICE, DIFFERING_LIST, probe);
    __global change *valid_changes =
        changes + changes_at(layout, a_count, column / IRB_CL_SLICE, VALID_LIST, probe);
#if LARGE
    int stride = 8;
    __global int *differing = differing_changes, *valid = valid_changes;
#else
    int stride = get_local_size(0);
    __local int *differing = profiles + get_local_id(0), *valid = differing + width * stride;
#endif
    int2 unshifted = count_unshifted(first_chunk(a_templates, layout, a),
                                     first_chunk(b_templates, layout, b), layout.chunks);
    add_up(differing + shifts * stride, stride, differing_changes + shifts * 8, shifts,
           unshifted.x);
    add_up(valid + shifts * stride, stride, valid_changes + shifts * 8, shifts, unshifted.y);

    irb_profile profile = {&rules, tables, differing, valid, stride};
    profile_align(&profile);
    int score[IRB_COMPARATORS];
    IRB_COMPARATOR_TABLE(SCORE_IF_USED)
    int member_gate = max(batch.a_gated ? a_gates[a] : 0, batch.b_gated ? b_gates[b] : 0);
    if (profile_failed(&profile) || tags_genuine(a_tag, b_tag.eye) ||
        below_a_gate(&batch, score, member_gate)) {
        uint slot = atomic_inc(record_count);
        if (slot < record_room) record(&profile, &batch, score, a, b, &records[slot]);
    } else if (tallying) {
        tally(&profile, &batch, score, bins);
    }
}
