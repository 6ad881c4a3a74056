/* What a match finds out about single templates and pairs: its audit, and its searches. All that
 * is pointed to here belongs to the irb_match_result, which may outlive the galleries. */
#ifndef IRISBATCH_FINDINGS_H
#define IRISBATCH_FINDINGS_H

#include "base.h"

typedef struct irb_template {
    const char *name, *label; /* `label` is NULL in a run without labels */
    uint32_t index;           /* into the probes or the gallery */
    bool is_probe;            /* never, in a run within one gallery */
    int valid_bits;
} irb_template;

/* A pair under the first comparator. Rolling b by `shift` aligns it with a. */
typedef struct irb_named_pair {
    const irb_template *a, *b;
    int genuine; /* 1, 0, or -1 without labels */
    int shift, differing, valid;
    double degrees, score;
} irb_named_pair;

/* Templates with the same mask, and the same code wherever it is valid. */
typedef struct irb_identical_group {
    size_t count;
    const irb_template **templates;
    bool labels_differ;
} irb_identical_group;

/* A failed pair is blamed on its template with fewer valid bits, or on A if they have as many. */
typedef struct irb_culprit {
    const irb_template *source;
    uint64_t failed_pairs;
} irb_culprit;

/* Every list has the most suspect first. */
typedef struct irb_audit {
    size_t identical_count, closest_count, worst_count, culprit_count;
    irb_identical_group *identical;
    irb_named_pair *closest_impostors; /* without labels, the closest pairs */
    irb_named_pair *worst_genuine;
    irb_culprit *culprits;
} irb_audit;

/* One probe against the gallery or, within one gallery, one template against all the others. */
typedef struct irb_search {
    const irb_template *probe;
    bool mated; /* whether it was compared with a template of its own eye */
    int rank;   /* of the first such among the candidates, from 1; or 0 */
    int candidate_count;
    const irb_named_pair *candidates; /* closest first; `a` is the probe */
} irb_search;

/* The errors of open-set identification at the highest threshold whose FPIR does not exceed the
 * target. Where the threshold is NaN, so are the rates, and the counts mean nothing. */
typedef struct irb_open_set_point {
    double target, threshold, fpir, fnir;
    uint64_t false_positives, false_negatives;
} irb_open_set_point;

/* All zero unless irb_match_options.top was set. */
typedef struct irb_identification {
    int top;
    size_t search_count;
    irb_search *searches;
    size_t mated, non_mated; /* the searches behind the CMC and FNIR, and behind FPIR */
    /* Set unless there are probes of eyes that the gallery lacks. Each search then also stands for
     * a non-mated one, with the templates of its own eye withheld. */
    bool mates_withheld;
    double *cmc; /* [top]: the share of mated searches of rank i + 1 or better; NaN with none */
    size_t point_count;
    irb_open_set_point *at_fpir;
} irb_identification;

#endif
