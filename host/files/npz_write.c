/* libzip pulls each array through one callback, and pushes the archive through another. */
#include <string.h>
#include <zip.h>

#include "base/util.h"
#include "files/npz.h"

/* Noon on 1 January 1980, the first day that a zip file can name. */
enum { DOS_TIME = 12 << 11, DOS_DATE = 1 << 5 | 1 };

typedef struct archive {
    const char *path;
    FILE *stream;
    irb_status status; /* the first failure in a callback */
    irb_error *error;
} archive;

typedef struct member {
    archive *archive;
    irb_npz_entry entry;
    char header[IRB_NPY_HEADER_BYTES];
    uint64_t header_bytes, size, position;
} member;

static zip_int64_t fail(archive *file, irb_status status) {
    if (file->status == IRB_OK) file->status = status;
    return -1;
}

static zip_int64_t report_error(int code, void *data, zip_uint64_t size) {
    zip_error_t error;
    zip_error_init(&error);
    zip_error_set(&error, code, ENOENT);
    return zip_error_to_data(&error, data, size);
}

static bool has_text(const irb_npz_source *source) {
    return source->texts || source->text;
}

static const char *text_at(const irb_npz_source *source, size_t index) {
    const char *text = source->texts ? source->texts[index] : source->text(source->context, index);
    return text ? text : "";
}

static irb_status measure_text(irb_npz_entry *entry, irb_error *error) {
    size_t longest = 1, count = irb_npy_count(&entry->type);
    for (size_t i = 0; i < count; i++) {
        const char *text = text_at(&entry->source, i);
        if (!g_utf8_validate(text, -1, NULL))
            return IRB_FAIL(error, IRB_ERROR_INPUT, "item %zu of %s is not UTF-8", i, entry->name);
        size_t length = g_utf8_strlen(text, -1);
        longest = IRB_MAX(longest, length);
    }
    entry->type.item_bytes = longest * sizeof(gunichar);
    return IRB_OK;
}

static void fill_text(const irb_npz_entry *entry, uint64_t offset, char *bytes, size_t size) {
    size_t item_bytes = entry->type.item_bytes;
    g_autofree gunichar *item = g_malloc(item_bytes);
    for (size_t done = 0; done < size;) {
        const char *text = text_at(&entry->source, (offset + done) / item_bytes);
        gunichar *next = memset(item, 0, item_bytes);
        for (; *text; text = g_utf8_next_char(text)) *next++ = g_utf8_get_char(text);
        size_t within = (offset + done) % item_bytes;
        size_t part = IRB_MIN(item_bytes - within, size - done);
        memcpy(bytes + done, (char *)item + within, part);
        done += part;
    }
}

static irb_status fill(member *array, uint64_t offset, void *bytes, size_t size) {
    const irb_npz_source *source = &array->entry.source;
    irb_error *error = array->archive->error;
    if (source->fill) return source->fill(source->context, offset, bytes, size, error);
    if (source->spool) {
        bool ready = offset || (!ferror(source->spool) && fseeko(source->spool, 0, SEEK_SET) == 0);
        if (ready && fread(bytes, 1, size, source->spool) == size) return IRB_OK;
        return IRB_WRITE_FAILED(error, array->archive->path);
    }
    if (has_text(source))
        fill_text(&array->entry, offset, bytes, size);
    else
        memcpy(bytes, (const char *)source->data + offset, size);
    return IRB_OK;
}

static zip_int64_t read_member(member *array, void *bytes, size_t size) {
    size = IRB_MIN(size, array->size - array->position);
    if (array->position < array->header_bytes) {
        size = IRB_MIN(size, array->header_bytes - array->position);
        memcpy(bytes, array->header + array->position, size);
    } else if (size) {
        irb_status status = fill(array, array->position - array->header_bytes, bytes, size);
        if (status != IRB_OK) return fail(array->archive, status);
    }
    array->position += size;
    return size;
}

static zip_int64_t member_callback(void *context, void *data, zip_uint64_t size,
                                   zip_source_cmd_t command) {
    member *array = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_OPEN: array->position = 0; return 0;
    case ZIP_SOURCE_READ: return read_member(array, data, size);
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE, .size = array->size};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR: return report_error(ZIP_ER_INTERNAL, data, size);
    default: return 0;
    }
}

