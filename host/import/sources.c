#include "import/sources.h"

#include <stdlib.h>
#include <string.h>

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

/* Whether the file is a link to one that is listed too, or that an earlier link led to. */
static bool is_repeat(const irb_folder *folder, const char *file, irb_file_kind kind,
                      GHashTable *targets) {
    if (!g_hash_table_contains(folder->links, file)) return false;
    g_autofree char *path = irb_folder_path(folder, file);
    char *target = realpath(path, NULL);
    if (!target) return false;
    g_autofree char *within = irb_path_within(folder->root, target);
    if (within) within[strlen(within) - 1] = '\0';
    bool is_listed = within && irb_folder_has(folder, within) &&
                     irb_path_has_extension(within, kind.extensions) &&
                     irb_path_ends(within, kind.suffix);
    return !g_hash_table_add(targets, target) || is_listed;
}

void irb_sources_in_folder(irb_sources *sources, const irb_naming *naming, const irb_folder *folder,
                           const irb_load_options *options) {
    *sources =
        (irb_sources){.naming = *naming,
                      .items = g_new(irb_source, folder->count),
                      .repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    irb_file_kind mask = {naming->mask.suffix ? naming->code.extensions : NULL,
                          naming->mask.suffix};
    g_autofree char *masks = irb_path_within(folder->root, options->masks);
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (size_t i = 0; i < folder->count; i++) {
        const char *file = folder->files[i];
        if (masks && *masks && g_str_has_prefix(file, masks)) continue;
        g_autofree char *stem = stem_unless(file, naming->code, mask);
        if (stem && is_repeat(folder, file, naming->code, targets))
            g_hash_table_add(sources->repeats, g_strdup(file));
        else if (stem)
            sources->items[sources->count++] =
                (irb_source){g_steal_pointer(&stem), irb_folder_path(folder, file), NULL};
    }
}

void irb_sources_in_file(irb_sources *sources, const irb_naming *naming, const char *path) {
    *sources = (irb_sources){.naming = *naming, .items = g_new(irb_source, 1), .count = 1};
    char *stem = irb_path_before(last_part(path), naming->code.suffix);
    *sources->items = (irb_source){stem ? stem : g_strdup(""), g_strdup(path), NULL};
}

void irb_sources_clear(irb_sources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        g_free(sources->items[i].stem);
        g_free(sources->items[i].code);
        g_free(sources->items[i].mask);
    }
    g_free(sources->items);
    g_clear_pointer(&sources->repeats, g_hash_table_unref);
    *sources = (irb_sources){0};
}

/* Maps text to a path, or to NULL where several paths share it. */
static GHashTable *new_index(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_to_index(GHashTable *index, const char *key, char *path) {
    g_hash_table_insert(index, g_strdup(key), g_hash_table_contains(index, key) ? NULL : path);
}

/* A folder's masks, by their stems and by the last parts of those. */
typedef struct mask_index {
    GHashTable *by_stem, *by_last_part;
} mask_index;

/* Masks of their codes' own kind come first, and then any others. Returns whether there are any. */
static bool index_masks(const irb_naming *naming, const irb_folder *folder, const char *suffix,
                        const mask_index *index) {
    const char *extensions[] = {naming->code.extensions, naming->mask.extensions};
    for (int kind = 0; kind < 2 && !g_hash_table_size(index->by_stem); kind++)
        for (size_t i = 0; i < folder->count; i++) {
            g_autofree char *stem = stem_unless(
                folder->files[i], (irb_file_kind){extensions[kind], suffix}, naming->code);
            if (!stem) continue;
            add_to_index(index->by_stem, stem, folder->files[i]);
            add_to_index(index->by_last_part, last_part(stem), folder->files[i]);
        }
    return g_hash_table_size(index->by_stem) > 0;
}

irb_status irb_source_lacks_mask(const irb_sources *sources, const irb_source *source,
                                 irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s: its mask, %s%s, is missing or is there twice; --masks says where masks "
                    "are, and --mask-suffix or --mask-key how they are named",
                    source->code, source->stem, sources->naming.mask.suffix);
}

/* a_mask serves a_template too, and a_code_mask serves a_code. */
static const char *mask_by_stem(GHashTable *by_stem, const char *stem, const char *code_suffix) {
    const char *mask = g_hash_table_lookup(by_stem, stem);
    if (mask) return mask;
    g_autofree char *other =
        *code_suffix ? g_strconcat(stem, code_suffix, NULL) : irb_stem_less_suffix(stem);
    return g_hash_table_lookup(by_stem, other);
}

