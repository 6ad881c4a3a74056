#include "import/reader.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "import/bit_checks.h"
#include "import/fitting.h"
#include "import/gallery_file.h"
#include "import/keys.h"

irb_status irb_reader_start(irb_reader *reader, const irb_load_options *options, irb_error *error) {
    *reader = (irb_reader){.options = options,
                           .names = g_ptr_array_new_with_free_func(g_free),
                           .failures = g_ptr_array_new_with_free_func(g_free)};
    for (int key = 0; key < IRB_RECORD_KEYS; key++)
        reader->records[key] = g_ptr_array_new_with_free_func(g_free);
    const char *means = options->mask_means;
    if (means && strcmp(means, "valid") != 0 && strcmp(means, "noise") != 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--mask-means is valid or noise, not '%s'", means);
    if (options->format) IRB_TRY(irb_format_find(options->format, &reader->format, error));
    return irb_layout_hints_parse(options, &reader->hints, error);
}

void irb_reader_clear(irb_reader *reader) {
    g_clear_pointer(&reader->gallery, irb_gallery_free);
    g_clear_pointer(&reader->names, g_ptr_array_unref);
    for (int key = 0; key < IRB_RECORD_KEYS; key++)
        g_clear_pointer(&reader->records[key], g_ptr_array_unref);
    g_clear_pointer(&reader->failures, g_ptr_array_unref);
}

static irb_status make_room(irb_reader *reader, irb_shape shape, size_t needed, irb_error *error) {
    irb_gallery *old = reader->gallery, *larger;
    size_t room = IRB_MAX(needed, old ? old->count + old->count / 2 : reader->expected);
    IRB_TRY(irb_gallery_create_within(shape, room, reader->options->memory, &larger, error));
    for (size_t i = 0; old && i < reader->count; i++) irb_gallery_copy_bits(larger, i, old, i);
    irb_gallery_free(old);
    reader->gallery = larger;
    return IRB_OK;
}

static irb_status grow(irb_reader *reader, irb_shape shape, size_t count, irb_error *error) {
    const irb_gallery *gallery = reader->gallery;
    if (gallery && !irb_shape_equal(shape, gallery->shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its template is " IRB_SHAPE_FORMAT
                        ", but those before it are " IRB_SHAPE_FORMAT,
                        IRB_SHAPE_VALUES(shape), IRB_SHAPE_VALUES(gallery->shape));
    IRB_TRY(irb_gallery_check_size(shape, count, error));
    if (!gallery || reader->count + count > gallery->count)
        IRB_TRY(make_room(reader, shape, reader->count + count, error));
    reader->count += count;
    return IRB_OK;
}

/* What one entry of a file gave. */
typedef struct piece {
    size_t templates;
    char *name;   /* its own name in the file, or NULL */
    char *reason; /* for a failure to enrol */
} piece;

static void piece_clear(void *pointer) {
    g_free(((piece *)pointer)->name);
    g_free(((piece *)pointer)->reason);
}

/* A file being read. */
typedef struct visit {
    irb_reader *reader;
    const char *path;
    irb_yield *yield;
    GArray *pieces;
    bool has_several;      /* its present container has several entries */
    irb_error first_blank; /* about its first container that had no codes */
} visit;

static irb_status blame_member(const irb_member *member, irb_status status, irb_error *error) {
    return *member->name ? irb_blame(member->name, status, error) : status;
}

static irb_fitting fitting_for(const irb_reader *reader, const irb_container *container,
                               const irb_member *member, const irb_array *array) {
    return (irb_fitting){.format = reader->format,
                         .hints = &reader->hints,
                         .type = &array->type,
                         .templates_last = container->kind == IRB_CONTAINER_MATLAB,
                         .from_cells = member->cells != NULL,
                         .whole_gallery = reader->whole_gallery};
}

static irb_status read_bits(const irb_reader *reader, const irb_container *container,
                            const irb_member *member, irb_layout layout, irb_array *array,
                            uint8_t *rows, size_t first, irb_error *error) {
    if (layout.packed && member->lossy)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "JPEG does not keep a template's bits; use PNG");
    if (container->kind == IRB_CONTAINER_IMAGE) {
        /* A code with greys in it is some other picture, but a mask may have been resized. */
        layout.grey = member->lossy || rows == reader->gallery->masks;
        layout.inverted ^= reader->format->black_is_one;
    }
    bool takes_long = reader->whole_gallery && layout.templates.size > 1;
    return irb_layout_read(&layout, array, reader->gallery, rows, first,
                           takes_long ? &reader->options->observer : NULL, error);
}

bool irb_reader_masks_are_noise(const irb_reader *reader) {
    const char *means = reader->options->mask_means;
    return means ? strcmp(means, "noise") == 0 : reader->format->mask_is_noise;
}

static irb_status read_masks(const irb_reader *reader, const irb_container *container,
                             const irb_member *member, size_t first, size_t count,
                             irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_container_open(container, member, &array, error));
    irb_fitting fitting = fitting_for(reader, container, member, &array);
    irb_layout layout;
    IRB_TRY(irb_fit_masks(&fitting, reader->gallery->shape, count, &layout, error));
    layout.inverted = irb_reader_masks_are_noise(reader);
    return read_bits(reader, container, member, layout, &array, reader->gallery->masks, first,
                     error);
}

