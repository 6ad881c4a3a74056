/* One target for each parser. Its seeds, all synthetic, are in seeds/NAME. */
#ifndef IRB_TESTS_FUZZ_TARGETS_H
#define IRB_TESTS_FUZZ_TARGETS_H

#include "irisbatch.h"

typedef struct fuzz_target {
    const char *name;
    const char *file; /* what the input is saved as */
    irb_status (*read)(const char *path, irb_error *error);
} fuzz_target;

/* Ends with one that has no name. */
extern const fuzz_target fuzz_targets[];

/* Saves the bytes in `folder` and reads them. Aborts if they are refused without a message. */
irb_status fuzz_run(const fuzz_target *target, const char *folder, const void *bytes, size_t size);

#endif
