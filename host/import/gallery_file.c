#include "import/gallery_file.h"

#include <inttypes.h>
#include <omp.h>

#include "base/parallel.h"
#include "base/util.h"
#include "files/folder.h"
#include "import/keys.h"
#include "import/layout.h"
#include "import/output_kind.h"

enum { FORMAT_VERSION = 1 };
enum { WORTH_A_THREAD = 1 << 20 }; /* bytes of masks */

const char *const irb_field_keys[IRB_FIELDS] = {
    [IRB_NAME] = "names", [IRB_LABEL] = "labels", [IRB_SIDE] = "sides", [IRB_SESSION] = "sessions"};

bool irb_is_gallery_file(const irb_container *file) {
    return file->kind == IRB_CONTAINER_NPZ && irb_container_find(file, "codes") &&
           (irb_container_find(file, "format_version") || irb_container_find(file, "angles"));
}

static irb_status lay_out(const irb_npy_type *type, irb_layout *layout, irb_error *error) {
    irb_axes axes = irb_layout_start(layout, type, 0);
    layout->packed = true;
    if (type->kind == 'u' && type->item_bytes == 1 &&
        irb_layout_fit_order(layout, &axes, axes.count == 2 ? "ra" : "pra"))
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "a packed gallery needs it as uint8, of (templates, planes, rings, bytes)");
}

static irb_status create_gallery(irb_npz *npz, const irb_layout *codes, uint64_t memory,
                                 irb_gallery **gallery, irb_error *error) {
    int64_t angles = 0;
    IRB_TRY(irb_npz_integers(npz, "angles", &angles, 1, error));
    if (angles < 1 || angles > INT32_MAX || irb_divide_up(angles, 8) != codes->angles.size)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "angles is %" PRId64 ", which does not fit packed rows of %zu bytes",
                        angles, codes->angles.size);
    irb_shape shape = irb_layout_shape(codes);
    shape.angles = angles;
    return irb_gallery_create_within(shape, codes->templates.size, memory, gallery, error);
}

/* The codes and the masks, which a thread each can read and checksum. */
typedef struct {
    irb_gallery *gallery;
    irb_array *arrays[2];
    irb_layout layouts[2];
    const irb_observer *observer;
    uint64_t done; /* templates, of the array that the caller's thread is reading */
    _Atomic bool stopped;
} bit_arrays;

/* The caller's thread goes on reporting while it waits for the other, so that it can cancel. */
static bool report(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    bit_arrays *bits = context;
    if (irb_progress(bits->observer, bits->done, bits->gallery->count, NULL) != IRB_OK)
        bits->stopped = true;
    return !bits->stopped;
}

static bool show_progress(void *context, uint64_t done, uint64_t total) {
    bit_arrays *bits = context;
    if (omp_get_thread_num() != 0) return !bits->stopped;
    bits->done = done;
    return report(bits, done, total);
}

static irb_status read_bits(void *context, size_t array, int thread, irb_error *error) {
    (void)thread;
    bit_arrays *bits = context;
    irb_status status =
        irb_layout_read(&bits->layouts[array], bits->arrays[array], bits->gallery,
                        array ? bits->gallery->masks : bits->gallery->codes, 0,
                        &(irb_observer){.progress = show_progress, .context = bits}, error);
    return irb_blame(array ? "masks" : "codes", status, error);
}

static irb_status lay_out_masks(const irb_npy_type *masks, const irb_npy_type *codes,
                                irb_layout *layout, irb_error *error) {
    IRB_TRY(lay_out(masks, layout, error));
    if (irb_npy_same_shape(masks, codes)) return IRB_OK;
    g_autofree char *own = irb_npy_shape_text(masks), *wanted = irb_npy_shape_text(codes);
    return IRB_FAIL(error, IRB_ERROR_INPUT, "its shape is %s, but the codes' is %s", own, wanted);
}

irb_status irb_gallery_file_read(const irb_container *file, const irb_load_options *options,
                                 irb_gallery **gallery, irb_error *error) {
    irb_npz *npz = file->source;
    const irb_entry entry = {.codes = irb_container_find(file, "codes")};
    IRB_TRY(irb_npz_check_version(npz, FORMAT_VERSION, error));
    g_autoptr(irb_npz) second = NULL;
    g_auto(irb_array) codes = {0}, masks = {0};
    bit_arrays bits = {.arrays = {&codes, &masks}, .observer = &options->observer};
    IRB_TRY(irb_npz_array(npz, "codes", &codes, error));
    IRB_TRY(irb_blame("codes", lay_out(&codes.type, &bits.layouts[0], error), error));
    IRB_TRY(create_gallery(npz, &bits.layouts[0], options->memory, gallery, error));
    irb_gallery *made = bits.gallery = *gallery;

    bool masked = irb_npz_has(npz, "masks");
    bool apart = masked && codes.count >= WORTH_A_THREAD &&
                 irb_thread_count(&(irb_run_options){.threads = options->threads}) > 1;
    if (apart) IRB_TRY(irb_npz_open_again(npz, &second, error));
    if (masked) {
        IRB_TRY(irb_npz_array(apart ? second : npz, "masks", &masks, error));
        IRB_TRY(irb_blame("masks", lay_out_masks(&masks.type, &codes.type, &bits.layouts[1], error),
                          error));
    } else {
        if (!options->trust_input)
            IRB_TRY(irb_entry_check_no_stray_masks(file, &entry, codes.count, error));
        for (size_t i = 0; i < made->count; i++) irb_gallery_unmask(made, i);
    }
    irb_observer waiting = {.progress = report, .context = &bits};
    IRB_TRY(irb_parallel_for(1 + masked, 1 + apart, read_bits, &bits, &waiting, error));
    return irb_gallery_read_details(made, file, entry.codes, options, error);
}