/* An .npz of plain `codes` is still read as such under a --format that is meant for its probes. */
static irb_status fit_codes(const visit *file, const irb_container *container,
                            const irb_member *member, const irb_array *array, irb_layout *layout,
                            irb_error *error) {
    irb_reader *reader = file->reader;
    const char *key = irb_member_key(member);
    const irb_clues clues = {container->kind, file->path, key, &array->type,
                             reader->options->code_suffix};
    file->yield->looks_like = irb_format_recognise(&clues);
    file->yield->has_key = *key && strcmp(key, "arr_0") != 0;
    if (!reader->format) reader->format = file->yield->looks_like;

    g_autofree char *stem = irb_path_before(file->path, "");
    irb_fitting fitting = fitting_for(reader, container, member, array);
    fitting.one_of_many = file->has_several || container->kind == IRB_CONTAINER_JSON;
    fitting.plural = irb_key_is_plural(file->yield->has_key ? key : stem);
    irb_status status = irb_fit_codes(&fitting, layout, error);
    bool is_stack = reader->whole_gallery && strcmp(member->name, "codes") == 0;
    if (status != IRB_OK && is_stack && array->type.rank == 4 &&
        container->kind == IRB_CONTAINER_NPZ && *file->path) {
        fitting.format = &irb_plain;
        if ((status = irb_fit_codes(&fitting, layout, NULL)) == IRB_OK) reader->format = &irb_plain;
    }
    reader->is_plain_stack = is_stack && reader->format == &irb_plain;
    file->yield->has_no_template = status != IRB_OK && !file->pieces->len;
    return status;
}

static irb_status read_codes(const visit *file, const irb_container *container,
                             const irb_member *member, uint64_t *items, irb_error *error) {
    irb_reader *reader = file->reader;
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_container_open(container, member, &array, error));
    *items = array.count;
    irb_layout layout;
    IRB_TRY(fit_codes(file, container, member, &array, &layout, error));
    size_t first = reader->count;
    IRB_TRY(grow(reader, irb_layout_shape(&layout), layout.templates.size, error));
    return read_bits(reader, container, member, layout, &array, reader->gallery->codes, first,
                     error);
}

static irb_status go_without_masks(const visit *file, const irb_container *container,
                                   const irb_entry *entry, size_t first, uint64_t code_items,
                                   irb_error *error) {
    const irb_reader *reader = file->reader;
    const irb_load_options *options = reader->options;
    if (options->mask_key && file->yield->has_key && !options->masks && !options->mask_suffix) {
        g_autofree char *contents = irb_container_contents(container);
        return IRB_FAIL(error, IRB_ERROR_INPUT, "no masks are called '%s'; %s", options->mask_key,
                        contents);
    }
    /* One look at a file of many entries is enough. */
    if (!options->trust_input && !options->masks && first == file->yield->first)
        IRB_TRY(irb_entry_check_no_stray_masks(container, entry, code_items, error));
    for (size_t i = first; i < reader->count; i++) irb_gallery_unmask(reader->gallery, i);
    return IRB_OK;
}

static irb_status read_entry(const visit *file, const irb_container *container,
                             const irb_entry *entry, irb_error *error) {
    irb_reader *reader = file->reader;
    irb_yield *yield = file->yield;
    size_t first = reader->count;
    uint64_t items = 0;
    irb_status status = read_codes(file, container, entry->codes, &items, error);
    yield->has_no_template &= !entry->masks;
    IRB_TRY(blame_member(entry->codes, status, error));
    if (first > yield->first && yield->has_masks != (entry->masks != NULL))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "'%s' has %s mask, unlike the templates before it",
                        entry->codes->name, entry->masks ? "a" : "no");
    yield->has_masks = entry->masks != NULL;
    if (!entry->masks) return go_without_masks(file, container, entry, first, items, error);
    return blame_member(
        entry->masks,
        read_masks(reader, container, entry->masks, first, reader->count - first, error), error);
}

