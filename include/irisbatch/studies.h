/* Studies of reconstruction: what a leak of bits lets an attacker do, and the experiments of the
 * seeded Ising paper. */
#ifndef IRISBATCH_STUDIES_H
#define IRISBATCH_STUDIES_H

#include "ising.h"
#include "match.h"

/* Every study uses `templates` of the gallery's templates, evenly spaced among those with a valid
 * bit, and reconstructs each as irb_reconstruct would. */

/* Start from irb_coupling_defaults(). */
typedef struct irb_coupling_options {
    irb_ising_options ising; /* its couplings are not used */
    size_t templates;
    const double *jv, *jh;
    size_t jv_count, jh_count;
    bool search; /* go on past the grid's edge while the best point lies on it */
} irb_coupling_options;

/* Mean distance over a grid of couplings: the paper's Fig. 7. */
typedef struct irb_coupling_study {
    irb_ising_settings settings; /* with the best couplings: the first of the least mean */
    size_t templates;
    size_t jv_count, jh_count;
    double *jv, *jh;
    irb_ising_moments *distance; /* [jv_count][jh_count] */
    irb_ising_moments initial, best;
    int added_lines; /* rows and columns beyond those asked for */
    bool on_edge;    /* the best point still is, so a better one may lie outside */
    irb_run_info run;
} irb_coupling_study;

IRB_API irb_coupling_options irb_coupling_defaults(void);
IRB_API irb_status irb_study_coupling(const irb_gallery *gallery,
                                      const irb_coupling_options *options,
                                      const irb_run_options *run, irb_coupling_study **study,
                                      irb_error *error);
IRB_API void irb_coupling_study_free(irb_coupling_study *study);

/* Start from irb_seeds_defaults(). */
typedef struct irb_seeds_options {
    /* Its fraction and seed mask are not used. A coupling of NaN, the default, is the paper's at
     * the paper's shape, and is fitted to the gallery at any other. */
    irb_ising_options ising;
    size_t templates;
    const double *fractions;
    size_t fraction_count;
    /* At which match rates are compared. NaN, the default, is the paper's 0.4 at the paper's shape,
     * and at any other the gallery's own at an FMR of 0.01%. */
    double threshold;
    int shifts;  /* K for the gallery's genuine pairs; by default its own */
    bool search; /* for the effective degrees of freedom */
} irb_seeds_options;

enum { IRB_CURVE_STEPS = 1000 };

/* A distribution of distances. With a count of 0 it is absent, and its figures are NaN. */
typedef struct irb_curve {
    uint64_t count; /* includes pairs that failed, which match at no distance */
    irb_ising_moments moments;
    double match_rate;                    /* at the study's threshold */
    uint64_t within[IRB_CURVE_STEPS + 1]; /* [i]: how many are at most i / IRB_CURVE_STEPS */
} irb_curve;

/* One row of the paper's Table 3, and its curves in Figs. 8 to 10. */
typedef struct irb_seeds_row {
    double fraction; /* as asked for */
    int seed_bits;
    irb_curve initial, reconstructed;
} irb_seeds_row;

typedef struct irb_seeds_trial {
    int seed_bits;
    double match_rate;
} irb_seeds_trial;

typedef struct irb_seeds_study {
    irb_ising_settings settings; /* those of the first row */
    size_t templates;
    bool fitted;      /* whether a coupling was fitted to the gallery */
    double threshold; /* NaN if the gallery could not give one, and then so are the match rates */
    double threshold_fmr; /* NaN unless the gallery gave it */
    int shifts;
    irb_seeds_row *rows;
    size_t row_count;

    /* The rest needs labels. Genuine pairs are scored by MinHD and impostors by HD(0). */
    irb_curve genuine, impostor;
    double binomial_dof; /* N of Fig. 11, whose p is the impostors' mean; else NaN */
    /* The fewest seed bits whose match rate reaches the genuine one; -1 if there was no search.
     * It is an upper limit, since a better method needs fewer. */
    int effective_dof;
    irb_seeds_trial trials[32]; /* the search, in order */
    size_t trial_count;
    irb_run_info run;
    irb_match_result *match; /* of the gallery; NULL without labels */
} irb_seeds_study;

IRB_API irb_seeds_options irb_seeds_defaults(void);
IRB_API irb_status irb_study_seeds(const irb_gallery *gallery, const irb_seeds_options *options,
                                   const irb_run_options *run, irb_seeds_study **study,
                                   irb_error *error);
IRB_API void irb_seeds_study_free(irb_seeds_study *study);

/* Start from irb_attack_defaults(). */
typedef struct irb_attack_options {
    /* Its method and fraction are not used, and a seed mask takes the place of the fractions.
     * Couplings of NaN, the default, are chosen as in the seeds study. */
    irb_ising_options ising;
    const irb_ising_method *methods;
    size_t method_count;
    const double *fractions;
    size_t fraction_count;
    size_t templates;
    double fmr;           /* at which the unaltered gallery gives the threshold */
    double threshold;     /* instead of that, unless it is NaN */
    int shifts, min_bits; /* as in irb_match_options */
    bool search;          /* between the fractions, for the least leak */
} irb_attack_options;

/* The fewest false matches that a threshold is set by. */
enum { IRB_STUDY_FALSE_MATCHES = 3 };

/* A pair that cannot be scored does not match. With no pairs the rate is NaN. */
typedef struct irb_match_rate {
    uint64_t matches, pairs;
    double rate;
    irb_interval interval; /* 95%, over eyes, with the threshold taken as fixed */
} irb_match_rate;

/* One method at one fraction. */
typedef struct irb_attack {
    const char *method; /* a method's name, or a baseline's: "random-fill" or "masked" */
    bool baseline;
    double fraction;
    int seed_bits;
    double distance; /* the mean, to the source and unshifted; NaN for "masked" */
    /* Against the template that leaked, its eye's other templates, and those of other eyes. */
    irb_match_rate source, same_eye, other_eyes;
} irb_attack;

typedef struct irb_attack_study {
    size_t templates;
    irb_ising_settings methods[IRB_ISING_METHODS]; /* each at the first fraction */
    size_t method_count, fraction_count;
    bool fitted;               /* whether a coupling was fitted to the gallery */
    double target_fmr;         /* NaN if the threshold was given */
    irb_operating_point point; /* the threshold, and the unaltered gallery's errors at it */
    irb_attack *attacks;       /* each method at each fraction, and then each baseline */
    size_t attack_count;
    /* The fewest seed bits from which a method matches half of the same eye's other templates: of
     * the fractions or, if `searched`, to within 2%. Its method is NULL if there is none. */
    irb_attack least_leak;
    bool searched;
    irb_run_info run;
    irb_match_result *match; /* of the gallery */
} irb_attack_study;

IRB_API irb_attack_options irb_attack_defaults(void);
/* The gallery needs labels. */
IRB_API irb_status irb_study_attack(const irb_gallery *gallery, const irb_attack_options *options,
                                    const irb_run_options *run, irb_attack_study **study,
                                    irb_error *error);
IRB_API void irb_attack_study_free(irb_attack_study *study);

/* As JSON, for the caller to free(); NULL if out of memory. */
IRB_API char *irb_coupling_study_json(const irb_coupling_study *study);
IRB_API char *irb_seeds_study_json(const irb_seeds_study *study);
IRB_API char *irb_attack_study_json(const irb_attack_study *study);

#endif
