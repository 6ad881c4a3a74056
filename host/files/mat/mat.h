/* Matrices of bits in MATLAB files, v5 to v7.3. Messages do not name the file. */
#ifndef IRB_IO_MAT_H
#define IRB_IO_MAT_H

#include <glib.h>

#include "irisbatch/base.h"

typedef struct irb_mat_bits {
    int rows, columns;
    uint8_t *bits; /* 0 or 1, [columns][rows]; NULL if the file has no such variable */
} irb_mat_bits;

/* Fills a matrix for each of `names`, which end with NULL. Clear them even after a failure. */
irb_status irb_mat_read(const char *path, const char *const *names, irb_mat_bits *const *matrices,
                        irb_error *error);

void irb_mat_bits_clear(irb_mat_bits *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_mat_bits, irb_mat_bits_clear)

#endif