static zip_int64_t archive_callback(void *context, void *data, zip_uint64_t size,
                                    zip_source_cmd_t command) {
    archive *file = context;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    /* This failure, with this error, tells libzip that the archive is new. */
    case ZIP_SOURCE_STAT: return -1;
    case ZIP_SOURCE_ERROR: return report_error(ZIP_ER_READ, data, size);
    case ZIP_SOURCE_TELL_WRITE: return ftello(file->stream);
    case ZIP_SOURCE_WRITE:
        if (fwrite(data, 1, size, file->stream) == size) return size;
        return fail(file, IRB_WRITE_FAILED(file->error, file->path));
    case ZIP_SOURCE_SEEK_WRITE:
        if (fseeko(file->stream, seek->offset, seek->whence) == 0) return 0;
        return fail(file, IRB_WRITE_FAILED(file->error, file->path));
    default: return 0;
    }
}

static irb_status prepare_member(member *array, irb_error *error) {
    irb_npz_entry *entry = &array->entry;
    if (has_text(&entry->source)) IRB_TRY(measure_text(entry, error));
    array->header_bytes = irb_npy_header(&entry->type, array->header);
    array->size = array->header_bytes + irb_npy_count(&entry->type) * entry->type.item_bytes;
    return IRB_OK;
}

static bool add_member(zip_t *zip, member *array) {
    g_autofree char *name = g_strconcat(array->entry.name, ".npy", NULL);
    zip_source_t *source = zip_source_function(zip, member_callback, array);
    zip_int64_t index = source ? zip_file_add(zip, name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    /* Unzipped arrays stay private. */
    return zip_file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX, 0100600u << 16) == 0 &&
           zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(zip, index, DOS_TIME, DOS_DATE, 0) == 0;
}

static irb_status write_archive(archive file, const irb_npz_entry *entries, size_t count) {
    g_autofree member *arrays = g_new(member, count);
    for (size_t i = 0; i < count; i++) {
        arrays[i] = (member){.archive = &file, .entry = entries[i]};
        IRB_TRY(prepare_member(&arrays[i], file.error));
    }
    zip_source_t *sink = zip_source_function_create(archive_callback, &file, NULL);
    zip_t *zip = sink ? zip_open_from_source(sink, ZIP_CREATE, NULL) : NULL;
    if (!zip) {
        zip_source_free(sink);
        return IRB_OUT_OF_MEMORY(file.error);
    }
    size_t added = 0;
    while (added < count && add_member(zip, &arrays[added])) added++;
    if (added == count && zip_close(zip) == 0) return file.status;
    if (file.status == IRB_OK)
        file.status = IRB_FAIL(file.error, IRB_ERROR_OUTPUT, "cannot write %s: %s", file.path,
                               zip_strerror(zip));
    zip_discard(zip);
    return file.status;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* A zip file is written with seeks, which a pipe does not allow. */
static irb_status write_through_spool(irb_output *output, const irb_npz_entry *entries,
                                      size_t count, irb_error *error) {
    g_autoptr(FILE) spool = NULL;
    IRB_TRY(irb_output_spool(output->path, &spool, error));
    IRB_TRY(write_archive((archive){output->path, spool, IRB_OK, error}, entries, count));
    if (fseeko(spool, 0, SEEK_SET) != 0) return IRB_WRITE_FAILED(error, output->path);
    char bytes[BUFSIZ];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, spool));)
        IRB_TRY(irb_output_write(output, bytes, size, error));
    return ferror(spool) ? IRB_WRITE_FAILED(error, output->path) : IRB_OK;
}

irb_status irb_npz_save(const char *path, irb_access access, const irb_npz_entry *entries,
                        size_t count, irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, access, error));
    if (output.target)
        IRB_TRY(write_archive((archive){path, output.stream, IRB_OK, error}, entries, count));
    else
        IRB_TRY(write_through_spool(&output, entries, count, error));
    return irb_output_commit(&output, error);
}
