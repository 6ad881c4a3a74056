#include "import/foreign.h"

#include <string.h>

#include "base/util.h"
#include "files/image/image.h"
#include "import/bit_array.h"
#include "import/sources.h"

/* Of two rows with one name the first is preferred. Arrays come last, and count only where nothing
 * else is found, since people keep arrays beside templates of any kind. */
static const irb_format *const formats[] = {
    &irb_open_iris, &irb_usit,         &irb_masek,          &irb_osiris,
    &irb_hdbif,     &irb_sic_gen_text, &irb_sic_gen_bitmap, &irb_numpy,
};

/* How many files may fail to read before a format is ruled out. */
enum { RECOGNITION_TRIES = 8 };

const char *irb_format_name(int index) {
    for (size_t i = 0; i < IRB_LENGTH(formats); i++)
        if ((i == 0 || strcmp(formats[i]->name, formats[i - 1]->name) != 0) && index-- == 0)
            return formats[i]->name;
    return NULL;
}

static bool is_allowed(const irb_format *format, const irb_load_options *options) {
    const char *wanted = options->format;
    if (wanted && g_ascii_strcasecmp(wanted, "iris-mpc") == 0) wanted = irb_open_iris.name;
    return !wanted || g_ascii_strcasecmp(wanted, format->name) == 0;
}

static char *format_names(void) {
    GString *names = g_string_new(irb_format_name(0));
    for (int i = 1; irb_format_name(i); i++)
        g_string_append_printf(names, ", %s", irb_format_name(i));
    return g_string_free(names, FALSE);
}

irb_status irb_foreign_check_options(const irb_load_options *options, irb_error *error) {
    if (options->scales < 0) return IRB_FAIL(error, IRB_ERROR_USAGE, "--scales must be at least 1");
    for (size_t i = 0; i < IRB_LENGTH(formats); i++)
        if (is_allowed(formats[i], options)) return IRB_OK;
    g_autofree char *names = format_names();
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown --format '%s'; choose from %s",
                    options->format, names);
}

bool irb_foreign_claims(const char *path, const irb_load_options *options) {
    bool claimed = false;
    for (size_t i = 0; i < IRB_LENGTH(formats); i++) {
        g_auto(irb_sources) sources = {0};
        irb_sources_in_file(&sources, formats[i], path, options);
        claimed |= sources.count > 0;
    }
    return claimed;
}

/* A folder or a single file, being read. */
typedef struct reading {
    const char *path;
    const irb_folder *folder; /* NULL for a single file */
    const irb_load_options *options;
} reading;

/* Reads a file on trial. Sets whether it holds a template. */
static irb_status try_file(const reading *input, const irb_format *format, const char *path,
                           bool *found, irb_error *error) {
    irb_load_options silent = *input->options;
    silent.observer = (irb_observer){0};
    g_auto(irb_collector) trial = {.options = &silent, .whole_gallery = !input->folder};
    irb_status status = irb_blame(path, format->read(path, &trial, error), error);
    *found = status == IRB_OK && trial.count > 0;
    return status;
}

/* The first code that reads as a template, or NULL. The first failure is kept in `complaint`. */
static const char *find_example(const reading *input, const irb_sources *sources,
                                irb_error *complaint) {
    for (size_t i = 0, failures = 0; i < sources->count && failures < RECOGNITION_TRIES; i++) {
        bool found;
        irb_error cause;
        if (try_file(input, sources->format, sources->items[i].code, &found, &cause) != IRB_OK) {
            if (!*complaint->message) *complaint = cause;
            failures++;
        }
        if (found) return sources->items[i].code;
    }
    return NULL;
}

static irb_status nothing_found(const reading *input, irb_error *error) {
    g_autofree char *names =
        input->options->format ? g_strdup(input->options->format) : format_names();
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s: found no templates (looked for %s); --code-suffix says how codes are "
                    "named, and an .npz gallery is given by its own name",
                    input->path, names);
}

/* Fills `found` with each format that has files by their names, and returns how many do. */
static size_t find_candidates(const reading *input, irb_sources found[]) {
    size_t count = 0;
    for (size_t i = 0; i < IRB_LENGTH(formats); i++) {
        if (!is_allowed(formats[i], input->options)) continue;
        if (input->folder)
            irb_sources_in_folder(&found[count], formats[i], input->folder, input->options);
        else
            irb_sources_in_file(&found[count], formats[i], input->path, input->options);
        if (found[count].count)
            count++;
        else
            irb_sources_clear(&found[count]);
    }
    return count;
}

