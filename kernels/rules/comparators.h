/* The comparators. Each rule maps an aligned profile to a score in 0..IRB_ONE; for a failed pair
 * the score is in that range but means nothing. To add a comparator, write its rule here and enter
 * it in IRB_COMPARATOR_TABLE. */
#ifndef IRB_RULES_COMPARATORS_H
#define IRB_RULES_COMPARATORS_H

#include "rules/profile.h"

IRB_RULE irb_lanes clamp_between(irb_lanes value, int low, int high) {
    return lanes_min(lanes_max(value, lanes_all(low)), lanes_all(high));
}

IRB_RULE irb_lanes halfway(irb_lanes a, irb_lanes b) {
    return (a + b + lanes_all(1)) >> 1;
}

/* `value` at an eligible shift, else 0. */
IRB_RULE irb_lanes if_eligible(const irb_profile *p, int shift, irb_lanes value) {
    return lanes_pick(profile_eligible(p, shift), value, lanes_all(0));
}

IRB_RULE irb_lanes per_eligible_shift(const irb_profile *p, irb_lanes sum) {
    irb_lanes eligible = lanes_all(0);
    IRB_EACH_SHIFT(p) eligible += if_eligible(p, shift, lanes_all(1));
    return lanes_scale(sum, lanes_lookup(p->tables + p->rules->reciprocal_at, eligible),
                       IRB_RECIPROCAL_BITS);
}

IRB_RULE irb_lanes greatest_distance(const irb_profile *p) {
    irb_lanes greatest = lanes_all(0);
    IRB_EACH_SHIFT(p) {
        greatest = lanes_max(greatest, if_eligible(p, shift, profile_distance(p, shift)));
    }
    return greatest;
}

/* The mean of |HD - centre| over the eligible shifts. */
IRB_RULE irb_lanes mean_deviation(const irb_profile *p, irb_lanes centre) {
    int spare = p->rules->sum_shift;
    irb_lanes sum = lanes_all(0);
    IRB_EACH_SHIFT(p) {
        sum += if_eligible(p, shift, lanes_abs(profile_distance(p, shift) - centre) >> spare);
    }
    return lanes_scale(per_eligible_shift(p, sum), lanes_all(1 << spare), 0);
}

IRB_RULE irb_lanes score_minhd(const irb_profile *p) {
    return lanes_fraction(p->best_differing, lanes_max(p->best_valid, lanes_all(1)));
}

/* Rathgeb, Uhl and Wild, "Iris-biometric comparators: exploiting comparison scores towards an
 * optimal alignment under Gaussian assumption", equations 4 and 5. */
IRB_RULE irb_lanes score_gaussfit(const irb_profile *p) {
    const irb_rules *r = p->rules;
    irb_lanes residual = lanes_all(0);
    IRB_EACH_SHIFT(p) {
        irb_lanes offset = lanes_abs(lanes_all(shift) - p->best_shift);
        irb_lanes expected = lanes_lookup(p->tables + r->expected_at, offset);
        irb_lanes error =
            lanes_min(lanes_abs(profile_distance(p, shift) - expected), lanes_all(r->error_cap));
        residual += if_eligible(p, shift, lanes_scale(error, error, r->square_shift));
        residual = lanes_min(residual, lanes_all(r->residual_cap));
    }
    residual = clamp_between(per_eligible_shift(p, residual), r->residual_low, r->residual_high);
    return lanes_min(lanes_scale(residual - lanes_all(r->residual_low), lanes_all(r->residual_gain),
                                 r->residual_gain_shift),
                     lanes_all(IRB_ONE));
}

/* The same paper's equation 6. */
IRB_RULE irb_lanes score_fusion(const irb_profile *p) {
    return halfway(score_minhd(p), score_gaussfit(p));
}

/* Shifting score fusion: an impostor's worst alignment is hardly worse than its best. */
IRB_RULE irb_lanes score_ssf(const irb_profile *p) {
    return halfway(score_minhd(p), lanes_all(IRB_ONE) - greatest_distance(p));
}

IRB_RULE irb_lanes weighted(irb_lanes feature, int weight) {
    return lanes_scale(feature, lanes_all(weight), IRB_GAIN_BITS);
}

