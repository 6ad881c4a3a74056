/* The little of OpenCL that the back end uses, with failures turned into messages: devices,
 * programs and buffers. queue.h gives them work. */
#ifndef IRB_OPENCL_RUNTIME_H
#define IRB_OPENCL_RUNTIME_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "base/error.h"
#include "device/backend.h"

/* What a work-item's loops may take in all. Rusticl silently ends them at 65,535. */
enum { IRB_CL_LOOP_TURNS = 60000 };

/* An open device. Threads may share it, and its programs and buffers, but not a kernel. */
typedef struct irb_cl {
    irb_device about;
    char label[160]; /* "opencl:N (its name)" */
    cl_device_id device;
    cl_context context;
    cl_ulong buffer_limit, local_limit; /* bytes */
    int capability;                     /* NVIDIA's compute capability, 86 for 8.6; else 0 */
} irb_cl;

/* Opens device `index` of irb_device_list. Closing is safe after a failure, and on zeros. */
irb_status irb_cl_open(int index, irb_cl *cl, irb_error *error);
void irb_cl_close(irb_cl *cl);

/* IRB_OK for CL_SUCCESS, else "<call> failed with CL_OUT_OF_RESOURCES" or the like. Messages do not
 * name the device: prefix its label on the way out of the back end. */
irb_status irb_cl_check(cl_int code, const char *call, irb_error *error);
#define IRB_CL_CALL(error, function, ...) irb_cl_check(function(__VA_ARGS__), #function, error)

enum { IRB_CL_OPTIONS_BYTES = 128 }; /* the most that a build's options take */

/* Builds OpenCL C 1.2, or loads what an earlier build left in the cache. Release the program even
 * after a failure. */
irb_status irb_cl_build(const irb_cl *cl, const char *source, const char *options,
                        cl_program *program, irb_error *error);

/* A kernel for one thread to launch. */
typedef struct irb_cl_kernel {
    cl_kernel handle;
    size_t most_items; /* in a work-group */
} irb_cl_kernel;

/* The releasers accept what a failure leaves behind, and zeros. `contents` may be NULL. */
irb_status irb_cl_kernel_open(const irb_cl *cl, cl_program program, const char *name,
                              irb_cl_kernel *kernel, irb_error *error);
irb_status irb_cl_buffer(const irb_cl *cl, size_t bytes, const void *contents, cl_mem *buffer,
                         irb_error *error);
void irb_cl_release_program(cl_program program);
void irb_cl_release_kernel(irb_cl_kernel kernel);
void irb_cl_release_buffer(cl_mem buffer);

/* ---- What is slow to make for a device is kept in $XDG_CACHE_HOME/irisbatch. The cache only ever
 * saves time: an entry that is damaged, or cannot be written, is one that is not there. ---- */

/* Names an entry by the device, its driver and two texts. */
uint64_t irb_cl_cache_key(const irb_cl *cl, const char *source, const char *options);

/* The entry's bytes, for the caller to free(), or NULL. */
void *irb_cl_cache_load(uint64_t key, size_t *size);
void irb_cl_cache_store(uint64_t key, const void *bytes, size_t size);

#endif