/* A mask is at its code's path in the masks' folder, or there under the name of the codes' folder.
 * Failing that it may be anywhere, so long as no other code or mask has its name. */
static irb_status pair_in_folder(irb_sources *sources, const char *root, const irb_folder *masks,
                                 const irb_load_options *options, irb_error *error) {
    const irb_naming *naming = &sources->naming;
    g_autoptr(GHashTable) by_stem = new_index(), by_last_part = new_index(), codes = new_index();
    const mask_index index = {by_stem, by_last_part};
    bool found = index_masks(naming, masks, naming->mask.suffix, &index);
    g_autofree char *overlap = irb_path_within(masks->root, root);
    /* In a folder of their own, masks may have no suffix, or their codes'. */
    if (!found && !overlap && !options->mask_suffix)
        found = index_masks(naming, masks, naming->code.suffix, &index) ||
                index_masks(naming, masks, "", &index);
    if (!found) return IRB_OK;

    for (size_t i = 0; i < sources->count; i++)
        add_to_index(codes, last_part(sources->items[i].stem), sources->items[i].code);
    g_autofree char *full_root = g_canonicalize_filename(root, NULL);
    for (irb_source *source = sources->items; source < sources->items + sources->count; source++) {
        const char *name = last_part(source->stem);
        g_autofree char *nested =
            options->masks ? g_build_filename(last_part(full_root), source->stem, NULL) : NULL;
        const char *mask = nested ? mask_by_stem(by_stem, nested, naming->code.suffix) : NULL;
        if (!mask) mask = mask_by_stem(by_stem, source->stem, naming->code.suffix);
        if (!mask && g_hash_table_lookup(codes, name))
            mask = mask_by_stem(by_last_part, name, naming->code.suffix);
        if (!mask && g_hash_table_contains(by_stem, source->stem))
            return irb_source_lacks_mask(sources, source, error);
        if (mask) source->mask = irb_folder_path(masks, mask);
    }
    return IRB_OK;
}

static char *existing_file(const char *stem, const irb_naming *naming) {
    g_autofree char *extensions =
        g_strjoin(" ", naming->code.extensions, naming->mask.extensions, NULL);
    g_auto(GStrv) choices = g_strsplit(extensions, " ", -1);
    for (char **extension = choices; *extension; extension++) {
        g_autofree char *path = g_strconcat(stem, *extension, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) return g_steal_pointer(&path);
    }
    return NULL;
}

char *irb_reworded_for_masks(const char *name) {
    GString *text = g_string_new(name);
    bool has_word =
        g_string_replace(text, "code", "mask", 1) || g_string_replace(text, "template", "mask", 1);
    return g_string_free(text, !has_word);
}

/* a_mask or a_masks for a or a_code; and masks.npy for codes.npy or templates.npy. */
static char *mask_beside(const irb_source *source, const irb_naming *naming) {
    g_autofree char *folder = g_path_get_dirname(source->code);
    g_autofree char *reworded = irb_reworded_for_masks(source->stem);
    g_autofree char *name = irb_stem_less_suffix(source->stem);
    g_autofree char *single = g_strconcat(name, naming->mask.suffix, NULL);
    g_autofree char *plural = g_strconcat(single, "s", NULL);
    g_autofree char *longer = g_strconcat(source->stem, naming->mask.suffix, NULL);
    /* OSIRIS's a_mask is not the mask of a_code. */
    bool may_reword = strcmp(naming->mask.suffix, "_mask") == 0;
    const char *stems[] = {single, plural, longer, may_reword ? reworded : NULL, NULL};
    char *found = NULL;
    for (const char **stem = stems; *stem && !found; stem++) {
        g_autofree char *path = g_build_filename(folder, *stem, NULL);
        found = existing_file(path, naming);
    }
    return found;
}

irb_status irb_sources_pair(irb_sources *sources, const irb_folder *folder,
                            const irb_load_options *options, irb_error *error) {
    const irb_naming *naming = &sources->naming;
    irb_source *first = &sources->items[0];
    if (!naming->mask.suffix || !sources->count) return IRB_OK;
    if (!options->masks && strcmp(naming->code.suffix, naming->mask.suffix) == 0)
        return IRB_FAIL(
            error, IRB_ERROR_USAGE,
            "codes and masks have the same suffix; give the masks' folder with --masks");
    if (!folder && !options->masks) {
        first->mask = mask_beside(first, naming);
        return IRB_OK;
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
