/* What the host and the matching kernels agree on. Valid as C11 and as OpenCL C 1.2. */
#ifndef IRB_MATCH_BATCH_H
#define IRB_MATCH_BATCH_H

#include "rules/types.h"

enum {
    IRB_CL_SLICE = 128,     /* templates that a work-item counts at once, a bit of a uint4 each */
    IRB_CL_CHUNK_BITS = 64, /* of code, and as many of mask, that one load brings */
    IRB_CL_PLANES = 3,      /* ONE, ZERO and VALID */
    IRB_CL_LISTS = 2,       /* of runs, for a probe: for its differing and for its valid bits */
    IRB_CL_RUN_BLOCK = 16,  /* lists are padded to a multiple of this many runs */
    IRB_CL_PASS_RUNS = 32768 - IRB_CL_RUN_BLOCK, /* the most whose sum fits a short */
};

/* To the kernels a template is one string of bits, made of rings that turn. With --rotate whole
 * there is a single ring. */
typedef struct irb_cl_layout {
    int bits, ring_bits;
    int shifts;    /* K */
    int chunks;    /* in a template */
    int positions; /* in a plane: every ring, with K more bits at either end */
    int list_runs; /* room in one list */
} irb_cl_layout;

/* Some probes of one panel against some templates of another, numbered within their panels. */
typedef struct irb_cl_batch {
    int a_begin, a_count, b_begin, b_end;
    int a_origin, b_origin; /* the members that start the panels */
    int triangle;
    int a_gated, b_gated; /* whether members have gates of their own */
    /* By comparator constant: its place in irb_rules.comparator, or -1; and its gate, or 0. */
    int place[IRB_COMPARATORS], gate[IRB_COMPARATORS];
} irb_cl_batch;

#endif
