/* From a pair's counts at every shift to its best shift and grid step. Include after a definition
 * of the lanes: rules/lanes.h, or a back end's own. */
#ifndef IRB_RULES_PROFILE_H
#define IRB_RULES_PROFILE_H

#include "rules/types.h"

/* The address space of the counts, for a kernel that cannot keep them private. */
#ifndef IRB_COUNTS
#define IRB_COUNTS
#endif

/* K. A kernel that is compiled for one K unrolls the loops over shifts, and so keeps a pair's
 * counts in registers. */
#ifdef IRB_FIXED_SHIFTS
#define IRB_SHIFTS(owner) IRB_FIXED_SHIFTS
#define IRB_UNROLL_FIXED _Pragma("unroll")
#else
#define IRB_SHIFTS(owner) ((owner)->shifts)
#define IRB_UNROLL_FIXED
#endif

#define IRB_EACH_SHIFT(p)                                                                       \
    IRB_UNROLL_FIXED for (int shift = -IRB_SHIFTS((p)->rules); shift <= IRB_SHIFTS((p)->rules); \
                          shift++)

typedef struct irb_profile {
    const irb_rules *rules;
    const IRB_GLOBAL int *tables;
    const IRB_COUNTS irb_lanes *differing, *valid; /* shift s is at [(s + K) * stride] */
    int stride;
    /* With rules->halves: what B's higher angles, before it is turned, add to those counts. */
    const IRB_COUNTS irb_lanes *high_differing, *high_valid;
    irb_lanes best_shift, best_differing, best_valid; /* set by profile_align */
} irb_profile;

IRB_RULE irb_lanes profile_differing(const irb_profile *p, int shift) {
    return p->differing[(shift + IRB_SHIFTS(p->rules)) * p->stride];
}

IRB_RULE irb_lanes profile_valid(const irb_profile *p, int shift) {
    return p->valid[(shift + IRB_SHIFTS(p->rules)) * p->stride];
}

IRB_RULE irb_lanes profile_high_differing(const irb_profile *p, int shift) {
    return p->high_differing[(shift + IRB_SHIFTS(p->rules)) * p->stride];
}

IRB_RULE irb_lanes profile_high_valid(const irb_profile *p, int shift) {
    return p->high_valid[(shift + IRB_SHIFTS(p->rules)) * p->stride];
}

IRB_RULE irb_truth profile_eligible(const irb_profile *p, int shift) {
    return lanes_less(lanes_all(p->rules->min_bits - 1), profile_valid(p, shift));
}

/* HD(shift), rounded up to a unit; 0 where no bit is valid. */
IRB_RULE irb_lanes profile_distance(const irb_profile *p, int shift) {
    return lanes_fraction(profile_differing(p, shift),
                          lanes_max(profile_valid(p, shift), lanes_all(1)));
}

/* `in_lanes` is the shift again: counting it up in lanes is cheaper than spreading it each time. */
IRB_RULE void profile_consider(irb_profile *p, int shift, irb_lanes in_lanes, int narrow) {
    irb_lanes differing = profile_differing(p, shift), valid = profile_valid(p, shift);
    irb_truth better =
        profile_eligible(p, shift) &
        lanes_fraction_less(differing, valid, p->best_differing, p->best_valid, narrow);
    p->best_shift = lanes_pick(better, in_lanes, p->best_shift);
    p->best_differing = lanes_pick(better, differing, p->best_differing);
    p->best_valid = lanes_pick(better, valid, p->best_valid);
}

/* Trying 0, -1, 1, -2, ... and moving only to a strictly better shift gives ties to the smaller
 * |s|, then to the negative one. The start, 1 / 0, loses to any eligible shift and is what a failed
 * pair keeps. */
IRB_RULE void profile_search(irb_profile *p, int narrow) {
    irb_lanes in_lanes = p->best_shift = p->best_valid = lanes_all(0);
    p->best_differing = lanes_all(1);
    profile_consider(p, 0, in_lanes, narrow);
    IRB_UNROLL_FIXED for (int shift = 1; shift <= IRB_SHIFTS(p->rules); shift++) {
        in_lanes += lanes_all(1);
        profile_consider(p, -shift, -in_lanes, narrow);
        profile_consider(p, shift, in_lanes, narrow);
    }
}

/* Finds the best shift. */
IRB_RULE void profile_align(irb_profile *p) {
    if (p->rules->narrow)
        profile_search(p, 1);
    else
        profile_search(p, 0);
}

IRB_RULE irb_truth profile_failed(const irb_profile *p) {
    return lanes_equal(p->best_valid, lanes_all(0));
}

/* The first grid step that is not below a score. */
IRB_RULE irb_lanes grid_step(irb_lanes score) {
    return (score + lanes_all((1 << IRB_STEP_BITS) - 1)) >> IRB_STEP_BITS;
}

IRB_RULE irb_lanes profile_unshifted_step(const irb_profile *p) {
    return lanes_pick(profile_eligible(p, 0), grid_step(profile_distance(p, 0)),
                      lanes_all(IRB_NO_STEP));
}

IRB_RULE irb_truth tags_same(irb_lanes a, irb_lanes b) {
    return lanes_equal(a, b) & lanes_less(lanes_all(-1), a);
}

/* A run that ignores sides gives all templates the same one; ignoring sessions, it gives none. */
IRB_RULE irb_truth tags_compared(irb_tags a, irb_lanes b_side, irb_lanes b_session) {
    return tags_same(lanes_all(a.side), b_side) & ~tags_same(lanes_all(a.session), b_session);
}

IRB_RULE irb_truth tags_genuine(irb_tags a, irb_lanes b_eye) {
    return tags_same(lanes_all(a.eye), b_eye);
}

#endif
