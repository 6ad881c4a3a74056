/* The matching kernels, as built for one plan's shape on one device. */
#ifndef IRB_OPENCL_MATCH_MATCHER_H
#define IRB_OPENCL_MATCH_MATCHER_H

#include "backends/opencl/runtime.h"
#include "match/batch.h"
#include "match/plan.h"

extern const char irb_match_cl[];

/* What is tuned. A unit of work is one probe against one slice. */
enum { IRB_CL_COUNT_GROUP, IRB_CL_SCORE_GROUP, IRB_CL_BATCH_UNITS, IRB_CL_SIZES };

/* Shared by a device's workers, and constant once they run. */
typedef struct irb_cl_matcher {
    irb_cl cl;
    irb_cl_layout layout;
    bool large; /* LARGE of match.cl */
    cl_program program;
    cl_mem tables;
    size_t unit_bytes;    /* of changes */
    size_t profile_bytes; /* of local memory, for one pair */
    /* Device memory is shared out in portions of this many bytes, each fit for one buffer. */
    size_t portion;
    size_t sizes[IRB_CL_SIZES]; /* wishes, which each launch cuts down to what the device allows */
} irb_cl_matcher;

/* A kernel for one thread to launch. */
typedef struct irb_cl_entry {
    cl_kernel kernel;
    size_t group_limit;
} irb_cl_entry;

/* Closing is safe after a failure. */
irb_status irb_cl_matcher_open(const irb_plan *plan, int index, irb_cl_matcher *matcher,
                               irb_error *error);
void irb_cl_matcher_close(irb_cl_matcher *matcher);

irb_status irb_cl_matcher_entry(const irb_cl_matcher *matcher, const char *name,
                                irb_cl_entry *entry, irb_error *error);

/* The most profiles that fit a group's local memory, as a power of two. */
size_t irb_cl_matcher_profile_limit(const irb_cl_matcher *matcher);

/* Of one slice's planes. */
static inline size_t irb_cl_plane_bytes(const irb_cl_layout *layout) {
    return (size_t)IRB_CL_PLANES * layout->positions * sizeof(cl_uint4);
}

#endif
