/* The three unrelated formats that are called .mat, and what their readers share. */
#ifndef IRB_FILES_MAT_VERSIONS_H
#define IRB_FILES_MAT_VERSIONS_H

#include "files/containers/readers.h"

enum { IRB_MAT_HEADER_BYTES = 128 };

#define IRB_MAT_UNFIT "it is not a full, real matrix"

irb_status irb_mat_v4_read(const char *bytes, size_t size, irb_container_visitor *visit,
                           void *context, irb_error *error);

/* Versions 5 to 7. The check comes first, on the whole file, and gives its size once inflated. */
irb_status irb_mat_v5_check(const char *bytes, size_t size, bool big_endian, uint64_t *inflated,
                            irb_error *error);
irb_status irb_mat_v5_read(const char *path, uint64_t inflated, irb_container_visitor *visit,
                           void *context, irb_error *error);

irb_status irb_mat_damaged(const char *cause, irb_error *error);

#endif
