/* Long runs: in shards, with checkpoints, and merged into the result that irb_match would give. */
#ifndef IRISBATCH_PARTS_H
#define IRISBATCH_PARTS_H

#include "match.h"

enum { IRB_MAX_SHARDS = 1000000 };

/* All zero is the whole run, with no files. */
typedef struct irb_part_options {
    int shard, shards; /* score only this share of the pairs; `shard` counts from 1 */
    const char *out;   /* the part to write, for irb_merge; a shard needs one */
    /* Resumed from if it exists. Saved at intervals, on cancellation, when the last device is lost,
     * and at the end, by when it is a part. */
    const char *checkpoint;
    double checkpoint_seconds; /* the interval; 0 for a minute */
} irb_part_options;

typedef struct irb_part_info {
    int shard, shards;
    /* Of the shard and of all shards, counting the pairs that sides and sessions exclude. */
    uint64_t pairs, all_pairs;
    irb_run_info run; /* its seconds include those before a checkpoint */
} irb_part_info;

/* irb_match, with files. One of several shards has no rates of its own, and sets *result to NULL.
 * If the pairs were scored and a file then cannot be written, *result is set all the same, for the
 * caller to free. `info` may be NULL. */
IRB_API irb_status irb_match_part(const irb_gallery *gallery, const irb_gallery *probes,
                                  const irb_match_options *options, const irb_run_options *run,
                                  const irb_part_options *part, irb_part_info *info,
                                  irb_match_result **result, irb_error *error);

/* The result of a run from all its parts, in any order. Refuses, by name, a part that is missing,
 * repeated, unfinished, damaged or of another run. `observer` may be NULL. */
IRB_API irb_status irb_merge(const char *const *paths, size_t count, const irb_observer *observer,
                             irb_match_result **result, irb_error *error);

/* For the caller to free(); NULL if out of memory. */
IRB_API char *irb_part_text(const irb_part_info *info);
IRB_API char *irb_part_json(const irb_part_info *info);

#endif
