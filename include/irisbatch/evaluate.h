/* Several systems side by side. Each is a gallery, which is matched here, or another matcher's
 * scores. */
#ifndef IRISBATCH_EVALUATE_H
#define IRISBATCH_EVALUATE_H

#include "document.h"
#include "files.h"

enum { IRB_MAX_SYSTEMS = 16, IRB_MAX_EVALUATED_THRESHOLDS = 64 };

typedef struct irb_system_source {
    const char *name;           /* NULL for irb_system_name(path) */
    const char *path;           /* of a gallery or of scores; or NULL, */
    const irb_gallery *gallery; /* for a gallery in memory */
    bool similarity;            /* its scores are higher for a better match */
} irb_system_source;

/* What a system is called by default: its file, less folders and extension. For the caller to
 * free(). */
IRB_API char *irb_system_name(const char *path);

/* Start from irb_evaluate_defaults(). */
typedef struct irb_evaluate_options {
    /* Thresholds, target FMRs and resampling hold for all systems, and the rest for galleries.
     * There can be no list of pairs and no identification. */
    irb_match_options match;
    /* If a comparator needs a model and `match` has none, each gallery trains its own. */
    irb_train_options training;
    /* Its labels also serve the scores. Without any, the first gallery's do. */
    irb_load_options load;
} irb_evaluate_options;

IRB_API irb_evaluate_options irb_evaluate_defaults(void);

typedef struct irb_system {
    const char *name;
    const irb_match_result *match;     /* NULL for scores */
    const irb_evaluation *evaluations; /* its own among the comparison's: one for each comparator */
    int evaluation_count;
    size_t templates, eyes; /* 0 where the scores do not say */
    int same_pairs; /* as the first system: 1, 0, or -1 if only their numbers are known to agree */

    /* Of scores. */
    bool similarity;
    bool both_orders;    /* a matrix was not symmetric, so each pair counts twice */
    uint64_t self_pairs; /* of a template with itself, which are left out */
} irb_system;

typedef struct irb_comparison {
    int system_count;
    irb_system systems[IRB_MAX_SYSTEMS];
    /* Every system's in turn, named after it. Their differences are from the very first, and are
     * NaN for a system that shares no eyes with it. */
    int evaluation_count;
    irb_evaluation *evaluations;
    irb_run_info run;
} irb_comparison;

/* Scores are sorted in a private file in $TMPDIR or /var/tmp, at 16 bytes each, so memory follows
 * only the templates. `options` and `run` may be NULL. */
IRB_API irb_status irb_evaluate(const irb_system_source *sources, size_t count,
                                const irb_evaluate_options *options, const irb_run_options *run,
                                irb_comparison **comparison, irb_error *error);
IRB_API void irb_comparison_free(irb_comparison *comparison);

IRB_API irb_document *irb_comparison_document(const irb_comparison *comparison);

/* For the caller to free(); NULL if out of memory. */
IRB_API char *irb_comparison_json(const irb_comparison *comparison);

#endif