IRB_RULE irb_lanes score_learned(const irb_profile *p) {
    const irb_rules *r = p->rules;
    irb_lanes mean = mean_deviation(p, lanes_all(0));
    irb_lanes at_limit = lanes_pick(lanes_equal(lanes_abs(p->best_shift), lanes_all(r->shifts)),
                                    lanes_all(IRB_ONE), lanes_all(0));
    irb_lanes score = lanes_all(r->bias);
    score += weighted(score_minhd(p), r->least_weight);
    score += weighted(greatest_distance(p), r->greatest_weight);
    score += weighted(mean, r->mean_weight);
    score += weighted(mean_deviation(p, mean), r->spread_weight);
    score += weighted(at_limit, r->at_limit_weight);
    score += weighted(score_gaussfit(p), r->gaussfit_weight);
    return clamp_between(score, 0, IRB_ONE);
}

/* The least of pivot - (pivot - HD) gain(valid): the fewer bits, the nearer a score to the pivot.
 */
IRB_RULE irb_lanes least_normalised(const irb_profile *p, int pivot, int gain_at) {
    irb_lanes least = lanes_all(IRB_ONE);
    IRB_EACH_SHIFT(p) {
        irb_lanes gain = lanes_lookup(p->tables + gain_at, profile_valid(p, shift));
        irb_lanes margin = lanes_all(pivot) - profile_distance(p, shift);
        irb_lanes score = lanes_all(pivot) - lanes_scale(margin, gain, IRB_GAIN_BITS);
        least = lanes_pick(profile_eligible(p, shift), lanes_min(least, score), least);
    }
    return lanes_max(least, lanes_all(0));
}

IRB_RULE irb_lanes score_daugman(const irb_profile *p) {
    return least_normalised(p, IRB_ONE / 2, p->rules->root_gain_at);
}

enum { OPEN_IRIS_PIVOT = IRB_ONE / 100 * 45 };

/* open-iris's simple matcher, with `normalise`. */
IRB_RULE irb_lanes score_linear(const irb_profile *p) {
    return least_normalised(p, OPEN_IRIS_PIVOT, p->rules->linear_gain_at);
}

/* The same normalisation of doubled counts, 0.45 - (0.45 - d / m) (0.0001 m + 0.5). Multiplied out
 * it is (0.45 + d / m) / 2 + 0.0001 d - 0.000045 m, whose factors are whole numbers of units. */
IRB_RULE irb_lanes doubled_normalised(irb_lanes differing, irb_lanes valid) {
    irb_lanes distance = lanes_fraction(differing, lanes_max(valid, lanes_all(1)));
    return lanes_max(halfway(lanes_all(OPEN_IRIS_PIVOT), distance) +
                         differing * lanes_all(IRB_ONE / 10000) -
                         valid * lanes_all(OPEN_IRIS_PIVOT / 10000),
                     lanes_all(0));
}

/* `value` times a share, which is from 0 to IRB_ONE. */
IRB_RULE irb_lanes share_of(irb_lanes value, irb_lanes share) {
    irb_lanes in_30_bits = lanes_scale(share, lanes_all((int)(((irb_wide)1 << 54) / IRB_ONE)), 24);
    return lanes_scale(value, in_30_bits, 30);
}

/* The default matcher of open-iris 1.11. A shift scores halfway between the whole template and the
 * mean of B's two halves, which are weighted by their valid bits. */
IRB_RULE irb_lanes score_open_iris(const irb_profile *p) {
    irb_lanes least = lanes_all(IRB_ONE);
    IRB_EACH_SHIFT(p) {
        irb_lanes differing = profile_differing(p, shift), valid = profile_valid(p, shift);
        irb_lanes high_differing = profile_high_differing(p, shift);
        irb_lanes high_valid = profile_high_valid(p, shift);
        irb_lanes high = doubled_normalised(high_differing, high_valid);
        irb_lanes low = doubled_normalised(differing - high_differing, valid - high_valid);
        irb_lanes high_share = lanes_fraction(high_valid, lanes_max(valid, lanes_all(1)));
        /* open-iris gives up on both halves if the high one is empty, but not if the low one is. */
        irb_lanes mean =
            lanes_pick(lanes_equal(high_valid, lanes_all(0)), lanes_all(OPEN_IRIS_PIVOT),
                       low + share_of(high - low, high_share));
        irb_lanes score = halfway(doubled_normalised(differing, valid), mean);
        least = lanes_pick(profile_eligible(p, shift), lanes_min(least, score), least);
    }
    return least;
}

#define IRB_COMPARATOR_CASE(constant, name, rule, needs) \
    case constant: return rule(p);

IRB_RULE irb_lanes profile_score(const irb_profile *p, int comparator) {
    switch (comparator) {
        IRB_COMPARATOR_TABLE(IRB_COMPARATOR_CASE)
    default: return lanes_all(0);
    }
}

#endif
