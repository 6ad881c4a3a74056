/* The little of OpenCL that the back ends use, with failures turned into messages. Every call
 * waits until the device has done it: work overlaps by coming from two threads, each with a queue.
 */
#ifndef IRB_OPENCL_RUNTIME_H
#define IRB_OPENCL_RUNTIME_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "base/error.h"

/* An open device. Threads may share it, and its programs and buffers, but not a kernel. */
typedef struct irb_cl {
    irb_device about;
    char label[160]; /* "opencl:N (its name)" */
    cl_device_id device;
    cl_context context;
    size_t buffer_limit, local_limit; /* bytes */
    size_t group_limit;               /* work-items; a kernel's own limit may be lower */
} irb_cl;

/* Fails in a process that was forked after an earlier call. */
irb_status irb_cl_check_process(irb_error *error);

/* Opens device `index` of irb_device_list. Closing is safe after a failure, and on zeros. */
irb_status irb_cl_open(int index, irb_cl *cl, irb_error *error);
void irb_cl_close(irb_cl *cl);

/* IRB_OK for CL_SUCCESS, else "<call> failed with CL_OUT_OF_RESOURCES" or the like. Messages do not
 * name the device: prefix its label on the way out of the back end. */
irb_status irb_cl_check(cl_int code, const char *call, irb_error *error);
#define IRB_CL_CALL(error, function, ...) irb_cl_check(function(__VA_ARGS__), #function, error)

/* Builds OpenCL C 1.2, or loads what an earlier build left in the cache. */
irb_status irb_cl_build(const irb_cl *cl, const char *source, const char *options,
                        cl_program *program, irb_error *error);

/* The makers leave NULL behind when they fail, and the releasers accept it. */
irb_status irb_cl_queue(const irb_cl *cl, cl_command_queue *queue, irb_error *error);
irb_status irb_cl_kernel(cl_program program, const char *name, cl_kernel *kernel, irb_error *error);
/* `contents` may be NULL. */
irb_status irb_cl_buffer(const irb_cl *cl, size_t bytes, const void *contents, cl_mem *buffer,
                         irb_error *error);
void irb_cl_release_program(cl_program program);
void irb_cl_release_queue(cl_command_queue queue);
void irb_cl_release_kernel(cl_kernel kernel);
void irb_cl_release_buffer(cl_mem buffer);

/* The most work-items that a group of this kernel may have. */
irb_status irb_cl_group_limit(const irb_cl *cl, cl_kernel kernel, size_t *limit, irb_error *error);

/* Offsets and lengths are in bytes; a length may be 0. */
irb_status irb_cl_write(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes,
                        const void *from, irb_error *error);
irb_status irb_cl_read(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes, void *to,
                       irb_error *error);
/* Clears the start of a buffer: a whole number of 32-bit words, and at least one. */
irb_status irb_cl_zero(cl_command_queue queue, cl_mem buffer, size_t bytes, irb_error *error);

/* A kernel's argument. With no value, it is that many bytes of local memory. */
typedef struct irb_cl_argument {
    size_t size;
    const void *value;
} irb_cl_argument;

#define IRB_CL_VALUE(variable) ((irb_cl_argument){sizeof(variable), &(variable)})
#define IRB_CL_BUFFER(variable) ((irb_cl_argument){sizeof(cl_mem), &(variable)})

/* Runs `groups` work-groups of `group_size` work-items, in one dimension. */
irb_status irb_cl_launch(cl_command_queue queue, cl_kernel kernel, const irb_cl_argument *arguments,
                         size_t argument_count, size_t groups, size_t group_size, irb_error *error);

/* Display drivers kill long kernels, so launches start small and are paced: given that `work`, in
 * any unit, took `seconds`, this is how much the next launch should have to take about 100 ms. */
uint64_t irb_cl_pace(uint64_t work, double seconds);

#endif
