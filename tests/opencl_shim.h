/* Stands between the library and the OpenCL loader in the one test file that includes it, to count
 * calls and objects, to fail calls, and to make the device smaller or faultier than it is. Needs
 * _GNU_SOURCE. */
#ifndef IRB_TESTS_OPENCL_SHIM_H
#define IRB_TESTS_OPENCL_SHIM_H

#include <dlfcn.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

#include "backends/opencl/runtime.h"

#include <CL/cl_ext.h>

/* All zero leaves the device as it is. */
static struct {
    int failing_call; /* counted from 1 */
    cl_ulong buffer_limit, memory;
    cl_uint capability;      /* poses as NVIDIA's, 86 for 8.6, with the stand-in for tensor cores */
    const char *slow_kernel; /* each launch of it takes 10 ms more */
    /* Holds up the reads of every thread but the caller's, which alone reports progress. */
    _Atomic bool favours_caller;
    bool hides_platform; /* so that the library takes none of its care over PoCL */
    bool poses_as_gpu, refuses_ptx, inverts_reads;
    size_t flips_a_bit_of_reads_from, flips_a_bit_of_reads_below; /* sizes in bytes */
    _Atomic int calls, launches, reads, waits, compilations, live_objects;
} shim;

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static bool shim_fails(void) {
    return ++shim.calls == shim.failing_call;
}

#define FORWARD(function, ...) (shim_fails() ? CL_OUT_OF_RESOURCES : REAL(function)(__VA_ARGS__))

static void *shim_refuse(cl_int *code) {
    if (code) *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

static void *shim_count(void *object) {
    shim.live_objects += object != NULL;
    return object;
}

#define CREATE(function, ...) \
    (shim_fails() ? shim_refuse(code) : shim_count(REAL(function)(__VA_ARGS__, code)))

#define RELEASER(function, type)       \
    cl_int function(type object) {     \
        shim.live_objects--;           \
        return REAL(function)(object); \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
RELEASER(clReleaseContext, cl_context)
RELEASER(clReleaseCommandQueue, cl_command_queue)
RELEASER(clReleaseProgram, cl_program)
RELEASER(clReleaseKernel, cl_kernel)
RELEASER(clReleaseMemObject, cl_mem)
RELEASER(clReleaseEvent, cl_event)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info question, size_t size, void *answer,
                       size_t *length) {
    bool major = question == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV;
    if (shim.capability && (major || question == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)) {
        *(cl_uint *)answer = major ? shim.capability / 10 : shim.capability % 10;
        return CL_SUCCESS;
    }
    cl_int code = FORWARD(clGetDeviceInfo, device, question, size, answer, length);
    if (question == CL_DEVICE_VENDOR_ID && shim.capability) *(cl_uint *)answer = 0x10de;
    if (question == CL_DEVICE_MAX_MEM_ALLOC_SIZE && shim.buffer_limit)
        *(cl_ulong *)answer = shim.buffer_limit;
    if (question == CL_DEVICE_GLOBAL_MEM_SIZE && shim.memory) *(cl_ulong *)answer = shim.memory;
    if (question == CL_DEVICE_TYPE && shim.poses_as_gpu)
        *(cl_device_type *)answer = CL_DEVICE_TYPE_GPU;
    return code;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info question, size_t size,
                         void *answer, size_t *length) {
    cl_int code = REAL(clGetPlatformInfo)(platform, question, size, answer, length);
    if (question == CL_PLATFORM_NAME && answer && shim.hides_platform) *(char *)answer = '?';
    return code;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *code) {
    return CREATE(clCreateContext, properties, count, devices, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code) {
    return CREATE(clCreateCommandQueue, context, device, properties);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code) {
    shim.compilations++;
    return CREATE(clCreateProgramWithSource, context, count, texts, lengths);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *codes, cl_int *code) {
    return CREATE(clCreateProgramWithBinary, context, count, devices, lengths, binaries, codes);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
    if (strstr(options, "-DTENSOR_CORES=1")) {
        if (shim.refuses_ptx) return CL_BUILD_PROGRAM_FAILURE;
        options = "-cl-std=CL1.2 -w -DTENSOR_CORES=0";
    }
    return FORWARD(clBuildProgram, program, count, devices, options, notify, data);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code) {
    return CREATE(clCreateKernel, program, name);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *contents,
                      cl_int *code) {
    if (shim.buffer_limit && size > shim.buffer_limit) return shim_refuse(code);
    return CREATE(clCreateBuffer, context, flags, size, contents);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return FORWARD(clSetKernelArg, kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group,
                              cl_uint count, const cl_event *after, cl_event *done) {
    char name[64];
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (shim.slow_kernel && strcmp(name, shim.slow_kernel) == 0) usleep(10000);
    cl_int code = FORWARD(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, items, group,
                          count, after, done);
    shim.launches++;
    shim.live_objects += done && code == CL_SUCCESS;
    return code;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *to, cl_uint count, const cl_event *after,
                           cl_event *done) {
    cl_int code =
        FORWARD(clEnqueueReadBuffer, queue, buffer, blocking, offset, size, to, count, after, done);
    shim.reads++;
    for (int ms = 0; shim.favours_caller && omp_get_thread_num() > 0 && ms < 200; ms++)
        usleep(1000);
    if (shim.flips_a_bit_of_reads_from && size >= shim.flips_a_bit_of_reads_from &&
        (!shim.flips_a_bit_of_reads_below || size < shim.flips_a_bit_of_reads_below))
        *(unsigned char *)to ^= 1;
    for (size_t i = 0; shim.inverts_reads && i < size; i++) ((unsigned char *)to)[i] ^= 0xff;
    return code;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count,
                           const cl_event *after, cl_event *done) {
    return FORWARD(clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset, size, count,
                   after, done);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    shim.waits++;
    return FORWARD(clWaitForEvents, count, events);
}

/* It is never failed: the back end calls it only to clean up, and must be able to rely on it. */
cl_int clFinish(cl_command_queue queue) {
    shim.waits++;
    return REAL(clFinish)(queue);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif
