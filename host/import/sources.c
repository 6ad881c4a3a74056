#include "import/sources.h"

#include <stdlib.h>
#include <string.h>

static const char *mask_suffix(const irb_format *format, const irb_load_options *options) {
    return options->mask_suffix ? options->mask_suffix : format->mask.suffix;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The stem of a file of this kind; else NULL. */
static char *stem_if(const char *file, const char *extensions, const char *suffix) {
    return irb_path_has_extension(file, extensions) ? irb_path_before(file, suffix) : NULL;
}

/* Where suffixes overlap, as "" and "_mask" do, the longer one says what a file is. */
static char *stem_unless(const char *file, irb_file_kind kind, irb_file_kind rival) {
    bool outranked = rival.extensions && strlen(rival.suffix) > strlen(kind.suffix);
    g_autofree char *as_rival = outranked ? stem_if(file, rival.extensions, rival.suffix) : NULL;
    return as_rival ? NULL : stem_if(file, kind.extensions, kind.suffix);
}

/* The path of `inner` under `root`, ending in a slash; "" if they are one; NULL if it is outside.
 */
static char *path_within(const char *root, const char *inner) {
    char *real_root = realpath(root, NULL), *real_inner = inner ? realpath(inner, NULL) : NULL;
    g_autofree char *outer = real_root ? g_build_filename(real_root, "/", NULL) : NULL;
    g_autofree char *path = real_inner ? g_build_filename(real_inner, "/", NULL) : NULL;
    free(real_root);
    free(real_inner);
    return outer && path && g_str_has_prefix(path, outer) ? g_strdup(path + strlen(outer)) : NULL;
}

static void find_codes(irb_sources *sources, const irb_folder *folder,
                       const irb_load_options *options) {
    const irb_format *format = sources->format;
    irb_file_kind code = {format->code.extensions, sources->code_suffix};
    irb_file_kind mask = {format->mask.extensions, mask_suffix(format, options)};
    g_autofree char *masks = path_within(folder->root, options->masks);
    for (size_t i = 0; i < folder->count; i++) {
        const char *file = folder->files[i];
        char *stem =
            masks && *masks && g_str_has_prefix(file, masks) ? NULL : stem_unless(file, code, mask);
        if (stem)
            sources->items[sources->count++] =
                (irb_source){stem, irb_folder_path(folder, file), NULL};
    }
}

void irb_sources_in_folder(irb_sources *sources, const irb_format *format, const irb_folder *folder,
                           const irb_load_options *options) {
    bool given = options->code_suffix && format->read_mask;
    *sources = (irb_sources){.format = format,
                             .code_suffix = given ? options->code_suffix : format->code.suffix,
                             .items = g_new(irb_source, folder->count)};
    find_codes(sources, folder, options);
    if (sources->count || given || !format->free_naming) return;
    sources->code_suffix = "";
    sources->suffix_guessed = true;
    find_codes(sources, folder, options);
}

void irb_sources_in_file(irb_sources *sources, const irb_format *format, const char *path,
                         const irb_load_options *options) {
    const char *suffix = options->code_suffix ? options->code_suffix : format->code.suffix;
    char *stem = stem_if(last_part(path), format->code.extensions, suffix);
    if (!stem && (format->free_naming || !format->read_mask))
        stem = stem_if(last_part(path), format->code.extensions, suffix = "");
    *sources = (irb_sources){.format = format, .code_suffix = suffix};
    if (!stem) return;
    sources->items = g_new(irb_source, 1);
    sources->items[sources->count++] = (irb_source){stem, g_strdup(path), NULL};
}

void irb_sources_clear(irb_sources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        g_free(sources->items[i].stem);
        g_free(sources->items[i].code);
        g_free(sources->items[i].mask);
    }
    g_free(sources->items);
    *sources = (irb_sources){0};
}

/* Maps text to a path, or to NULL where several paths share it. */
static GHashTable *new_index(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_to_index(GHashTable *index, const char *key, char *path) {
    g_hash_table_insert(index, g_strdup(key), g_hash_table_contains(index, key) ? NULL : path);
}

static void index_masks(const irb_sources *sources, const irb_folder *folder, const char *suffix,
                        GHashTable *by_stem, GHashTable *by_last_part) {
    irb_file_kind mask = {sources->format->mask.extensions, suffix};
    irb_file_kind code = {sources->format->code.extensions, sources->code_suffix};
    for (size_t i = 0; i < folder->count; i++) {
        g_autofree char *stem = stem_unless(folder->files[i], mask, code);
        if (!stem) continue;
        add_to_index(by_stem, stem, folder->files[i]);
        add_to_index(by_last_part, last_part(stem), folder->files[i]);
    }
}

static irb_status lacks_mask(const irb_sources *sources, const irb_source *source,
                             const irb_load_options *options, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s: its mask, %s%s, is missing or is there twice; --masks says where masks "
                    "are, and --mask-suffix how they are named",
                    source->code, source->stem, mask_suffix(sources->format, options));
}