/* "eyes/a/iris_template/iris_codes" is the template "eyes/a". */
static char *parent_name(const irb_member *member) {
    g_autofree char *parent = g_path_get_dirname(member->name);
    if (g_str_has_suffix(parent, "/iris_template")) *strrchr(parent, '/') = '\0';
    return strcmp(parent, ".") == 0 ? NULL : irb_text_from_bytes(parent);
}

/* A plain template may be a record, with its own name and label beside its bits. */
static void read_record(irb_reader *reader, const irb_container *container, const irb_entry *entry,
                        piece *made) {
    if (made->templates != 1 || reader->format != &irb_plain || container->members->len == 1)
        return;
    if (!made->name)
        made->name = irb_entry_text(container, entry, (const char *[]){"name", "filename", NULL});
    for (int key = 0; key < IRB_RECORD_KEYS; key++) {
        char *text = irb_entry_text(container, entry, (const char *[]){irb_record_keys[key], NULL});
        if (text) g_ptr_array_add(reader->records[key], text);
    }
}

static irb_status no_codes(const visit *file, const irb_container *container, irb_error *error) {
    const char *key = file->reader->options->code_key;
    if (container->kind == IRB_CONTAINER_TEXT && !container->members->len)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has no rows of 0 and 1");
    if (irb_is_gallery_file(container))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "a gallery file is given by its own name");
    g_autofree char *contents = irb_container_contents(container);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "it has no array named '%s' (%s); --code-key says which holds the codes",
                    key ? key : "codes", contents);
}

static irb_status read_gallery_file(const visit *file, const irb_container *container,
                                    irb_error *error) {
    irb_reader *reader = file->reader;
    IRB_TRY(irb_gallery_file_read(container, reader->options, &reader->gallery, error));
    reader->format = &irb_plain;
    reader->is_gallery_file = reader->is_plain_stack = true;
    file->yield->has_masks = irb_container_find(container, "masks") != NULL;
    piece whole = {.templates = reader->count = reader->gallery->count};
    g_array_append_val(file->pieces, whole);
    return IRB_OK;
}

static irb_status visit_container(void *context, const irb_container *container, irb_error *error) {
    visit *file = context;
    irb_reader *reader = file->reader;
    bool is_gallery_file = irb_is_gallery_file(container);
    if (is_gallery_file && reader->whole_gallery) return read_gallery_file(file, container, error);
    g_autoptr(GArray) entries = NULL;
    IRB_TRY(irb_entries_find(container, reader->options, &entries, error));
    if (is_gallery_file) g_array_set_size(entries, 0);
    if (!entries->len && !*file->first_blank.message) no_codes(file, container, &file->first_blank);
    if (*file->first_blank.message && (entries->len || file->pieces->len))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s%s",
                        entries->len ? "the object before it is no template: " : "",
                        file->first_blank.message);

    file->has_several = entries->len > 1;
    for (guint i = 0; i < entries->len; i++) {
        const irb_entry *entry = &g_array_index(entries, irb_entry, i);
        size_t first = reader->count;
        if (!entry->failed) IRB_TRY(read_entry(file, container, entry, error));
        piece made = {reader->count - first, file->has_several ? parent_name(entry->codes) : NULL,
                      entry->failed ? irb_entry_reason(container, entry) : NULL};
        read_record(reader, container, entry, &made);
        g_array_append_val(file->pieces, made);
    }
    bool is_whole = reader->whole_gallery && file->pieces->len == 1 && entries->len == 1 &&
                    (reader->count > 1 || reader->is_plain_stack);
    if (!is_whole) return IRB_OK;
    return irb_gallery_read_details(reader->gallery, container,
                                    g_array_index(entries, irb_entry, 0).codes, reader->options,
                                    error);
}

static char *piece_name(const char *name, const piece *part, size_t within, size_t number) {
    GString *text = g_string_new(name);
    if (name) g_string_append_c(text, '/');
    if (!part->name)
        g_string_append_printf(text, "%zu", number);
    else
        g_string_append_printf(text, part->templates > 1 ? "%s/%zu" : "%s", part->name, within);
    return g_string_free(text, FALSE);
}

