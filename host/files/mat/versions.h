/* The two unrelated formats that are called .mat, and what their readers share. */
#ifndef IRB_IO_MAT_VERSIONS_H
#define IRB_IO_MAT_VERSIONS_H

#include "files/folder.h"
#include "files/mat/mat.h"

enum { IRB_MAT_HEADER_BYTES = 128 };

/* Versions 5 to 7. The check comes first, on the whole file. */
irb_status irb_mat_v5_check(const char *bytes, size_t size, bool big_endian, irb_error *error);
__typeof__(irb_mat_read) irb_mat_v5_read;

/* Version 7.3, which is HDF5. */
__typeof__(irb_mat_read) irb_mat_v73_read;

/* Each reader loads its library on demand; CMakeLists.txt says why. This sets each of `targets` to
 * the symbol of the same number, and leaves the library loaded for good. */
irb_status irb_mat_load(const char *soname, const char *const *symbols, void **targets,
                        size_t count, irb_error *error);
#define IRB_NAME_OF(symbol) #symbol,
#define IRB_POINTER_TO(symbol) __typeof__(symbol) *symbol; // NOLINT(bugprone-macro-parentheses)

irb_status irb_mat_damaged(const char *cause, irb_error *error);
irb_status irb_mat_no_matrix(irb_error *error);

/* A reader gives the matrix its size, and then each of its items. */
irb_status irb_mat_bits_create(irb_mat_bits *matrix, size_t rows, size_t columns, irb_error *error);
irb_status irb_mat_bits_set(irb_mat_bits *matrix, size_t index, double value, irb_error *error);

#endif
