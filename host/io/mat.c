#include "io/mat.h"

#include <dlfcn.h>
#include <matio.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/util.h"
#include "io/folder.h"
#include "irisbatch/gallery.h"

enum { MAX_FILE_BYTES = 1 << 30, HEADER_BYTES = 128, TAG_BYTES = 8 };

/* matio is loaded on demand; CMakeLists.txt says why. */
struct irb_mat {
    mat_t *file;
    bool is_hdf5;
    void *library;
    __typeof__(Mat_LogInitFunc) *set_log;
    __typeof__(Mat_Open) *open;
    __typeof__(Mat_Close) *close;
    __typeof__(Mat_VarReadNextInfo) *describe_next;
    __typeof__(Mat_VarReadInfo) *describe;
    __typeof__(Mat_VarReadDataAll) *read;
    __typeof__(Mat_VarFree) *release;
};

static irb_status load_matio(irb_mat *mat, irb_error *error) {
    void *library = mat->library = dlopen(IRB_MATIO_SONAME, RTLD_LAZY | RTLD_NODELETE);
    if (library && (mat->set_log = dlsym(library, "Mat_LogInitFunc")) &&
        (mat->open = dlsym(library, "Mat_Open")) && (mat->close = dlsym(library, "Mat_Close")) &&
        (mat->describe_next = dlsym(library, "Mat_VarReadNextInfo")) &&
        (mat->describe = dlsym(library, "Mat_VarReadInfo")) &&
        (mat->read = dlsym(library, "Mat_VarReadDataAll")) &&
        (mat->release = dlsym(library, "Mat_VarFree")))
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "MATLAB files need " IRB_MATIO_SONAME
                    " (%s); on Debian or Ubuntu, apt install libmatio%s",
                    dlerror(), strrchr(IRB_MATIO_SONAME, '.') + 1);
}

static irb_status damaged(const char *cause, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "the MATLAB file is damaged (%s)", cause);
}

static uint32_t word_at(const char *bytes, bool big_endian) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

/* matio makes room for every item of a cell array or structure, whatever the file holds. */
static bool has_room_for_items(const char *variable, size_t size, bool big_endian) {
    enum { FLAGS = 16, DIMENSION_BYTES = 28, DIMENSIONS = 32, FEW = 1 << 16 };
    if (size < DIMENSIONS) return true;
    int class = word_at(variable + FLAGS, big_endian) & 0xff;
    if (class > MAT_C_OBJECT && class != MAT_C_FUNCTION) return true;
    size_t end = MIN(size, DIMENSIONS + (size_t)word_at(variable + DIMENSION_BYTES, big_endian));
    double items = 1;
    for (size_t at = DIMENSIONS; at + 4 <= end; at += 4)
        items *= word_at(variable + at, big_endian);
    return items <= FEW || items <= word_at(variable + 4, big_endian);
}

/* After its tag a variable has flags, dimensions and a name. matio allocates whatever they claim.
 */
static bool starts_modestly(const char *variable, size_t size, bool big_endian) {
    enum { PARTS = 3, FLAG_BYTES = 8, MAX_PART_BYTES = 4096 };
    for (size_t part = 0, at = TAG_BYTES; part < PARTS && at + TAG_BYTES <= size; part++) {
        bool within_tag = word_at(variable + at, big_endian) >> 16;
        uint32_t length = within_tag ? 0 : word_at(variable + at + 4, big_endian);
        if (length > MAX_PART_BYTES || (part == 0 && length != FLAG_BYTES)) return false;
        at += TAG_BYTES + irb_round_up(length, TAG_BYTES);
    }
    return has_room_for_items(variable, size, big_endian);
}

static bool inflates(const char *bytes, uint32_t size, bool big_endian) {
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = size};
    int state = inflateInit(&stream);
    for (bool first = true; state == Z_OK; first = false) {
        char piece[1 << 15];
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        state = inflate(&stream, Z_NO_FLUSH);
        if (first && !starts_modestly(piece, stream.total_out, big_endian)) state = Z_DATA_ERROR;
    }
    inflateEnd(&stream);
    return state == Z_STREAM_END;
}

/* matio can miss both a short file and a bad checksum, so each variable is checked first. */
static irb_status check_variables(const char *bytes, size_t size, bool big_endian,
                                  irb_error *error) {
    size_t at = HEADER_BYTES;
    do {
        const char *variable = bytes + at;
        if (size - at < TAG_BYTES) return damaged("cut short", error);
        uint32_t type = word_at(variable, big_endian);
        size_t length = word_at(variable + 4, big_endian);
        if (length > size - at - TAG_BYTES) return damaged("cut short", error);
        bool sound =
            type == MAT_T_COMPRESSED
                ? inflates(variable + TAG_BYTES, length, big_endian)
                : type == MAT_T_MATRIX && starts_modestly(variable, TAG_BYTES + length, big_endian);
        if (!sound) return damaged("a variable cannot be decoded", error);
        at += TAG_BYTES + length;
    } while (at < size);
    return IRB_OK;
}

