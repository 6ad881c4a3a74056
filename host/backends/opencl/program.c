/* Building programs, by way of the cache. */
#include <stdio.h>

#include "backends/opencl/runtime.h"
#include "base/memory.h"
#include "base/util.h"

static cl_program load_binary(const irb_cl *cl, uint64_t key, const char *options) {
    size_t size;
    IRB_AUTOFREE unsigned char *binary = irb_cl_cache_load(key, &size);
    if (!binary) return NULL;
    cl_program program = clCreateProgramWithBinary(cl->context, 1, &cl->device, &size,
                                                   (const unsigned char **)&binary, NULL, NULL);
    if (program && clBuildProgram(program, 1, &cl->device, options, NULL, NULL) == CL_SUCCESS)
        return program;
    irb_cl_release_program(program);
    return NULL;
}

static void store_binary(cl_program program, uint64_t key) {
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    IRB_AUTOFREE unsigned char *binary = size ? irb_alloc_zeros(size, 1) : NULL;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        irb_cl_cache_store(key, binary, size);
}

static irb_status explain_failure(const irb_cl *cl, cl_program program, irb_error *error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    IRB_AUTOFREE char *log = irb_alloc_zeros(size + 1, 1);
    if (!log) return IRB_OUT_OF_MEMORY(error);
    clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return IRB_FAIL(error, IRB_ERROR_DEVICE, "the driver could not compile the kernels: %s", log);
}

irb_status irb_cl_build(const irb_cl *cl, const char *source, const char *options,
                        cl_program *program, irb_error *error) {
    /* Some drivers print their warnings on standard error. */
    char all_options[32 + IRB_CL_OPTIONS_BYTES];
    snprintf(all_options, sizeof all_options, "-cl-std=CL1.2 -w %s", options);
    uint64_t key = irb_cl_cache_key(cl, source, all_options);
    *program = load_binary(cl, key, all_options);
    if (*program) return IRB_OK;

    cl_int code;
    *program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &code);
    IRB_TRY(irb_cl_check(code, "clCreateProgramWithSource", error));
    code = clBuildProgram(*program, 1, &cl->device, all_options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE) return explain_failure(cl, *program, error);
    IRB_TRY(irb_cl_check(code, "clBuildProgram", error));
    store_binary(*program, key);
    return IRB_OK;
}
