#include "encode/listing.h"

#include <string.h>

#include "io/folder.h"
#include "io/image.h"

/* What follows a name in the files of its texture and its mask. */
typedef struct endings {
    const char *texture, *mask;
} endings;

/* The first whose texture ending occurs in a folder applies to all of it. That leaves out the other
 * images that these tools write, among them OSIRIS's _mask, which is of the whole eye. */
static const endings conventions[] = {
    {"_imno", "_mano"},    /* OSIRIS */
    {"_texture", "_mask"}, /* USIT */
    {"", "_mask"},
};

static char *image_before(const char *file, const char *ending) {
    return irb_path_has_extension(file, IRB_IMAGE_EXTENSIONS) ? irb_path_before(file, ending)
                                                              : NULL;
}

static bool occurs(const irb_folder *folder, const char *ending) {
    for (size_t i = 0; i < folder->count; i++) {
        g_autofree char *name = image_before(folder->files[i], ending);
        if (name) return true;
    }
    return false;
}

static endings choose_endings(const irb_folder *folder, const irb_load_options *options) {
    const endings *usual = conventions;
    while (*usual->texture && !occurs(folder, usual->texture)) usual++;
    return (endings){options->code_suffix ? options->code_suffix : usual->texture,
                     options->mask_suffix ? options->mask_suffix : usual->mask};
}

static void free_image(void *pointer) {
    irb_listed_image *image = pointer;
    g_free(image->path);
    g_free(image->name);
    g_free(image);
}

static void add_image(GPtrArray *images, const irb_folder *folder, size_t index, const char *name) {
    irb_listed_image *image = g_new0(irb_listed_image, 1);
    image->path = irb_folder_path(folder, folder->files[index]);
    image->name = g_utf8_make_valid(name, -1);
    g_ptr_array_add(images, image);
}

/* The name in NAME_mask or NAME_texture_mask; NULL if the file is neither. */
static char *masked_name(const char *file, endings end) {
    g_autofree char *both = g_strconcat(end.texture, end.mask, NULL);
    char *name = image_before(file, both);
    return name ? name : image_before(file, end.mask);
}

/* In a folder of their own, masks may also be named just as their textures are. */
static irb_status list_mask_folder(irb_listing *listing, const char *root, endings end,
                                   irb_error *error) {
    g_auto(irb_folder) folder = {0};
    IRB_TRY(irb_folder_list(&folder, root, error));
    if (!occurs(&folder, end.mask)) end.mask = "";
    for (size_t i = 0; i < folder.count; i++) {
        g_autofree char *name = masked_name(folder.files[i], end);
        if (name) add_image(listing->masks, &folder, i, name);
    }
    if (listing->masks->len) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "--masks %s: no image there", root);
}

/* Whether a file lies in the masks' own folder, where that is under the textures'. */
static bool among_masks(const irb_folder *folder, size_t index, const char *masks) {
    if (!masks) return false;
    g_autofree char *root = g_canonicalize_filename(folder->root, NULL);
    g_autofree char *file = g_build_filename(root, folder->files[index], NULL);
    g_autofree char *apart = g_canonicalize_filename(masks, NULL);
    g_autofree char *prefix = g_strconcat(apart, "/", NULL);
    return strlen(apart) > strlen(root) && g_str_has_prefix(file, prefix);
}

static void sort_out(irb_listing *listing, const irb_folder *folder, endings end,
                     const irb_load_options *options) {
    const char *other = NULL;
    size_t others = 0;
    for (size_t i = 0; i < folder->count; i++) {
        const char *file = folder->files[i];
        if (among_masks(folder, i, options->masks)) continue;
        g_autofree char *texture = image_before(file, end.texture);
        g_autofree char *mask = masked_name(file, end);
        if (mask && (!texture || strlen(mask) < strlen(texture))) {
            if (!options->masks) add_image(listing->masks, folder, i, mask);
        } else if (texture) {
            add_image(listing->textures, folder, i, texture);
        } else if (irb_path_has_extension(file, IRB_IMAGE_EXTENSIONS) && others++ == 0) {
            other = file;
        }
    }
    if (others && listing->textures->len)
        irb_note(
            &options->observer,
            "took the images ending in %s as the textures, and left out %zu others, such as %s",
            end.texture, others, other);
}