/* Where names leave several formats open, the files' contents decide. */
static irb_status choose_by_content(const reading *input, const irb_sources found[], size_t count,
                                    size_t *chosen, irb_error *error) {
    const char *example = NULL;
    irb_error complaint = {0}, weak_complaint = {0};
    for (size_t i = 0; i < count; i++) {
        const irb_format *format = found[i].format;
        if (example && (format == &irb_numpy || !strcmp(format->name, found[*chosen].format->name)))
            continue;
        const char *other =
            find_example(input, &found[i], found[i].suffix_guessed ? &weak_complaint : &complaint);
        if (!other) continue;
        if (example)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "%s is %s, but %s is %s; choose one with --format", example,
                            found[*chosen].format->name, other, format->name);
        example = other;
        *chosen = i;
    }
    if (example) return IRB_OK;
    if (!*complaint.message) complaint = weak_complaint;
    return *complaint.message ? IRB_FAIL(error, IRB_ERROR_INPUT, "%s", complaint.message)
                              : nothing_found(input, error);
}

static irb_status recognise(const reading *input, irb_sources *sources, irb_error *error) {
    irb_sources found[IRB_LENGTH(formats)];
    size_t count = find_candidates(input, found), chosen = 0;
    irb_status status =
        count == 1 ? IRB_OK : choose_by_content(input, found, count, &chosen, error);
    for (size_t i = 0; i < count; i++)
        if (status == IRB_OK && i == chosen)
            *sources = found[i];
        else
            irb_sources_clear(&found[i]);
    return status;
}

char *irb_foreign_mask_of(const char *path, const irb_load_options *options) {
    g_auto(irb_sources) sources = {0};
    if (recognise(&(reading){path, NULL, options}, &sources, NULL) != IRB_OK ||
        irb_sources_pair(&sources, NULL, options, NULL) != IRB_OK)
        return NULL;
    return g_steal_pointer(&sources.items[0].mask);
}

static irb_status unpaired_mask(const char *path, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s seems to be a mask, but is paired with no code; say how files pair with "
                    "--code-suffix, --mask-suffix or --masks, or add --trust-input if it is none",
                    path);
}

static bool says_mask(const char *path) {
    return g_regex_match_simple("masks?(?![a-z])", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static irb_status check_none_beside(const char *stack, irb_error *error) {
    g_autofree char *folder = g_path_get_dirname(stack);
    for (const char **name = (const char *[]){"masks.npy", "mask.npy", NULL}; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) return unpaired_mask(path, error);
    }
    return IRB_OK;
}

/* Masks under a name that nobody gave would be ignored, and every score would be wrong. */
static irb_status check_no_masks_missed(const reading *input, const irb_sources *sources,
                                        irb_error *error) {
    const irb_format *format = sources->format;
    if (!format->free_naming || sources->items[0].mask) return IRB_OK;
    if (!input->folder)
        return format == &irb_numpy ? check_none_beside(input->path, error) : IRB_OK;
    for (size_t i = 0, tries = 0; i < input->folder->count && tries < RECOGNITION_TRIES; i++) {
        const char *file = input->folder->files[i];
        g_autofree char *as_code = irb_path_before(file, sources->code_suffix);
        g_autofree char *path = irb_folder_path(input->folder, file);
        bool found = false;
        if (!irb_path_has_extension(file, format->mask.extensions)) {
            found = irb_path_has_extension(file, IRB_IMAGE_EXTENSIONS " .npy") && says_mask(file);
        } else if (!as_code) {
            try_file(input, format, path, &found, NULL);
            tries++;
        }
        if (found) return unpaired_mask(path, error);
    }
    return IRB_OK;
}

/* A mask could pass for a code, but codes have about as many 0s as 1s. One sign is enough where no
 * suffix vouches for the file. */
static bool seems_a_mask(const irb_sources *sources, const irb_source *source,
                         const irb_gallery *gallery, size_t index) {
    if (!sources->format->free_naming || source->mask) return false;
    uint64_t ones = irb_bit_rows_ones(irb_gallery_code(gallery, index), gallery->template_bytes);
    int signs = (ones > 0.75 * irb_shape_bits(gallery->shape)) + says_mask(source->stem);
    return signs >= (sources->suffix_guessed ? 1 : 2);
}

static irb_status read_source(const irb_sources *sources, const irb_source *source,
                              irb_collector *templates, irb_error *error) {
    const irb_format *format = sources->format;
    size_t first = templates->count;
    IRB_TRY(irb_blame(source->code, format->read(source->code, templates, error), error));
    const irb_gallery *gallery = templates->gallery;
    if (!templates->options->trust_input && seems_a_mask(sources, source, gallery, first))
        return unpaired_mask(source->code, error);
    if (!source->mask) return IRB_OK;
    return irb_blame(source->mask,
                     format->read_mask(source->mask, gallery->shape, templates->count - first,
                                       irb_gallery_mask(gallery, first), error),
                     error);
}

/* Reads every source, and counts the templates of each in `yields`. */
static irb_status read_sources(const irb_sources *sources, irb_collector *templates, size_t *yields,
                               irb_error *error) {
    const irb_observer *observer = &templates->options->observer;
    for (size_t i = 0; i < sources->count; i++) {
        size_t before = templates->count;
        IRB_TRY(irb_progress(observer, i, sources->count, error));
        IRB_TRY(read_source(sources, &sources->items[i], templates, error));
        yields[i] = templates->count - before;
    }
    return IRB_OK;
}

/* Several templates in one file are NAME/0, NAME/1 and so on. */
static irb_status name_templates(irb_gallery *gallery, const irb_sources *sources,
                                 const size_t *yields, irb_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0, index = 0; i < sources->count; i++) {
        const irb_source *source = &sources->items[i];
        if (!yields[i]) continue;
        char *name =
            *sources->code_suffix ? irb_text_from_bytes(source->stem) : irb_stem_name(source->stem);
        const char *namesake = g_hash_table_lookup(seen, name);
        g_hash_table_replace(seen, name, source->code);
        if (namesake)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "%s and %s are both named '%s'; remove one",
                            namesake, source->code, name);
        for (size_t within = 0; within < yields[i]; within++) {
            g_autofree char *numbered =
                yields[i] > 1 ? g_strdup_printf("%s/%zu", name, within) : NULL;
            IRB_TRY(irb_gallery_set_text(gallery, IRB_NAME, index++, numbered ? numbered : name,
                                         error));
        }
    }
    return IRB_OK;
}

