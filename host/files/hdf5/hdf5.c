/* The arrays in an HDF5 file, which is also what a MATLAB file of version 7.3 is. The reader has
 * met an untrusted file, so its answers are checked before they are used. */
#include <stdio.h>
#include <string.h>

#include "files/containers/readers.h"
#include "files/hdf5/process.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_hdf5_reader, irb_hdf5_reader_release)

/* An open array, and the piece of it that came last. */
typedef struct {
    irb_hdf5_reader *reader;
    irb_hdf5_request next;
    GBytes *piece;
    size_t used;
} stream;

static irb_status nonsense(irb_error *error) {
    return IRB_HDF5_DAMAGED(error, "an array's type or size is impossible");
}

static bool is_possible(const irb_npy_type *type) {
    if (type->rank < 0 || type->rank > IRB_NPY_MAX_RANK) return false;
    double bytes = MAX(type->item_bytes, 1);
    for (int axis = 0; axis < type->rank; axis++) bytes *= type->shape[axis];
    bool length_varies = type->kind == 'S' && !type->item_bytes;
    return bytes <= 0x1p53 && (!type->kind || length_varies || irb_npy_is_readable(type));
}

static irb_status next_piece(stream *s, irb_error *error) {
    g_clear_pointer(&s->piece, g_bytes_unref);
    IRB_TRY(irb_hdf5_reader_ask(s->reader, &s->next, &s->piece, error));
    s->next.offset += g_bytes_get_size(s->piece);
    s->used = 0;
    return g_bytes_get_size(s->piece) ? IRB_OK : nonsense(error);
}

static irb_status read_stream(const irb_array *array, void *bytes, size_t size, irb_error *error) {
    stream *s = array->source;
    for (size_t done = 0, length; done < size; done += length, s->used += length) {
        if (!s->piece || s->used == g_bytes_get_size(s->piece)) IRB_TRY(next_piece(s, error));
        length = MIN(size - done, g_bytes_get_size(s->piece) - s->used);
        memcpy((char *)bytes + done, (const char *)g_bytes_get_data(s->piece, NULL) + s->used,
               length);
    }
    return IRB_OK;
}

static void close_stream(void *source) {
    g_bytes_unref(((stream *)source)->piece);
    g_free(source);
}

static irb_status fetch(void *reader, const irb_member *member, irb_array *array,
                        irb_error *error) {
    g_autoptr(GBytes) answer = NULL;
    irb_hdf5_request request = {.verb = IRB_HDF5_CHECK, .index = member->index};
    IRB_TRY(irb_hdf5_reader_ask(reader, &request, &answer, error));
    const irb_npy_type *type = g_bytes_get_data(answer, NULL);
    if (g_bytes_get_size(answer) != sizeof *type || !is_possible(type) ||
        !irb_npy_is_readable(type))
        return nonsense(error);
    stream *s = g_new(stream, 1);
    *s = (stream){.reader = reader, .next = {.verb = IRB_HDF5_READ, .index = member->index}};
    uint64_t count = irb_npy_count(type);
    *array = (irb_array){.type = *type,
                         .count = count,
                         .unread = count * type->item_bytes,
                         .source = s,
                         .read = read_stream,
                         .close = close_stream};
    return IRB_OK;
}

irb_status irb_hdf5_read(const char *path, irb_container_visitor *visit, void *context,
                         irb_error *error) {
    /* A waiting reader may have started in another folder. */
    g_autofree char *folder = g_path_is_absolute(path) ? g_strdup("") : g_get_current_dir();
    irb_hdf5_request request = {.verb = IRB_HDF5_OPEN};
    if (snprintf(request.path, sizeof request.path, "%s/%s", folder, path) >=
        (int)sizeof request.path)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its path is too long");
    g_autoptr(irb_hdf5_reader) reader = NULL;
    IRB_TRY(irb_hdf5_reader_take(&reader, error));
    g_autoptr(GBytes) answer = NULL;
    IRB_TRY(irb_hdf5_reader_ask(reader, &request, &answer, error));

    /* Its extension says whether the file is MATLAB's. */
    g_auto(irb_container) file = irb_container_new(irb_container_kind_of(path), fetch, reader);
    const irb_hdf5_entry *entries = g_bytes_get_data(answer, NULL);
    for (size_t i = 0; i < g_bytes_get_size(answer) / sizeof *entries; i++) {
        if (!memchr(entries[i].name, 0, sizeof entries[i].name) || !is_possible(&entries[i].type))
            return nonsense(error);
        irb_container_add(&file, entries[i].name);
    }
    irb_container_stack_cells(&file);
    return visit(context, &file, error);
}
