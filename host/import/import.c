#include "import/import.h"

#include "files/hdf5/process.h"
#include "files/output.h"
#include "import/labels.h"
#include "import/survey.h"

irb_status irb_import_check_options(const irb_load_options *options, irb_error *error) {
    g_auto(irb_reader) reader = {0};
    IRB_TRY(irb_reader_start(&reader, options, error));
    return irb_labels_check_options(options, error);
}

static bool must_have_masks(const irb_reader *reader) {
    const irb_load_options *options = reader->options;
    return options->masks || options->mask_suffix ||
           (reader->format->needs_masks && !options->trust_input);
}

static irb_status read_mask_file(irb_reader *reader, const irb_sources *sources,
                                 const irb_source *source, const irb_yield *yield,
                                 irb_error *error) {
    if (!source->mask) return irb_source_lacks_mask(sources, source, error);
    return irb_blame(source->mask, irb_reader_read_masks(reader, source->mask, yield, error),
                     error);
}

/* A stack of codes may lie beside masks whose name does not pair them with it. */
static irb_status check_no_masks_beside(const char *path, irb_error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    for (const char **name = (const char *[]){"masks", "mask", NULL}; *name; name++) {
        g_autofree char *beside = g_strconcat(folder, "/", *name, irb_path_extension(path), NULL);
        if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
            return irb_refuse_unpaired_mask(beside, error);
    }
    return IRB_OK;
}

static irb_naming naming_of_file(const char *path, const irb_format *format,
                                 const irb_load_options *options) {
    const char *suffix = options->code_suffix;
    if (!suffix || !irb_path_ends(path, suffix)) suffix = "";
    return (irb_naming){{irb_path_extension(path), suffix}, irb_mask_kind(format, options)};
}

static irb_status read_file(irb_input *input, irb_reader *reader, irb_error *error) {
    const irb_load_options *options = reader->options;
    const char *path = input->path;
    irb_naming naming = naming_of_file(path, &irb_plain, options);
    irb_sources_in_file(&input->sources, &naming, path);
    irb_source *source = input->sources.items;
    g_autofree char *name = irb_stem_name(source->stem);
    irb_yield yield;
    reader->whole_gallery = true;
    IRB_TRY(irb_blame(path, irb_reader_read(reader, path, name, &yield, error), error));
    input->has_masks = yield.has_masks;
    if (yield.has_masks || !yield.templates) return IRB_OK;

    input->sources.naming = naming_of_file(path, reader->format, options);
    IRB_TRY(irb_sources_pair(&input->sources, NULL, options, error));
    input->has_masks = source->mask != NULL;
    if (source->mask || must_have_masks(reader))
        return read_mask_file(reader, &input->sources, source, &yield, error);
    return options->trust_input ? IRB_OK : check_no_masks_beside(path, error);
}

/* The signs of a mask are bits that are mostly 1, and the word in its path. One sign is enough,
 * unless the file has the codes' suffix. */
static bool seems_a_mask(const irb_sources *sources, const irb_source *source,
                         const irb_gallery *gallery, size_t index) {
    uint64_t ones = irb_bit_rows_ones(irb_gallery_code(gallery, index), gallery->template_bytes);
    int signs = (ones > 0.75 * irb_shape_bits(gallery->shape)) + irb_path_says_mask(source->stem);
    return signs >= (*sources->naming.code.suffix ? 2 : 1);
}

/* A file that holds no template is passed over, which is marked by clearing its stem. If it has the
 * codes' suffix or a mask, it is an error instead. */
static irb_status read_member_of_folder(const irb_input *input, irb_source *source,
                                        irb_reader *reader, GHashTable *seen, irb_error *error) {
    const irb_sources *sources = &input->sources;
    bool has_suffix = *sources->naming.code.suffix != '\0';
    g_autofree char *name =
        has_suffix ? irb_text_from_bytes(source->stem) : irb_stem_name(source->stem);
    irb_yield yield;
    irb_status status = irb_reader_read(reader, source->code, name, &yield, error);
    if (status != IRB_OK && yield.has_no_template && !has_suffix && !source->mask) {
        g_clear_pointer(&source->stem, g_free);
        return IRB_OK;
    }
    IRB_TRY(irb_blame(source->code, status, error));

    const char *namesake = g_hash_table_lookup(seen, name);
    if (namesake)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s and %s are both named '%s'; remove one",
                        namesake, source->code, name);
    g_hash_table_insert(seen, g_steal_pointer(&name), source->code);
    if (!yield.templates || (yield.has_masks && !sources->naming.mask.suffix)) return IRB_OK;
    if (!sources->naming.mask.suffix || yield.has_masks)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s: it holds %s mask, unlike other files there",
                        source->code, yield.has_masks ? "a" : "no");
    if (input->has_masks || must_have_masks(reader))
        return read_mask_file(reader, sources, source, &yield, error);
    bool misread = !reader->options->trust_input &&
                   seems_a_mask(sources, source, reader->gallery, yield.first);
    return misread ? irb_refuse_unpaired_mask(source->code, error) : IRB_OK;
}