static void describe(const reading *input, const irb_sources *sources, const size_t *yields,
                     const irb_gallery *gallery) {
    const irb_format *format = sources->format;
    const irb_observer *observer = &input->options->observer;
    bool unmasked = format->read_mask && !sources->items[0].mask;
    irb_note(observer,
             "%s: read %zu %s template%s of " IRB_SHAPE_FORMAT
             ", usually shifted by up to %d%s%s%s",
             input->path, gallery->count, format->name, gallery->count == 1 ? "" : "s",
             IRB_SHAPE_VALUES(gallery->shape), gallery->shifts,
             unmasked ? "; no masks were found, so every bit counts" : "",
             format->assumed ? "; assuming that " : "", format->assumed ? format->assumed : "");
    for (size_t i = 0; i < sources->count; i++)
        if (!yields[i])
            irb_note(observer, "%s holds no template; passed over", sources->items[i].code);
    if (input->options->masks && !format->read_mask)
        irb_note(observer, "%s files hold their own masks, so --masks is not used", format->name);
}

static irb_status read_input(const reading *input, irb_gallery **gallery, irb_error *error) {
    g_auto(irb_sources) sources = {0};
    IRB_TRY(recognise(input, &sources, error));
    IRB_TRY(irb_sources_pair(&sources, input->folder, input->options, error));
    g_auto(irb_collector) templates = {
        .options = input->options, .whole_gallery = !input->folder, .expected = sources.count};
    g_autofree size_t *yields = g_new0(size_t, sources.count);
    IRB_TRY(read_sources(&sources, &templates, yields, error));
    if (!templates.count) return nothing_found(input, error);
    if (!input->options->trust_input) IRB_TRY(check_no_masks_missed(input, &sources, error));

    templates.gallery->count = templates.count;
    irb_gallery_set_shifts(templates.gallery, sources.format->shifts);
    if (input->folder || templates.count == 1)
        IRB_TRY(name_templates(templates.gallery, &sources, yields, error));
    describe(input, &sources, yields, templates.gallery);
    *gallery = g_steal_pointer(&templates.gallery);
    return IRB_OK;
}

irb_status irb_foreign_read(const char *path, const irb_load_options *options,
                            irb_gallery **gallery, irb_error *error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_input(&(reading){path, NULL, options}, gallery, error);
    g_auto(irb_folder) folder = {0};
    IRB_TRY(irb_folder_list(&folder, path, error));
    return read_input(&(reading){path, &folder, options}, gallery, error);
}
