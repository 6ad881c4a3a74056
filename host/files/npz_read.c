#include <inttypes.h>
#include <sys/stat.h>
#include <zip.h>

#include "files/folder.h"
#include "files/npz.h"

enum { DEFLATE_BEST_RATIO = 1032 };

struct irb_npz {
    zip_t *zip;
    char *path;
    struct stat file; /* as it was before it was opened */
};

static irb_status open_failed(int code, irb_error *error) {
    if (code == ZIP_ER_MEMORY) return IRB_OUT_OF_MEMORY(error);
    if (code == ZIP_ER_OPEN || code == ZIP_ER_READ) return IRB_READ_FAILED(error);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "not an .npz file, or one that is damaged or cut short");
}

irb_status irb_npz_open(const char *path, irb_npz **npz, irb_error *error) {
    *npz = NULL;
    struct stat file;
    if (stat(path, &file) != 0) return IRB_READ_FAILED(error);
    if (!S_ISREG(file.st_mode))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "an .npz must be a file, not a folder or a pipe");
    /* No checksum covers the arrays' names, but each is stored twice, and this compares them. */
    int code;
    zip_t *zip = zip_open(path, ZIP_RDONLY | ZIP_CHECKCONS, &code);
    if (!zip) return open_failed(code, error);
    *npz = g_new(irb_npz, 1);
    **npz = (irb_npz){zip, g_strdup(path), file};
    return IRB_OK;
}

irb_status irb_npz_open_again(const irb_npz *npz, irb_npz **second, irb_error *error) {
    IRB_TRY(irb_npz_open(npz->path, second, error));
    struct stat now;
    if (stat(npz->path, &now) == 0 && now.st_ino == npz->file.st_ino &&
        memcmp(&now.st_mtim, &npz->file.st_mtim, sizeof now.st_mtim) == 0)
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it was replaced while it was being read");
}

void irb_npz_close(irb_npz *npz) {
    if (!npz) return;
    zip_discard(npz->zip);
    g_free(npz->path);
    g_free(npz);
}

static zip_int64_t locate(const irb_npz *npz, const char *name) {
    g_autofree char *member = g_strconcat(name, ".npy", NULL);
    return zip_name_locate(npz->zip, member, 0);
}

bool irb_npz_has(const irb_npz *npz, const char *name) {
    return locate(npz, name) >= 0;
}

char *irb_npz_name(const irb_npz *npz, size_t index) {
    const char *member = zip_get_name(npz->zip, index, 0);
    return member ? irb_path_before(member, "") : NULL;
}

static irb_status read_member(const irb_array *array, void *bytes, size_t size, irb_error *error) {
    zip_file_t *member = array->source;
    /* libzip compares the checksum only when asked to read past the end. */
    char beyond;
    if (zip_fread(member, bytes, size) == (zip_int64_t)size &&
        (array->unread || zip_fread(member, &beyond, 1) == 0))
        return IRB_OK;
    int code = zip_error_code_zip(zip_file_get_error(member));
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it is damaged (%s)",
                    code == ZIP_ER_CRC  ? "bad checksum"
                    : code == ZIP_ER_OK ? "wrong length"
                                        : zip_file_strerror(member));
}

static void close_member(void *member) {
    zip_fclose(member);
}

irb_status irb_npz_array_unnamed(irb_npz *npz, const char *name, irb_array *array,
                                 irb_error *error) {
    *array = (irb_array){.read = read_member, .close = close_member};
    zip_int64_t index = locate(npz, name);
    if (index < 0) return IRB_FAIL(error, IRB_ERROR_INPUT, "not a NumPy array");
    zip_stat_t member;
    if (zip_stat_index(npz->zip, index, 0, &member) != 0 ||
        !(array->source = zip_fopen_index(npz->zip, index, 0)))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s", zip_strerror(npz->zip));
    uint64_t ratio = member.comp_method == ZIP_CM_STORE ? 1 : DEFLATE_BEST_RATIO;
    if (member.comp_size > (uint64_t)npz->file.st_size || member.size / ratio > member.comp_size)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "it promises %" PRIu64
                        " bytes, more than the file can hold; it is damaged or cut short",
                        member.size);
    array->unread = member.size;
    return irb_array_start(array, error);
}

irb_status irb_npz_array(irb_npz *npz, const char *name, irb_array *array, irb_error *error) {
    *array = (irb_array){0};
    if (!irb_npz_has(npz, name))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has no array named '%s'", name);
    return irb_blame(name, irb_npz_array_unnamed(npz, name, array, error), error);
}

irb_status irb_npz_integers(irb_npz *npz, const char *name, int64_t *values, size_t count,
                            irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(npz, name, &array, error));
    if (array.count != count)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s: it holds %" PRIu64 " items instead of %zu",
                        name, array.count, count);
    if (array.type.fortran_order)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s: it is in Fortran order", name);
    return irb_blame(name, irb_array_read_integers(&array, values, count, error), error);
}

irb_status irb_npz_check_version(irb_npz *npz, int newest, irb_error *error) {
    int64_t version = 0;
    IRB_TRY(irb_npz_integers(npz, "format_version", &version, 1, error));
    if (version >= 1 && version <= newest) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "its format_version is %" PRId64 ", and irisbatch %s reads up to version %d%s",
                    version, irb_version(), newest,
                    version > newest ? "; use a newer release" : "");
}