/* Whether the folder `masks` has a mask of the right size for the first code. */
static bool has_mask_in(const char *masks, const irb_sources *sources, const irb_folder *folder,
                        const irb_reader *reader) {
    irb_load_options options = *reader->options;
    options.masks = masks;
    g_auto(irb_sources) tried = {0};
    irb_sources_in_folder(&tried, &sources->naming, folder, reader->options);
    irb_yield mask;
    irb_shape shape = reader->gallery->shape;
    return irb_sources_pair(&tried, folder, &options, NULL) == IRB_OK && tried.items->mask &&
           irb_try_file(tried.items->mask, reader->options, reader->format, &mask, NULL) ==
               IRB_OK &&
           mask.shape.rings == shape.rings && mask.shape.angles == shape.angles;
}

/* A folder of codes may lie beside a folder of their masks: masks/, or a_masks/ for a_codes/. */
static irb_status check_no_mask_folder_beside(const irb_sources *sources, const irb_folder *folder,
                                              const irb_reader *reader, irb_error *error) {
    g_autofree char *root = g_canonicalize_filename(folder->root, NULL);
    g_autofree char *parent = g_path_get_dirname(root), *own = g_path_get_basename(root);
    g_autofree char *reworded = irb_reworded_for_masks(own);
    for (const char **name = (const char *[]){"masks", "Masks", "mask", reworded, NULL}; *name;
         name++) {
        g_autofree char *beside = g_build_filename(parent, *name, NULL);
        if (!irb_same_file(beside, root) && g_file_test(beside, G_FILE_TEST_IS_DIR) &&
            has_mask_in(beside, sources, folder, reader))
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "%s seems to hold the masks of %s; give it as --masks, or add "
                            "--trust-input to go without masks",
                            beside, folder->root);
    }
    return IRB_OK;
}

static irb_status read_folder(irb_input *input, const irb_folder *folder, irb_reader *reader,
                              irb_error *error) {
    const irb_load_options *options = reader->options;
    irb_sources *sources = &input->sources;
    irb_naming naming;
    IRB_TRY(irb_survey_folder(folder, options, &reader->format, &naming, error));
    irb_sources_in_folder(sources, &naming, folder, options);
    IRB_TRY(irb_sources_pair(sources, folder, options, error));
    input->has_masks = !naming.mask.suffix;
    for (size_t i = 0; i < sources->count; i++) input->has_masks |= sources->items[i].mask != NULL;

    reader->expected = sources->count;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < sources->count; i++) {
        IRB_TRY(irb_progress(&options->observer, i, sources->count, error));
        IRB_TRY(read_member_of_folder(input, &sources->items[i], reader, seen, error));
    }
    if (!reader->count) return IRB_OK;
    IRB_TRY(irb_account_for_leftovers(folder, sources, reader, input->has_masks, error));
    if (input->has_masks || options->trust_input) return IRB_OK;
    return check_no_mask_folder_beside(sources, folder, reader, error);
}

static void describe(const irb_input *input, const irb_reader *reader) {
    const irb_load_options *options = reader->options;
    const irb_gallery *gallery = input->gallery;
    const irb_format *format = reader->format;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "read %zu %s template%s of " IRB_SHAPE_FORMAT ", usually shifted by up to %d",
                    gallery->count, format->name, gallery->count == 1 ? "" : "s",
                    IRB_SHAPE_VALUES(gallery->shape), gallery->shifts);
    if (!input->has_masks) g_string_append(text, "; no masks were found, so every bit counts");
    if (input->has_masks && irb_reader_masks_are_noise(reader))
        g_string_append(text, "; 1 in a mask is noise");
    if (format->assumed) g_string_append_printf(text, "; assuming that %s", format->assumed);
    if (!reader->is_plain_stack) irb_note(&options->observer, "%s: %s", input->path, text->str);
    if (g_strcmp0(gallery->origin, "format usit") == 0 && gallery->rotation != IRB_ROTATE_WHOLE)
        irb_note(&options->observer,
                 "%s: USIT's hd turns all bits as one ring, and irisbatch by default each ring "
                 "alone; --rotate whole gives USIT's scores, and import records it",
                 input->path);
    if (format->matchers) irb_note(&options->observer, "%s", format->matchers);
    if (reader->failures->len)
        irb_note(&options->observer, "%s: %zu failed to enrol, such as %s (%s)", input->path,
                 gallery->failure_count, gallery->failures->name, gallery->failures->reason);
}

irb_status irb_import_read(irb_input *input, const irb_folder *folder,
                           const irb_load_options *options, irb_error *error) {
    g_auto(irb_reader) reader = {0};
    IRB_TRY(irb_reader_start(&reader, options, error));
    irb_status status =
        folder ? read_folder(input, folder, &reader, error) : read_file(input, &reader, error);
    irb_hdf5_stop_readers();
    IRB_TRY(status);

    IRB_TRY(irb_blame(input->path, irb_reader_finish(&reader, &input->gallery, error), error));
    input->is_gallery_file = reader.is_gallery_file;
    input->format = reader.format->name;
    describe(input, &reader);
    return IRB_OK;
}

char *irb_import_mask_of(const char *path, const irb_load_options *options) {
    for (int i = 0; irb_format_at(i); i++) {
        g_auto(irb_sources) sources = {0};
        irb_naming naming = naming_of_file(path, irb_format_at(i), options);
        irb_sources_in_file(&sources, &naming, path);
        if (irb_sources_pair(&sources, NULL, options, NULL) == IRB_OK && sources.items->mask)
            return g_steal_pointer(&sources.items->mask);
    }
    return NULL;
}

void irb_input_clear(irb_input *input) {
    g_clear_pointer(&input->gallery, irb_gallery_free);
    irb_sources_clear(&input->sources);
}
