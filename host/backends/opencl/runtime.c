#include "backends/opencl/runtime.h"

#include "base/util.h"

#define ERROR_CASE(constant) \
    case constant: return #constant

static const char *error_name(cl_int code) {
    switch (code) {
        ERROR_CASE(CL_DEVICE_NOT_FOUND);
        ERROR_CASE(CL_DEVICE_NOT_AVAILABLE);
        ERROR_CASE(CL_COMPILER_NOT_AVAILABLE);
        ERROR_CASE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        ERROR_CASE(CL_OUT_OF_RESOURCES);
        ERROR_CASE(CL_OUT_OF_HOST_MEMORY);
        ERROR_CASE(CL_BUILD_PROGRAM_FAILURE);
        ERROR_CASE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        ERROR_CASE(CL_INVALID_VALUE);
        ERROR_CASE(CL_INVALID_DEVICE);
        ERROR_CASE(CL_INVALID_CONTEXT);
        ERROR_CASE(CL_INVALID_COMMAND_QUEUE);
        ERROR_CASE(CL_INVALID_MEM_OBJECT);
        ERROR_CASE(CL_INVALID_BINARY);
        ERROR_CASE(CL_INVALID_BUILD_OPTIONS);
        ERROR_CASE(CL_INVALID_PROGRAM_EXECUTABLE);
        ERROR_CASE(CL_INVALID_KERNEL_NAME);
        ERROR_CASE(CL_INVALID_ARG_INDEX);
        ERROR_CASE(CL_INVALID_ARG_SIZE);
        ERROR_CASE(CL_INVALID_KERNEL_ARGS);
        ERROR_CASE(CL_INVALID_WORK_GROUP_SIZE);
        ERROR_CASE(CL_INVALID_WORK_ITEM_SIZE);
        ERROR_CASE(CL_INVALID_OPERATION);
        ERROR_CASE(CL_INVALID_BUFFER_SIZE);
        ERROR_CASE(CL_INVALID_GLOBAL_WORK_SIZE);
    default: return "an OpenCL error";
    }
}

irb_status irb_cl_check(cl_int code, const char *call, irb_error *error) {
    if (code == CL_SUCCESS) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "%s failed with %s (%d)", call, error_name(code),
                    code);
}

irb_status irb_cl_queue(const irb_cl *cl, cl_command_queue *queue, irb_error *error) {
    cl_int code;
    *queue = clCreateCommandQueue(cl->context, cl->device, 0, &code);
    return irb_cl_check(code, "clCreateCommandQueue", error);
}

irb_status irb_cl_kernel(cl_program program, const char *name, cl_kernel *kernel,
                         irb_error *error) {
    cl_int code;
    *kernel = clCreateKernel(program, name, &code);
    return irb_cl_check(code, "clCreateKernel", error);
}

irb_status irb_cl_buffer(const irb_cl *cl, size_t bytes, const void *contents, cl_mem *buffer,
                         irb_error *error) {
    if (bytes == 0) bytes = 1, contents = NULL; /* OpenCL has no empty buffers */
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    cl_int code;
    *buffer = clCreateBuffer(cl->context, flags, bytes, (void *)contents, &code);
    return irb_cl_check(code, "clCreateBuffer", error);
}

void irb_cl_release_program(cl_program program) {
    if (program) clReleaseProgram(program);
}

void irb_cl_release_queue(cl_command_queue queue) {
    if (queue) clReleaseCommandQueue(queue);
}

void irb_cl_release_kernel(cl_kernel kernel) {
    if (kernel) clReleaseKernel(kernel);
}

void irb_cl_release_buffer(cl_mem buffer) {
    if (buffer) clReleaseMemObject(buffer);
}

irb_status irb_cl_group_limit(const irb_cl *cl, cl_kernel kernel, size_t *limit, irb_error *error) {
    return IRB_CL_CALL(error, clGetKernelWorkGroupInfo, kernel, cl->device,
                       CL_KERNEL_WORK_GROUP_SIZE, sizeof *limit, limit, NULL);
}

irb_status irb_cl_write(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes,
                        const void *from, irb_error *error) {
    if (bytes == 0) return IRB_OK;
    IRB_TRY(IRB_CL_CALL(error, clEnqueueWriteBuffer, queue, buffer, CL_TRUE, offset, bytes, from, 0,
                        NULL, NULL));
    /* A blocking write may return once the bytes are staged, before another queue can see them. */
    return IRB_CL_CALL(error, clFinish, queue);
}

irb_status irb_cl_read(cl_command_queue queue, cl_mem buffer, size_t offset, size_t bytes, void *to,
                       irb_error *error) {
    if (bytes == 0) return IRB_OK;
    return IRB_CL_CALL(error, clEnqueueReadBuffer, queue, buffer, CL_TRUE, offset, bytes, to, 0,
                       NULL, NULL);
}

irb_status irb_cl_zero(cl_command_queue queue, cl_mem buffer, size_t bytes, irb_error *error) {
    const cl_uint zero = 0;
    IRB_TRY(IRB_CL_CALL(error, clEnqueueFillBuffer, queue, buffer, &zero, sizeof zero, 0, bytes, 0,
                        NULL, NULL));
    return IRB_CL_CALL(error, clFinish, queue);
}

irb_status irb_cl_launch(cl_command_queue queue, cl_kernel kernel, const irb_cl_argument *arguments,
                         size_t argument_count, size_t groups, size_t group_size,
                         irb_error *error) {
    for (cl_uint i = 0; i < argument_count; i++)
        IRB_TRY(
            IRB_CL_CALL(error, clSetKernelArg, kernel, i, arguments[i].size, arguments[i].value));
    size_t items = groups * group_size;
    cl_event done;
    IRB_TRY(IRB_CL_CALL(error, clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, &group_size,
                        0, NULL, &done));
    /* Only the event tells of a kernel that died. */
    irb_status status = IRB_CL_CALL(error, clWaitForEvents, 1, &done);
    if (status != IRB_OK) clFinish(queue);
    clReleaseEvent(done);
    return status;
}

uint64_t irb_cl_pace(uint64_t work, double seconds) {
    /* A short launch says little about the rate, hence the bound on growth. */
    const double launch_seconds = 0.1, most_growth = 8;
    double growth = seconds * most_growth > launch_seconds ? launch_seconds / seconds : most_growth;
    return IRB_MAX((uint64_t)((double)work * growth), 1);
}