/* a_mask serves a_template too, and a_code_mask serves a_code. */
static const char *mask_by_stem(GHashTable *by_stem, const char *stem, const char *code_suffix) {
    const char *mask = g_hash_table_lookup(by_stem, stem);
    if (mask) return mask;
    g_autofree char *other =
        *code_suffix ? g_strconcat(stem, code_suffix, NULL) : irb_stem_name(stem);
    return g_hash_table_lookup(by_stem, other);
}

/* A mask is at its code's path in the masks' folder, or there under the name of the codes' folder.
 * Failing that it may be anywhere, so long as no other code or mask has its name. */
static irb_status pair_in_folder(irb_sources *sources, const char *root, const irb_folder *masks,
                                 const irb_load_options *options, irb_error *error) {
    g_autoptr(GHashTable) by_stem = new_index(), by_last_part = new_index(), codes = new_index();
    index_masks(sources, masks, mask_suffix(sources->format, options), by_stem, by_last_part);
    g_autofree char *overlap = path_within(masks->root, root);
    /* In a folder of their own, masks may have no suffix, or their codes'. */
    const char *other_suffixes[] = {sources->code_suffix, ""};
    for (int i = 0; i < 2 && !overlap && !options->mask_suffix && !g_hash_table_size(by_stem); i++)
        index_masks(sources, masks, other_suffixes[i], by_stem, by_last_part);
    bool asked = options->masks || options->mask_suffix;
    if (!g_hash_table_size(by_stem) && sources->format->free_naming && !asked) return IRB_OK;

    for (size_t i = 0; i < sources->count; i++)
        add_to_index(codes, last_part(sources->items[i].stem), sources->items[i].code);
    g_autofree char *full_root = g_canonicalize_filename(root, NULL);
    for (irb_source *source = sources->items; source < sources->items + sources->count; source++) {
        g_autofree char *nested = g_build_filename(last_part(full_root), source->stem, NULL);
        const char *name = last_part(source->stem);
        const char *mask = mask_by_stem(by_stem, source->stem, sources->code_suffix);
        if (!mask && options->masks) mask = g_hash_table_lookup(by_stem, nested);
        if (!mask && g_hash_table_lookup(codes, name))
            mask = g_hash_table_lookup(by_last_part, name);
        if (!mask && sources->format->masks_optional &&
            !g_hash_table_contains(by_stem, source->stem))
            continue;
        if (!mask) return lacks_mask(sources, source, options, error);
        source->mask = irb_folder_path(masks, mask);
    }
    return IRB_OK;
}

static char *existing_file(const char *stem, const char *extensions) {
    g_auto(GStrv) choices = g_strsplit(extensions, " ", -1);
    for (char **extension = choices; *extension; extension++) {
        g_autofree char *path = g_strconcat(stem, *extension, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) return g_steal_pointer(&path);
    }
    return NULL;
}

/* a_mask or a_masks for a or a_code; and masks.npy for codes.npy or templates.npy. */
static char *mask_beside(const irb_source *source, const irb_format *format, const char *suffix) {
    g_autofree char *folder = g_path_get_dirname(source->code);
    g_autoptr(GString) reworded = g_string_new(source->stem);
    bool has_word = format->free_naming && (g_string_replace(reworded, "code", "mask", 1) ||
                                            g_string_replace(reworded, "template", "mask", 1));
    g_autofree char *single = g_strconcat(source->stem, suffix, NULL);
    g_autofree char *plural = g_strconcat(single, "s", NULL);
    const char *stems[] = {single, plural, has_word ? reworded->str : NULL, NULL};
    char *found = NULL;
    for (const char **stem = stems; *stem && !found; stem++) {
        g_autofree char *path = g_build_filename(folder, *stem, NULL);
        found = existing_file(path, format->mask.extensions);
    }
    return found;
}

irb_status irb_sources_pair(irb_sources *sources, const irb_folder *folder,
                            const irb_load_options *options, irb_error *error) {
    const irb_format *format = sources->format;
    irb_source *first = &sources->items[0];
    if (!format->read_mask) return IRB_OK;
    if (!options->masks && !strcmp(sources->code_suffix, mask_suffix(format, options)))
        return IRB_FAIL(
            error, IRB_ERROR_USAGE,
            "codes and masks have the same suffix; give the masks' folder with --masks");
    if (!folder && !options->masks) {
        first->mask = mask_beside(first, format, mask_suffix(format, options));
        bool optional = format->free_naming && !options->mask_suffix;
        return first->mask || optional ? IRB_OK : lacks_mask(sources, first, options, error);
    }
    if (!options->masks) return pair_in_folder(sources, folder->root, folder, options, error);
    if (!folder && g_file_test(options->masks, G_FILE_TEST_IS_REGULAR)) {
        first->mask = g_strdup(options->masks);
        return IRB_OK;
    }
    g_auto(irb_folder) masks = {0};
    IRB_TRY(irb_folder_list(&masks, options->masks, error));
    g_autofree char *root = folder ? g_strdup(folder->root) : g_path_get_dirname(first->code);
    return pair_in_folder(sources, root, &masks, options, error);
}