/* Failures to enrol are numbered with the templates, so that NAME/7 is always the file's eighth. */
static void name_pieces(const visit *file, const char *name) {
    irb_reader *reader = file->reader;
    irb_yield *yield = file->yield;
    const piece *pieces = (const piece *)file->pieces->data;
    bool has_names = false;
    for (guint i = 0; i < file->pieces->len; i++) {
        yield->failures += pieces[i].reason != NULL;
        has_names |= pieces[i].name != NULL;
    }
    bool lone = yield->templates + yield->failures == 1 && name && !reader->is_plain_stack;
    if (reader->whole_gallery && !lone && !yield->failures && !has_names) return;
    size_t number = 0;
    for (const piece *part = pieces; part < pieces + file->pieces->len; part++)
        for (size_t i = 0; i < IRB_MAX(part->templates, 1); i++, number++) {
            char *own = lone ? g_strdup(name)
                             : piece_name(reader->whole_gallery ? NULL : name, part, i, number);
            g_ptr_array_add(part->reason ? reader->failures : reader->names, own);
            if (part->reason) g_ptr_array_add(reader->failures, g_strdup(part->reason));
        }
}

/* Reads the file at `path` or, if they are given, the arrays. */
static irb_status read_source(irb_reader *reader, const char *path, const irb_container *arrays,
                              const char *name, irb_yield *yield, irb_error *error) {
    *yield = (irb_yield){.first = reader->count};
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(piece));
    g_array_set_clear_func(pieces, piece_clear);
    visit file = {.reader = reader, .path = path, .yield = yield, .pieces = pieces};
    IRB_TRY(arrays ? visit_container(&file, arrays, error)
                   : irb_container_read(path, visit_container, &file, error));
    yield->has_no_template = pieces->len == 0;
    if (yield->has_no_template)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s", file.first_blank.message);
    yield->templates = reader->count - yield->first;
    yield->format = reader->format;
    if (reader->gallery) yield->shape = reader->gallery->shape;
    name_pieces(&file, name);
    return IRB_OK;
}

irb_status irb_reader_read(irb_reader *reader, const char *path, const char *name, irb_yield *yield,
                           irb_error *error) {
    return read_source(reader, path, NULL, name, yield, error);
}

irb_status irb_reader_take(irb_reader *reader, const irb_container *arrays, irb_error *error) {
    reader->whole_gallery = true;
    return read_source(reader, "", arrays, NULL, &(irb_yield){0}, error);
}

typedef struct mask_visit {
    const irb_reader *reader;
    const irb_yield *yield;
    bool done;
} mask_visit;

static irb_status visit_masks(void *context, const irb_container *container, irb_error *error) {
    mask_visit *file = context;
    const irb_member *member = irb_masks_alone(container, file->reader->options);
    if (!member || file->done) {
        g_autofree char *contents = irb_container_contents(container);
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it is not one array of masks (%s); see --mask-key",
                        contents);
    }
    file->done = true;
    return blame_member(member,
                        read_masks(file->reader, container, member, file->yield->first,
                                   file->yield->templates, error),
                        error);
}

irb_status irb_reader_read_masks(irb_reader *reader, const char *path, const irb_yield *yield,
                                 irb_error *error) {
    return irb_container_read(path, visit_masks, &(mask_visit){reader, yield, false}, error);
}

irb_status irb_reader_finish(irb_reader *reader, irb_gallery **gallery, irb_error *error) {
    const GPtrArray *failures = reader->failures;
    if (!reader->count)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has no templates%s%s",
                        failures->len ? ", only failures to enrol, such as: " : "",
                        failures->len ? (char *)failures->pdata[1] : "");
    irb_gallery *made = reader->gallery;
    made->count = reader->count;
    IRB_TRY(irb_reader_check_bits(reader, error));
    for (guint i = 0; i < reader->names->len; i++)
        IRB_TRY(irb_gallery_set_text(made, IRB_NAME, i, reader->names->pdata[i], error));
    IRB_TRY(irb_gallery_add_records(made, reader->records, reader->options, error));
    for (guint i = 0; i < failures->len; i += 2)
        IRB_TRY(irb_gallery_add_failure(made, failures->pdata[i], failures->pdata[i + 1], error));
    if (reader->format != &irb_plain) {
        g_autofree char *origin = g_strconcat("format ", reader->format->name, NULL);
        IRB_TRY(irb_gallery_set_origin(made, origin, error));
        irb_gallery_set_shifts(made, reader->format->shifts);
    }
    *gallery = g_steal_pointer(&reader->gallery);
    return IRB_OK;
}
