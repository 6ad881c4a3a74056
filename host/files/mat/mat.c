#include <dlfcn.h>
#include <string.h>

#include "files/mat/versions.h"
#include "irisbatch/gallery.h"

enum { MAX_FILE_BYTES = 1 << 30 };

irb_status irb_mat_load(const char *soname, const char *const *symbols, void **targets,
                        size_t count, irb_error *error) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_NODELETE);
    size_t found = 0;
    while (library && found < count && (targets[found] = dlsym(library, symbols[found]))) found++;
    irb_status status = IRB_OK;
    if (found < count)
        status = IRB_FAIL(error, IRB_ERROR_INPUT,
                          "this MATLAB file needs %s (%s); on Debian or Ubuntu, apt install "
                          "libmatio%s",
                          soname, dlerror(), strrchr(IRB_MATIO_SONAME, '.') + 1);
    if (library) dlclose(library);
    return status;
}

irb_status irb_mat_damaged(const char *cause, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "the MATLAB file is damaged (%s)", cause);
}

irb_status irb_mat_no_matrix(irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "not a full, real, two-dimensional matrix");
}

irb_status irb_mat_bits_create(irb_mat_bits *matrix, size_t rows, size_t columns,
                               irb_error *error) {
    double bits = (double)rows * columns;
    if (bits < 1 || bits > IRB_MAX_BITS)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it is %zu x %zu, but a template has 1 to %d bits",
                        rows, columns, IRB_MAX_BITS);
    *matrix = (irb_mat_bits){rows, columns, g_try_malloc(rows * columns)};
    return matrix->bits ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

irb_status irb_mat_bits_set(irb_mat_bits *matrix, size_t index, double value, irb_error *error) {
    if (value != 0 && value != 1)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it holds %g where 0 or 1 belongs", value);
    matrix->bits[index] = value == 1;
    return IRB_OK;
}

void irb_mat_bits_clear(irb_mat_bits *matrix) {
    g_free(matrix->bits);
    *matrix = (irb_mat_bits){0};
}

irb_status irb_mat_read(const char *path, const char *const *names, irb_mat_bits *const *matrices,
                        irb_error *error) {
    g_autofree char *bytes = NULL;
    size_t size;
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, &bytes, &size, error));
    /* The header ends with the version and "MI", as 16-bit numbers in the writer's byte order. */
    const char *mark = size >= IRB_MAT_HEADER_BYTES ? bytes + IRB_MAT_HEADER_BYTES - 4 : "none";
    if (memcmp(mark, "\0\2IM", 4) == 0) return irb_mat_v73_read(path, names, matrices, error);
    bool big_endian = memcmp(mark, "\1\0MI", 4) == 0;
    if (!big_endian && memcmp(mark, "\0\1IM", 4) != 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "not a MATLAB file of version 5 to 7.3; from Octave, save with -v7");
    IRB_TRY(irb_mat_v5_check(bytes, size, big_endian, error));
    return irb_mat_v5_read(path, names, matrices, error);
}
