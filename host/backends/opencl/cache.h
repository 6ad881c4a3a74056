/* What is slow to make for a device, kept in $XDG_CACHE_HOME/irisbatch. The cache only ever saves
 * time: an entry that is damaged, or cannot be written, is one that is not there. */
#ifndef IRB_OPENCL_CACHE_H
#define IRB_OPENCL_CACHE_H

#include "backends/opencl/runtime.h"

/* Names an entry by the device, its driver and two texts. */
uint64_t irb_cl_cache_key(const irb_cl *cl, const char *source, const char *options);

/* The entry's bytes, for the caller to free(), or NULL. */
void *irb_cl_cache_load(uint64_t key, size_t *size);
void irb_cl_cache_store(uint64_t key, const void *bytes, size_t size);

#endif
