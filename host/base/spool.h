/* Memory for a gallery that is too large to keep: the mapping of a private file with no name.
 *
 * Users say what they are about to touch. Once that adds up to the window, all pages go back to the
 * system, which keeps them in its cache or on disk as it can afford. Pointers stay valid. */
#ifndef IRB_CORE_SPOOL_H
#define IRB_CORE_SPOOL_H

#include "irisbatch/base.h"

typedef struct irb_spool irb_spool;

/* `size` zeros at *bytes, on the disk of $TMPDIR or else /var/tmp. */
irb_status irb_spool_create(size_t size, size_t window, irb_spool **spool, uint8_t **bytes,
                            irb_error *error);
void irb_spool_free(irb_spool *spool);

/* Any thread may call it at any time. */
void irb_spool_touch(irb_spool *spool, const uint8_t *bytes, size_t size);

#endif