static irb_status check_file(const char *path, bool *is_hdf5, irb_error *error) {
    g_autofree char *bytes = NULL;
    size_t size;
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, &bytes, &size, error));
    /* The header ends with the version and "MI", as 16-bit numbers in the writer's byte order. */
    const char *mark = size >= HEADER_BYTES ? bytes + HEADER_BYTES - 4 : "none";
    if (memcmp(mark, "\0\1IM", 4) == 0) return check_variables(bytes, size, false, error);
    if (memcmp(mark, "\1\0MI", 4) == 0) return check_variables(bytes, size, true, error);
    if ((*is_hdf5 = memcmp(mark, "\0\2IM", 4) == 0)) return IRB_OK; /* v7.3: HDF5 checks it */
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "not a MATLAB file of version 5 to 7.3; from Octave, save with -v7");
}

static void ignore_log(int level, char *message) {
    (void)level, (void)message;
}

irb_status irb_mat_open(const char *path, irb_mat **mat, irb_error *error) {
    *mat = NULL;
    g_autoptr(irb_mat) made = g_new0(irb_mat, 1);
    IRB_TRY(check_file(path, &made->is_hdf5, error));
    IRB_TRY(load_matio(made, error));
    made->set_log("irisbatch", (void *)ignore_log); /* later releases make `message` const */
    made->file = made->open(path, MAT_ACC_RDONLY);
    /* A broken v7.3 file opens all the same, and seems empty. */
    matvar_t *first = made->file ? made->describe_next(made->file) : NULL;
    if (!first) return damaged("no variable can be read", error);
    made->release(first);
    *mat = g_steal_pointer(&made);
    return IRB_OK;
}

void irb_mat_close(irb_mat *mat) {
    if (!mat) return;
    if (mat->file) mat->close(mat->file);
    if (mat->library) dlclose(mat->library);
    g_free(mat);
}

static irb_status check_matrix(const matvar_t *variable, irb_error *error) {
    bool numeric = variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64;
    if (!numeric || variable->isComplex || variable->rank != 2 || !variable->dims)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "not a full, real, two-dimensional matrix");
    double bits = (double)variable->dims[0] * variable->dims[1];
    if (bits >= 1 && bits <= IRB_MAX_BITS) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it is %zu x %zu, but a template has 1 to %d bits",
                    variable->dims[0], variable->dims[1], IRB_MAX_BITS);
}

static double item_at(const matvar_t *variable, size_t index) {
    const void *data = variable->data;
    if (variable->class_type == MAT_C_DOUBLE) return ((const double *)data)[index];
    if (variable->class_type == MAT_C_SINGLE) return ((const float *)data)[index];
    switch (variable->data_size) {
    case 1: return ((const uint8_t *)data)[index];
    case 2: return ((const int16_t *)data)[index];
    case 4: return ((const int32_t *)data)[index];
    default: return ((const int64_t *)data)[index];
    }
}

static irb_status take_bits(const matvar_t *variable, irb_mat_bits *matrix, irb_error *error) {
    size_t count = variable->dims[0] * variable->dims[1];
    *matrix = (irb_mat_bits){variable->dims[0], variable->dims[1], g_malloc(count)};
    for (size_t i = 0; i < count; i++) {
        double value = item_at(variable, i);
        if (value != 0 && value != 1)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "it holds %g where 0 or 1 belongs", value);
        matrix->bits[i] = value == 1;
    }
    return IRB_OK;
}

irb_status irb_mat_read_bits(irb_mat *mat, const char *name, irb_mat_bits *matrix,
                             irb_error *error) {
    *matrix = (irb_mat_bits){0};
    matvar_t *variable = mat->describe(mat->file, name);
    if (!variable) return IRB_OK;
    /* matio 1.5.23 cannot read the class that h5py writes. HDF5 converts any number to double. */
    if (variable->class_type == MAT_C_EMPTY && mat->is_hdf5) {
        variable->class_type = MAT_C_DOUBLE;
        variable->data_type = MAT_T_DOUBLE;
    }
    irb_status status = check_matrix(variable, error);
    if (status == IRB_OK)
        status = mat->read(mat->file, variable) == 0 && variable->data
                     ? take_bits(variable, matrix, error)
                     : damaged("its values cannot be read", error);
    mat->release(variable);
    return irb_blame(name, status, error);
}

void irb_mat_bits_clear(irb_mat_bits *matrix) {
    g_free(matrix->bits);
    *matrix = (irb_mat_bits){0};
}
