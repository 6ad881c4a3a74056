/* A matching program, as built for one query's shape and rules on one device. There are two
 * methods, runs.c and tensor.c, each the host's side of the kernel file of its name. */
#ifndef IRB_OPENCL_MATCH_PROGRAM_H
#define IRB_OPENCL_MATCH_PROGRAM_H

#include "backends/opencl/queue.h"
#include "match/batch.h"
#include "match/query.h"

/* What is tuned. A unit of work is one probe against one slice. */
enum {
    IRB_CL_COUNT_ITEMS, /* work-items */
    IRB_CL_SCORE_ITEMS,
    IRB_CL_WINDOW_BYTES, /* of local memory, for all of a work-group's histograms */
    IRB_CL_BATCH_UNITS,
    IRB_CL_SIZES
};

/* What is timed and cached for a device, a method, a shape and a set of comparators. */
typedef struct irb_cl_tuning {
    size_t sizes[IRB_CL_SIZES]; /* wishes, which each launch cuts down to what the device allows */
    double rate;                /* pairs a second with those sizes; 0 if they were never timed */
} irb_cl_tuning;

enum {
    IRB_CL_CHOICES = 3,
    IRB_CL_PASSES = 13, /* over a pair's shifts, with every comparator in use */
};

/* Every method has these kernels, and runs them in this order. The third is optional, and the last
 * two are for searches. */
enum {
    IRB_CL_PREPARE_B,
    IRB_CL_PREPARE_A,
    IRB_CL_COUNT,
    IRB_CL_SCORE,
    IRB_CL_LOWER,
    IRB_CL_SIFT,
    IRB_CL_KERNELS
};

typedef struct irb_cl_program irb_cl_program;
struct irb_cl_scorer;

typedef struct irb_cl_method {
    const char *name, *source, *kernels[IRB_CL_KERNELS];
    size_t choices[IRB_CL_SIZES][IRB_CL_CHOICES]; /* the first is a GPU's until it is tuned */
    /* Fills in the program's members from `options` to `round_turns`. */
    void (*size_up)(irb_cl_program *program);
    /* Launches the kernels from IRB_CL_PREPARE_A to IRB_CL_SCORE, and does not wait. */
    irb_status (*launch)(struct irb_cl_scorer *scorer, irb_cl_batch batch, irb_error *error);
} irb_cl_method;

extern const irb_cl_method irb_cl_runs, irb_cl_tensor;

/* Whether the device has the instruction, and whether the query is within the kernel's limits. */
bool irb_cl_has_tensor_cores(const irb_cl *cl);
bool irb_cl_tensor_fits(const irb_query *query);

/* Shared by a device's workers, and constant once they run. */
struct irb_cl_program {
    const irb_cl *cl;
    const irb_cl_method *method;
    irb_cl_layout layout;
    irb_rules rules;

    char options[IRB_CL_OPTIONS_BYTES]; /* for the compiler */
    bool specialised;   /* whether to compile for this K and these comparators alone */
    size_t slice_items; /* work-items that prepare a slice of B; 0 if it needs no preparing */
    size_t slice_bytes, probe_bytes; /* once prepared */
    size_t unit_bytes;               /* of working memory */
    size_t round_turns;              /* of the loops of a work-item that scores, in one round */

    cl_program built;
    cl_mem tables;
    /* Device memory is shared out in portions of this many bytes, each fit for one buffer. */
    size_t portion;
    irb_cl_tuning tuning;
};

/* `cl` must outlive the program. Closing is safe after a failure, and on zeros. */
irb_status irb_cl_program_open(const irb_cl *cl, const irb_cl_method *method,
                               const irb_query *query, irb_cl_program *program, irb_error *error);
void irb_cl_program_close(irb_cl_program *program);

#endif
