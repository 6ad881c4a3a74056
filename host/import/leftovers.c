/* Accounts for the files of a folder that were read as neither a code nor a mask. */
#include <string.h>
#include <sys/stat.h>

#include "import/survey.h"

/* Files of one likeness() are tried only until MOST_MISSES have proved not to be templates. */
enum { MOST_MISSES = 8, MOST_KINDS_SHOWN = 6 };

typedef struct account {
    const irb_folder *folder;
    const irb_reader *reader;
    bool has_masks;
    GHashTable *stems;  /* of the templates' files */
    GHashTable *misses; /* by likeness() */
    GTree *kinds;       /* counts, by extension */
    size_t count;
    const char *example;
} account;

irb_status irb_refuse_unpaired_mask(const char *path, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s seems to be a mask, but is paired with no code; say how files pair with "
                    "--code-suffix, --mask-suffix or --masks, or add --trust-input if it is none",
                    path);
}

bool irb_path_says_mask(const char *path) {
    for (; *path; path++)
        if (g_ascii_tolower(*path) == 'm' && g_ascii_strncasecmp(path, "mask", 4) == 0 &&
            !g_ascii_isalpha(path[4 + (g_ascii_tolower(path[4]) == 's')]))
            return true;
    return false;
}

/* Equal for files of one extension, one last word and about one size. */
static char *likeness(const char *path) {
    struct stat file;
    const char *extension = irb_path_extension(path), *word = extension;
    while (word > path && g_ascii_isalpha(word[-1])) word--;
    bool has_word = word > path && word[-1] == '_';
    return g_strdup_printf("%s %u", has_word ? word : extension,
                           stat(path, &file) == 0 ? g_bit_storage(file.st_size) : 0);
}

/* Whether it reads as bits that are laid out as the templates' are. */
static bool reads_like_templates(const account *files, const char *path) {
    const irb_reader *reader = files->reader;
    char *key = likeness(path);
    size_t *misses = g_hash_table_lookup(files->misses, key);
    if (misses)
        g_free(key);
    else
        g_hash_table_insert(files->misses, key, misses = g_new0(size_t, 1));
    if (*misses >= MOST_MISSES) return false;

    irb_yield trial;
    irb_shape shape = reader->gallery->shape;
    bool readable = irb_try_file(path, reader->options, reader->format, &trial, NULL) == IRB_OK;
    if (!files->has_masks && trial.shape.planes == 1) shape.planes = 1; /* one mask for all */
    bool alike = readable && irb_shape_equal(trial.shape, shape);
    *misses += !alike;
    return alike;
}

static irb_status check_file(const account *files, const char *file, irb_error *error) {
    const irb_load_options *options = files->reader->options;
    irb_container_kind kind = irb_container_kind_of(file);
    if (options->trust_input || kind == IRB_CONTAINER_KINDS) return IRB_OK;
    g_autofree char *path = irb_folder_path(files->folder, file);
    bool says_mask = irb_is_named_as_mask(file, options) || irb_path_says_mask(file);
    if (!files->has_masks && says_mask && kind != IRB_CONTAINER_TEXT && kind != IRB_CONTAINER_JSON)
        return irb_refuse_unpaired_mask(path, error);

    g_autofree char *stem = irb_path_before(file, ""), *name = irb_stem_name(stem);
    bool is_a_copy = g_hash_table_contains(files->stems, name);
    if (files->has_masks && (says_mask || is_a_copy || options->code_suffix)) return IRB_OK;
    if (!reads_like_templates(files, path)) return IRB_OK;
    if (!files->has_masks) return irb_refuse_unpaired_mask(path, error);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s seems to be a template too, but is not named or stored like the others; "
                    "rename it, or choose among them with --code-suffix",
                    path);
}

static void count_file(account *files, const char *file, const char *kind) {
    size_t *count = g_tree_lookup(files->kinds, kind);
    if (!count) g_tree_insert(files->kinds, g_strdup(kind), count = g_new0(size_t, 1));
    ++*count;
    if (!files->count++) files->example = file;
}

static void tell(const account *files) {
    g_autoptr(GString) kinds = g_string_new(NULL);
    GTreeNode *node = g_tree_node_first(files->kinds);
    for (int i = 0; node && i < MOST_KINDS_SHOWN; i++, node = g_tree_node_next(node))
        g_string_append_printf(kinds, "%s%zu %s", i ? ", " : "", *(size_t *)g_tree_node_value(node),
                               (char *)g_tree_node_key(node));
    if (node) g_string_append(kinds, " and others");
    irb_note(&files->reader->options->observer, "%s: passed over %zu file%s (%s), such as %s",
             files->folder->root, files->count, files->count == 1 ? "" : "s", kinds->str,
             files->example);
}

static int compare_kinds(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(a, b);
}

/* Adds a path as the folder lists it, which is without the root. */
static void add_used(GHashTable *used, const char *root, const char *path) {
    if (path && g_str_has_prefix(path, root)) g_hash_table_add(used, (char *)path + strlen(root));
}

irb_status irb_account_for_leftovers(const irb_folder *folder, const irb_sources *sources,
                                     const irb_reader *reader, bool has_masks, irb_error *error) {
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) stems = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) misses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GTree) kinds = g_tree_new_full(compare_kinds, NULL, g_free, g_free);
    g_autofree char *root = g_build_filename(folder->root, "/", NULL);
    for (const irb_source *source = sources->items; source < sources->items + sources->count;
         source++) {
        if (!source->stem) continue;
        add_used(used, root, source->code);
        add_used(used, root, source->mask);
        g_hash_table_add(stems, source->stem);
    }

    account files = {.folder = folder,
                     .reader = reader,
                     .has_masks = has_masks,
                     .stems = stems,
                     .misses = misses,
                     .kinds = kinds};
    g_autofree char *masks = irb_path_within(folder->root, reader->options->masks);
    for (size_t i = 0; i < folder->count; i++) {
        const char *file = folder->files[i];
        if (g_hash_table_contains(used, file) || (masks && *masks && g_str_has_prefix(file, masks)))
            continue;
        bool is_link = g_hash_table_contains(folder->links, file);
        if (!is_link || !g_hash_table_contains(sources->repeats, file))
            IRB_TRY(check_file(&files, file, error));
        g_autofree char *extension = g_ascii_strdown(irb_path_extension(file), -1);
        count_file(&files, file, is_link ? "linked" : *extension ? extension : "without extension");
    }
    for (guint i = 0; i < folder->repeats->len; i++)
        count_file(&files, folder->repeats->pdata[i], "linked");
    if (files.count) tell(&files);
    return IRB_OK;
}