irb_npy_type irb_packed_type(irb_shape shape, size_t count) {
    return IRB_NPY_TYPE('u', 1, count, shape.planes, shape.rings, irb_divide_up(shape.angles, 8));
}

static void add_entry(GArray *entries, irb_npz_entry entry) {
    g_array_append_val(entries, entry);
}

static irb_npz_entry text_entry(const char *name, const char *const *text) {
    return (irb_npz_entry){name, {.kind = 'U'}, {.texts = text}};
}

/* What is as it would be by default is left out. */
static void add_provenance(GArray *entries, const irb_gallery *gallery) {
    static const char *const whole_rotation = "whole";
    static const int64_t yes = 1;
    if (gallery->origin) add_entry(entries, text_entry("origin", &gallery->origin));
    if (gallery->rotation == IRB_ROTATE_WHOLE)
        add_entry(entries, text_entry("rotation", &whole_rotation));
    if (gallery->trusted) add_entry(entries, irb_npz_integer_entry("trusted", &yes));
}

const char *irb_repeat_name(const irb_gallery *originals, size_t repeats, size_t item,
                            GString *name) {
    irb_name_buffer buffer;
    g_string_assign(name, irb_gallery_name(originals, item / repeats, &buffer));
    if (repeats > 1) g_string_append_printf(name, "#%zu", item % repeats);
    return name->str;
}

typedef struct text_column {
    const irb_packed_gallery *gallery;
    int column;
    GString *name;
} text_column;

static const char *item_text(void *context, size_t item) {
    const text_column *c = context;
    const irb_gallery *originals = c->gallery->originals;
    size_t repeats = c->gallery->repeats;
    return c->column == IRB_NAME ? irb_repeat_name(originals, repeats, item, c->name)
                                 : irb_gallery_text(originals, c->column, item / repeats);
}

irb_status irb_packed_gallery_save(const irb_packed_gallery *gallery, const char *path,
                                   irb_error *error) {
    IRB_TRY(irb_output_check_kind(path, IRB_OUTPUT_GALLERY, error));
    const irb_gallery *originals = gallery->originals;
    const int64_t version = FORMAT_VERSION, angles = originals->shape.angles,
                  shifts = originals->shifts;
    size_t count = originals->count * gallery->repeats;
    irb_npy_type rows = irb_packed_type(originals->shape, count);
    const irb_npz_entry always[] = {
        irb_npz_integer_entry("format_version", &version),
        irb_npz_integer_entry("angles", &angles),
        irb_npz_integer_entry("shifts", &shifts),
        {"codes", rows, gallery->codes},
        {"masks", rows, gallery->masks},
    };
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(irb_npz_entry));
    g_array_append_vals(entries, always, IRB_LENGTH(always));

    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    text_column columns[IRB_MAX_COLUMNS];
    for (int c = 0; c < originals->columns; c++) {
        if (c != IRB_NAME && !originals->text[c]) continue;
        char *key = c < IRB_FIELDS
                        ? g_strdup(irb_field_keys[c])
                        : g_strconcat(IRB_COLUMN_PREFIX, originals->column_names[c], NULL);
        g_ptr_array_add(keys, key);
        columns[c] = (text_column){gallery, c, name};
        irb_npz_source texts = {.text = item_text, .context = &columns[c]};
        add_entry(entries, (irb_npz_entry){key, IRB_NPY_TYPE('U', 0, count), texts});
    }
    add_provenance(entries, originals);
    for (size_t i = 0; i < IRB_LENGTH(gallery->extras) && gallery->extras[i].name; i++)
        add_entry(entries, gallery->extras[i]);
    return irb_npz_save(path, IRB_PRIVATE, (irb_npz_entry *)entries->data, entries->len, error);
}

static const char *failure_text(void *gallery, size_t index) {
    irb_failure failure = ((const irb_gallery *)gallery)->failures[index / 2];
    return index % 2 ? failure.reason : failure.name;
}

irb_status irb_gallery_save(const irb_gallery *gallery, const char *path, irb_error *error) {
    irb_packed_gallery packed = {gallery, 1, .codes.data = gallery->codes,
                                 .masks.data = gallery->masks};
    if (gallery->failure_count)
        packed.extras[0] = (irb_npz_entry){"failures",
                                           IRB_NPY_TYPE('U', 0, gallery->failure_count, 2),
                                           {.text = failure_text, .context = (void *)gallery}};
    return irb_packed_gallery_save(&packed, path, error);
}
