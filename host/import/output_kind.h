/* Whether a path suits the kind of file that is to be written there. */
#ifndef IRB_IMPORT_OUTPUT_KIND_H
#define IRB_IMPORT_OUTPUT_KIND_H

#include "irisbatch/outputs.h"

/* Refuses a name with another format's extension, and a file that only its own kind may replace.
 * Every public writer calls this first. */
irb_status irb_output_check_kind(const char *path, irb_output_kind kind, irb_error *error);

#endif
