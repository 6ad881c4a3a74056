/* matio reads the file, once it is known to hold none of the damage that matio would miss. */
#include <matio.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/util.h"
#include "files/mat/versions.h"

enum { TAG_BYTES = 8 };

/* Offsets in a variable. */
enum { FLAGS = 16, DIMENSION_TYPE = 24, DIMENSION_BYTES = 28, DIMENSIONS = 32 };

// clang-format off
#define SYMBOLS(X) \
    X(Mat_LogInitFunc) X(Mat_Open) X(Mat_Close) \
    X(Mat_VarReadNextInfo) X(Mat_VarReadInfo) X(Mat_VarReadDataAll) X(Mat_VarFree)
// clang-format on

static const char *const symbols[] = {SYMBOLS(IRB_NAME_OF)};

typedef union {
    struct {
        SYMBOLS(IRB_POINTER_TO)
    };
    void *symbols[IRB_LENGTH(symbols)];
} library;

static uint32_t word_at(const char *bytes, bool big_endian) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
}

/* matio loses its place after dimensions that are not whole 32-bit numbers, and makes room for
 * every item of a cell array or structure, whatever the file holds. */
static bool has_sound_dimensions(const char *variable, size_t size, bool big_endian) {
    enum { FEW = 1 << 16 };
    if (size < DIMENSIONS) return true;
    int class = word_at(variable + FLAGS, big_endian) & 0xff;
    if (class == MAT_C_OPAQUE) return true; /* it has none */
    uint32_t type = word_at(variable + DIMENSION_TYPE, big_endian);
    size_t length = word_at(variable + DIMENSION_BYTES, big_endian);
    if ((type != MAT_T_INT32 && type != MAT_T_UINT32) || length % 4 != 0) return false;
    if (class > MAT_C_OBJECT && class != MAT_C_FUNCTION) return true;
    size_t end = MIN(size, DIMENSIONS + length);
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
    return has_sound_dimensions(variable, size, big_endian);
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
irb_status irb_mat_v5_check(const char *bytes, size_t size, bool big_endian, irb_error *error) {
    size_t at = IRB_MAT_HEADER_BYTES;
    do {
        const char *variable = bytes + at;
        if (size - at < TAG_BYTES) return irb_mat_damaged("cut short", error);
        uint32_t type = word_at(variable, big_endian);
        size_t length = word_at(variable + 4, big_endian);
        if (length > size - at - TAG_BYTES) return irb_mat_damaged("cut short", error);
        bool sound =
            type == MAT_T_COMPRESSED
                ? inflates(variable + TAG_BYTES, length, big_endian)
                : type == MAT_T_MATRIX && starts_modestly(variable, TAG_BYTES + length, big_endian);
        if (!sound) return irb_mat_damaged("a variable cannot be decoded", error);
        at += TAG_BYTES + length;
    } while (at < size);
    return IRB_OK;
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

static irb_status read_matrix(const library *matio, mat_t *file, matvar_t *variable,
                              irb_mat_bits *matrix, irb_error *error) {
    bool numeric = variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64;
    if (!numeric || variable->isComplex || variable->rank != 2 || !variable->dims)
        return irb_mat_no_matrix(error);
    IRB_TRY(irb_mat_bits_create(matrix, variable->dims[0], variable->dims[1], error));
    if (matio->Mat_VarReadDataAll(file, variable) != 0 || !variable->data)
        return irb_mat_damaged("its values cannot be read", error);
    for (size_t i = 0; i < variable->dims[0] * variable->dims[1]; i++)
        IRB_TRY(irb_mat_bits_set(matrix, i, item_at(variable, i), error));
    return IRB_OK;
}

static irb_status read_file(const library *matio, mat_t *file, const char *const *names,
                            irb_mat_bits *const *matrices, irb_error *error) {
    matvar_t *variable = file ? matio->Mat_VarReadNextInfo(file) : NULL;
    if (!variable) return irb_mat_damaged("no variable can be read", error);
    matio->Mat_VarFree(variable);
    for (int i = 0; names[i]; i++) {
        if (!(variable = matio->Mat_VarReadInfo(file, names[i]))) continue;
        irb_status status = read_matrix(matio, file, variable, matrices[i], error);
        matio->Mat_VarFree(variable);
        IRB_TRY(irb_blame(names[i], status, error));
    }
    return IRB_OK;
}

static void ignore_log(int level, char *message) {
    (void)level, (void)message;
}

irb_status irb_mat_v5_read(const char *path, const char *const *names,
                           irb_mat_bits *const *matrices, irb_error *error) {
    library matio;
    IRB_TRY(irb_mat_load(IRB_MATIO_SONAME, symbols, matio.symbols, IRB_LENGTH(symbols), error));
    matio.Mat_LogInitFunc("irisbatch", (void *)ignore_log); /* later releases take a const char * */
    mat_t *file = matio.Mat_Open(path, MAT_ACC_RDONLY);
    irb_status status = read_file(&matio, file, names, matrices, error);
    if (file) matio.Mat_Close(file);
    return status;
}
