/* The result of segmenting a folder. It holds no pixels. */
#ifndef IRB_REPORT_SEGMENTATION_H
#define IRB_REPORT_SEGMENTATION_H

#include "eyes/eye_files.h"

struct irb_segmentation {
    irb_eye_files files;
    irb_eye *eyes; /* [files.count] */
    irb_run_info run;
};

/* Reads the few images that it shows again, so that memory does not grow with the folder. */
irb_status irb_segmentation_save_report(const irb_segmentation *segmentation, const char *path,
                                        const char *command, irb_error *error);

#endif
