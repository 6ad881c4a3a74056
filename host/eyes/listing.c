#include "eyes/listing.h"

#include "files/image/image.h"

static bool is_image_ending(const char *file, const char *ending) {
    g_autofree char *name = irb_path_before(file, ending);
    return name && irb_path_has_extension(file, IRB_IMAGE_EXTENSIONS);
}

static bool occurs(const irb_folder *folder, const char *ending) {
    for (size_t i = 0; i < folder->count; i++)
        if (is_image_ending(folder->files[i], ending)) return true;
    return false;
}

/* One tool's endings apply to a whole folder. That leaves out the other images that it writes,
 * among them OSIRIS's _mask, which is of the whole eye. */
static irb_naming choose_naming(const irb_folder *folder, const irb_load_options *options) {
    const char *texture = "", *mask = "_mask";
    if (occurs(folder, "_imno")) { /* OSIRIS */
        texture = "_imno";
        mask = "_mano";
    } else if (occurs(folder, "_texture")) { /* USIT */
        texture = "_texture";
        if (occurs(folder, "_texture_mask")) mask = "_texture_mask";
    }
    return (irb_naming){
        .code = {IRB_IMAGE_EXTENSIONS, options->code_suffix ? options->code_suffix : texture},
        .mask = {IRB_IMAGE_EXTENSIONS, options->mask_suffix ? options->mask_suffix : mask},
    };
}

static irb_status check_distinct(const irb_sources *textures, irb_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < textures->count; i++) {
        const irb_source *texture = &textures->items[i];
        const char *namesake = g_hash_table_lookup(seen, texture->stem);
        if (namesake)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "%s and %s have the same name; remove one",
                            namesake, texture->code);
        g_hash_table_insert(seen, texture->stem, texture->code);
    }
    return IRB_OK;
}

/* Counts a folder's images with that ending which are neither a texture nor a texture's mask, and
 * gives one of them, which the folder owns. */
static size_t count_unused(const irb_sources *textures, const irb_folder *folder,
                           const char *ending, const char **example) {
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < textures->count; i++) {
        g_hash_table_add(used, textures->items[i].code);
        if (textures->items[i].mask) g_hash_table_add(used, textures->items[i].mask);
    }
    size_t count = 0;
    for (size_t i = 0; i < folder->count; i++) {
        g_autofree char *path = irb_folder_path(folder, folder->files[i]);
        if (is_image_ending(path, ending) && !g_hash_table_contains(used, path) && count++ == 0)
            *example = folder->files[i];
    }
    return count;
}

/* A spare mask beside a bare texture is most likely misnamed, and eyelids would count as iris. */
static irb_status check_bare(const irb_listing *listing, const irb_folder *folder,
                             const irb_load_options *options, irb_error *error) {
    const irb_sources *textures = &listing->textures;
    const char *texture = NULL, *mask = NULL, *ending = listing->naming.mask.suffix;
    size_t bare = 0;
    for (size_t i = 0; i < textures->count; i++)
        if (!textures->items[i].mask && bare++ == 0) texture = textures->items[i].code;
    if (!bare) return IRB_OK;

    g_auto(irb_folder) apart = {0};
    if (options->masks) IRB_TRY(irb_folder_list(&apart, options->masks, error));
    if (count_unused(textures, folder, ending, &mask) || count_unused(textures, &apart, "", &mask))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "the texture %s has no mask, and the mask %s no texture; name them NAME%s "
                        "and NAME%s, give --masks, or remove the mask",
                        texture, mask, listing->naming.code.suffix, ending);
    if (bare == textures->count && (options->masks || options->mask_suffix))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "%s: no mask there is named NAME%s",
                        options->masks ? options->masks : folder->root, ending);
    irb_note(&options->observer,
             "%zu of %zu textures, such as %s, have no %s image and count as all iris", bare,
             textures->count, texture, ending);
    return IRB_OK;
}

irb_status irb_listing_make(irb_listing *listing, const char *root, const irb_load_options *options,
                            irb_error *error) {
    g_auto(irb_folder) folder = {0};
    IRB_TRY(irb_folder_list(&folder, root, error));
    listing->naming = choose_naming(&folder, options);
    irb_sources_in_folder(&listing->textures, &listing->naming, &folder, options);
    if (listing->textures.count == 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s: no texture there; expected PNG, BMP, TIFF, JPEG or PGM images named "
                        "NAME%s, with optional masks named NAME%s",
                        root, listing->naming.code.suffix, listing->naming.mask.suffix);
    IRB_TRY(check_distinct(&listing->textures, error));
    IRB_TRY(irb_sources_pair(&listing->textures, &folder, options, error));
    IRB_TRY(check_bare(listing, &folder, options, error));

    const char *example = NULL;
    size_t unused = options->masks ? 0 : count_unused(&listing->textures, &folder, "", &example);
    if (unused)
        irb_note(
            &options->observer,
            "left out %zu images, such as %s, that are neither a texture (NAME%s) nor its mask",
            unused, example, listing->naming.code.suffix);
    return IRB_OK;
}