/* Masks often lie in a tree beside the textures'. So a pair may agree in the whole name, in all
 * but its first folder, or only in its last part. */
typedef enum likeness { WHOLE_NAME, BELOW_FIRST_FOLDER, LAST_PART, LIKENESSES } likeness;

static char *key_of(const irb_listed_image *image, likeness how) {
    char *slash = how == LAST_PART ? strrchr(image->name, '/') : strchr(image->name, '/');
    return how == WHOLE_NAME || !slash ? image->name : slash + 1;
}

/* The images by key. A key that several share gives NULL. */
static GHashTable *index_images(const GPtrArray *images, likeness how) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < images->len; i++) {
        char *key = key_of(images->pdata[i], how);
        g_hash_table_insert(index, key,
                            g_hash_table_contains(index, key) ? NULL : images->pdata[i]);
    }
    return index;
}

static irb_status check_distinct(const GPtrArray *images, irb_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < images->len; i++) {
        const irb_listed_image *image = images->pdata[i];
        const char *twin = g_hash_table_lookup(seen, image->name);
        if (twin)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "%s and %s have the same name; keep only one",
                            twin, image->path);
        g_hash_table_insert(seen, image->name, image->path);
    }
    return IRB_OK;
}

static void pair_up(const irb_listing *listing, likeness how) {
    g_autoptr(GHashTable) textures = index_images(listing->textures, how);
    g_autoptr(GHashTable) masks = index_images(listing->masks, how);
    for (guint i = 0; i < listing->textures->len; i++) {
        irb_listed_image *texture = listing->textures->pdata[i];
        irb_listed_image *mask = g_hash_table_lookup(masks, key_of(texture, how));
        if (!mask || mask->partner || texture->partner) continue;
        if (!g_hash_table_lookup(textures, key_of(texture, how))) continue;
        texture->partner = mask;
        mask->partner = texture;
    }
}

/* Counts the images without a partner, and gives the first one's path. */
static size_t count_single(const GPtrArray *images, const char **first) {
    size_t count = 0;
    for (guint i = 0; i < images->len; i++) {
        const irb_listed_image *image = images->pdata[i];
        if (!image->partner && count++ == 0) *first = image->path;
    }
    return count;
}

/* A spare mask beside a bare texture is most likely misnamed, and eyelids would count as iris. */
static irb_status check_pairs(const irb_listing *listing, endings end, const irb_observer *observer,
                              irb_error *error) {
    const char *texture = NULL, *mask = NULL;
    size_t bare = count_single(listing->textures, &texture);
    size_t spare = count_single(listing->masks, &mask);
    if (bare && spare)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the texture %s has no mask, and the mask %s no texture; name them NAME%s "
                        "and NAME%s, or remove the mask",
                        texture, mask, end.texture, end.mask);
    if (bare)
        irb_note(observer, "%zu of %u textures, such as %s, have no %s image and count as all iris",
                 bare, listing->textures->len, texture, end.mask);
    if (spare) irb_note(observer, "%zu masks, such as %s, have no texture", spare, mask);
    return IRB_OK;
}

irb_status irb_listing_make(irb_listing *listing, const char *folder,
                            const irb_load_options *options, irb_error *error) {
    listing->textures = g_ptr_array_new_with_free_func(free_image);
    listing->masks = g_ptr_array_new_with_free_func(free_image);
    g_auto(irb_folder) files = {0};
    IRB_TRY(irb_folder_list(&files, folder, error));
    endings end = choose_endings(&files, options);
    sort_out(listing, &files, end, options);
    if (listing->textures->len == 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s: no texture there; expected PNG, BMP, TIFF, JPEG or PGM images named "
                        "NAME%s, with optional masks named NAME%s",
                        folder, end.texture, end.mask);
    if (options->masks) IRB_TRY(list_mask_folder(listing, options->masks, end, error));

    IRB_TRY(check_distinct(listing->textures, error));
    IRB_TRY(check_distinct(listing->masks, error));
    for (likeness how = 0; how < LIKENESSES; how++) pair_up(listing, how);
    return check_pairs(listing, end, &options->observer, error);
}

void irb_listing_clear(irb_listing *listing) {
    g_clear_pointer(&listing->textures, g_ptr_array_unref);
    g_clear_pointer(&listing->masks, g_ptr_array_unref);
}
