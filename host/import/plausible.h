/* Tells a gallery that was plainly misread. */
#ifndef IRB_IO_PLAUSIBLE_H
#define IRB_IO_PLAUSIBLE_H

#include "irisbatch/gallery.h"

/* Refuses masks that are mostly invalid throughout and, `from_tool`, codes that look like masks. A
 * tool's files are held to what real eyes give. Callers skip this under `trust_input`. */
irb_status irb_gallery_check_plausible(const irb_gallery *gallery, bool from_tool,
                                       irb_error *error);

#endif
