/* The numbers and records that the host and the kernels exchange. Valid as C11 and as OpenCL C 1.2;
 * every struct is made of 32-bit integers alone, so both lay it out alike. */
#ifndef IRB_RULES_TYPES_H
#define IRB_RULES_TYPES_H

#ifdef __OPENCL_C_VERSION__
#define IRB_GLOBAL __global
typedef long irb_wide;
#else
#define IRB_GLOBAL
typedef long long irb_wide;
#endif

#define IRB_RULE static inline __attribute__((always_inline))

enum {
    /* Scores are tallied at steps 0..IRB_GRID, each 1 / IRB_GRID wide. */
    IRB_GRID = 100000,
    IRB_NO_STEP = IRB_GRID + 1, /* the bin of pairs that have no score */
    IRB_BINS = IRB_GRID + 2,

    /* Scores are computed in units of 1 / IRB_ONE, a whole number of them to the step, so rounding
     * up to a unit and then to a step is the same as rounding up to the step at once. */
    IRB_STEP_BITS = 7,
    IRB_ONE = IRB_GRID << IRB_STEP_BITS,

    IRB_GAIN_BITS = 20,       /* fraction bits of overlap gains and learned weights */
    IRB_RECIPROCAL_BITS = 30, /* fraction bits of 1 / n */
};

/* Every comparator: its constant, its name, its rule in comparators.h, and what it needs. */
#define IRB_COMPARATOR_TABLE(X)                                                      \
    X(IRB_MINHD, "minhd", score_minhd, 0)                                            \
    X(IRB_GAUSSFIT, "gaussfit", score_gaussfit, IRB_NEEDS_GAUSSIAN)                  \
    X(IRB_FUSION, "minhd+gaussfit", score_fusion, IRB_NEEDS_GAUSSIAN)                \
    X(IRB_LEARNED, "learned", score_learned, IRB_NEEDS_GAUSSIAN | IRB_NEEDS_WEIGHTS) \
    X(IRB_SSF, "ssf", score_ssf, 0)                                                  \
    X(IRB_DAUGMAN, "daugman", score_daugman, IRB_NEEDS_ROOT_GAIN)                    \
    X(IRB_OPEN_IRIS_LINEAR, "open-iris-linear", score_linear, IRB_NEEDS_LINEAR_GAIN) \
    X(IRB_OPEN_IRIS, "open-iris", score_open_iris, IRB_NEEDS_HALVES)

enum {
    IRB_NEEDS_GAUSSIAN = 1,
    IRB_NEEDS_WEIGHTS = 2,
    IRB_NEEDS_ROOT_GAIN = 4,
    IRB_NEEDS_LINEAR_GAIN = 8,
    IRB_NEEDS_HALVES = 16,
};

#define IRB_COMPARATOR_CONSTANT(constant, name, rule, needs) constant,
enum { IRB_COMPARATOR_TABLE(IRB_COMPARATOR_CONSTANT) IRB_COMPARATORS };

/* A run's scoring parameters, made by the host. Members ending in _at say where a table starts in
 * the run's one array of tables. */
typedef struct irb_rules {
    int shifts;   /* K */
    int min_bits; /* at least 1 */
    int narrow;   /* whether templates have fewer than 2^15 bits */
    /* Whether the two halves of B's angles are counted apart. A score may then change when A and B
     * trade places. */
    int halves;
    int comparator_count, comparator[IRB_COMPARATORS];

    int reciprocal_at; /* [n]: 1 / n, for n to 2K + 1 */
    int sum_shift;     /* bits that each of 2K + 1 HDs gives up for their sum to fit */

    /* GaussFit. A squared error is shifted down by square_shift, which gives the residual's unit.
     * The caps lose nothing: past either one the score is 1. */
    int expected_at; /* [x]: the HD that the Gaussian expects x shifts from the best, x to 2K */
    int error_cap, square_shift, residual_cap;
    int residual_low, residual_high; /* the model's range, per shift */
    int residual_gain, residual_gain_shift;

    int root_gain_at, linear_gain_at; /* [m]: the normalisations' factors for m valid bits */

    int bias, least_weight, greatest_weight, mean_weight, spread_weight, at_limit_weight,
        gaussfit_weight;
} irb_rules;

/* What decides whether two templates are compared, and whether they are genuine. Equal numbers
 * stand for equal text; a negative one equals nothing. */
typedef struct irb_tags {
    int eye, side, session;
} irb_tags;

/* One scored pair. If it failed, `valid` is 0 and only `a` and `b` mean anything. */
typedef struct irb_scored_pair {
    int a, b;
    int shift, differing, valid; /* at the best shift */
    int unshifted_step;          /* of HD(0), or IRB_NO_STEP if shift 0 is not eligible */
    int score[IRB_COMPARATORS];  /* in the order of irb_rules.comparator; 0..IRB_ONE */
} irb_scored_pair;

#endif
