#ifndef IRB_IO_SCORES_H
#define IRB_IO_SCORES_H

#include "irisbatch/gallery.h"

/* A user's text as a CSV field, for the caller to g_free(). It is quoted where it must be, and what
 * a spreadsheet would run as a formula gets an apostrophe in front. */
char *irb_csv_field(const char *text);

/* Refuses what irb_write_pyeer and irb_write_bob would, for a caller with other work to do first.
 */
irb_status irb_export_check(const irb_gallery *gallery, const irb_gallery *probes,
                            irb_error *error);

#endif
