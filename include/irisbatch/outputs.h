/* Checking a job's outputs before its work, so that no time and no file is lost. */
#ifndef IRISBATCH_OUTPUTS_H
#define IRISBATCH_OUTPUTS_H

#include "files.h"

typedef enum irb_output_kind {
    IRB_OUTPUT_GALLERY,     /* .npz */
    IRB_OUTPUT_PART,        /* .npz */
    IRB_OUTPUT_CHECKPOINT,  /* .npz */
    IRB_OUTPUT_MODEL,       /* .json */
    IRB_OUTPUT_CSV,         /* .csv: scores, candidates, matches, circles */
    IRB_OUTPUT_MATRIX,      /* .npy */
    IRB_OUTPUT_SCORE_LIST,  /* .txt, for PyEER or bob.measure */
    IRB_OUTPUT_REPORT,      /* .html */
    IRB_OUTPUT_PAPER_TABLE, /* .tex or .csv */
    IRB_OUTPUT_PLOTS,       /* a folder of plots */
    IRB_OUTPUT_PICTURES,    /* a folder of irises' pictures, open to its owner alone */
} irb_output_kind;

typedef struct irb_output_path {
    const char *path; /* NULL for an output that was not asked for */
    irb_output_kind kind;
} irb_output_path;

/* The folders that were made for a job's outputs. */
typedef struct irb_outputs irb_outputs;

/* Refuses an output that
 *   - cannot be written, or is another of the outputs;
 *   - is named like a file of another format, as a report called r.pdf is;
 *   - would replace an input: a file or folder in `inputs`, or one that `options` names;
 *   - would replace a gallery, part or model with anything else, or anything else with one.
 * A pipe or device takes any kind. `options` and any of `inputs` may be NULL.
 *
 * It makes the outputs that are folders, since other outputs may lie in them. Free `prepared` when
 * the job ends, however it ends: that removes the new folders which are still empty. With
 * `prepared` NULL they are removed at once. */
IRB_API irb_status irb_outputs_prepare(const irb_output_path *outputs, size_t output_count,
                                       const char *const *inputs, size_t input_count,
                                       const irb_load_options *options, irb_outputs **prepared,
                                       irb_error *error);
IRB_API void irb_outputs_free(irb_outputs *prepared);

#endif
