#include "import/names.h"

#include <string.h>

#include "files/folder.h"
#include "files/image/image.h"

/* Only these, since the dot in "2004.1" starts no extension. */
#define EXTENSIONS IRB_IMAGE_EXTENSIONS " .jp2 .json .jsonl .ndjson .mat .npy .npz .txt"

/* Maps text to a template's index, or to IRB_NAME_AMBIGUOUS. */
typedef struct path_index {
    GHashTable *whole; /* "a/b/c" */
    GHashTable *tails; /* "b/c" and "c" */
} path_index;

struct irb_names {
    GStringChunk *keys;
    GHashTable *exact;
    path_index stems, folded_stems;
};

char *irb_name_fold(const char *text) {
    g_autofree char *lower = g_utf8_casefold(text, -1);
    g_autofree char *folded = g_str_is_ascii(lower) ? g_steal_pointer(&lower)
                                                    : g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
    char *start = folded, *end = folded + strspn(folded, "0123456789");
    if (end > start && (!*end || (*end == '.' && !end[1 + strspn(end + 1, "0")]))) {
        *end = '\0';
        while (start[0] == '0' && start[1]) start++;
    }
    return g_strdup(start);
}

/* The name with forward slashes, less its extensions and ending. */
static char *stem_of(const char *name) {
    g_autofree char *path = g_strdelimit(g_strdup(name), "\\", '/');
    while (irb_path_has_extension(path, EXTENSIONS)) *strrchr(path, '.') = '\0';
    if (g_str_has_suffix(path, "_texture") || g_str_has_suffix(path, "_imno"))
        *strrchr(path, '_') = '\0';
    return irb_stem_name(path + (g_str_has_prefix(path, "./") ? 2 : 0));
}

static void add(GHashTable *table, char *key, size_t index) {
    if (g_hash_table_contains(table, key)) index = IRB_NAME_AMBIGUOUS;
    g_hash_table_insert(table, key, GSIZE_TO_POINTER(index)); /* NOLINT(*-no-int-to-ptr) */
}

static size_t look_up(GHashTable *table, const char *key) {
    void *index;
    return g_hash_table_lookup_extended(table, key, NULL, &index) ? GPOINTER_TO_SIZE(index)
                                                                  : IRB_NAME_UNKNOWN;
}

static void add_path(path_index *paths, char *path, size_t index) {
    add(paths->whole, path, index);
    while ((path = strchr(path, '/'))) add(paths->tails, ++path, index);
}

static size_t look_up_path(const path_index *paths, const char *path) {
    size_t index = look_up(paths->whole, path);
    if (index == IRB_NAME_UNKNOWN) index = look_up(paths->tails, path);
    while (index == IRB_NAME_UNKNOWN && (path = strchr(path, '/')))
        index = look_up(paths->whole, ++path);
    return index;
}

static GHashTable *new_table(void) {
    return g_hash_table_new(g_str_hash, g_str_equal);
}

irb_names *irb_names_new(const irb_gallery *gallery) {
    irb_names *names = g_new(irb_names, 1);
    *names = (irb_names){.keys = g_string_chunk_new(1 << 16),
                         .exact = new_table(),
                         .stems = {new_table(), new_table()},
                         .folded_stems = {new_table(), new_table()}};
    for (size_t i = 0; i < irb_gallery_count(gallery); i++) {
        irb_name_buffer buffer;
        const char *name = irb_gallery_name(gallery, i, &buffer);
        g_autofree char *stem = stem_of(name), *folded = irb_name_fold(stem);
        add(names->exact, g_string_chunk_insert(names->keys, name), i);
        add_path(&names->stems, g_string_chunk_insert(names->keys, stem), i);
        add_path(&names->folded_stems, g_string_chunk_insert(names->keys, folded), i);
    }
    return names;
}

void irb_names_free(irb_names *names) {
    if (!names) return;
    GHashTable *tables[] = {names->exact, names->stems.whole, names->stems.tails,
                            names->folded_stems.whole, names->folded_stems.tails};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) g_hash_table_unref(tables[i]);
    g_string_chunk_free(names->keys);
    g_free(names);
}

size_t irb_names_find(const irb_names *names, const char *name) {
    size_t index = look_up(names->exact, name);
    if (index != IRB_NAME_UNKNOWN) return index;
    g_autofree char *stem = stem_of(name);
    if ((index = look_up_path(&names->stems, stem)) != IRB_NAME_UNKNOWN) return index;
    g_autofree char *folded = irb_name_fold(stem);
    return look_up_path(&names->folded_stems, folded);
}

/* The folders in a name, each after a slash. */
static char *folders_of(const char *name) {
    g_autofree char *slashed = g_strdelimit(g_strdup(name), "\\", '/');
    char *path = g_canonicalize_filename(slashed, "/");
    *strrchr(path, '/') = '\0';
    return path;
}

bool irb_name_fits_path(const char *name, const char *folder, const char *found) {
    g_autofree char *path = g_build_filename(folder, found, NULL);
    g_autofree char *given = folders_of(name), *actual = folders_of(path);
    return g_str_has_suffix(actual, given);
}

bool irb_names_share_folder(const char *a, const char *b) {
    g_autofree char *first = folders_of(a), *second = folders_of(b);
    g_autofree char *one = irb_name_fold(first), *other = irb_name_fold(second);
    return g_str_has_suffix(one, other) || g_str_has_suffix(other, one);
}
