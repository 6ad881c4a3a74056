#include <stb_image_write.h>

#include "files/folder.h"
#include "files/image/decoders.h"

enum { MAX_PIXELS = 1 << 24, MAX_FILE_BYTES = 1 << 27 };

irb_status irb_image_damaged(const char *cause, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "the image is damaged (%s)", cause);
}

irb_status irb_image_check_size(int64_t width, int64_t height, irb_error *error) {
    if (width < 1 || height < 1) return irb_image_damaged("it has no pixels", error);
    if (width <= MAX_PIXELS / height) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "an image of %lld x %lld is past the limit of %d pixels", (long long)width,
                    (long long)height, MAX_PIXELS);
}

/* Cameras keep 10 or 12 bits in 16, and masks one, so only the bits that are in use count. */
irb_status irb_image_keep_top_bits(irb_image *image, const uint16_t *deep, irb_error *error) {
    size_t count = (size_t)image->width * image->height;
    if (!(image->pixels = malloc(count))) return IRB_OUT_OF_MEMORY(error);
    unsigned used = UINT8_MAX;
    for (size_t i = 0; i < count; i++) used |= deep[i];
    int spare = g_bit_storage(used) - 8;
    for (size_t i = 0; i < count; i++) image->pixels[i] = deep[i] >> spare;
    return IRB_OK;
}

irb_status irb_image_read(irb_image *image, const char *path, irb_error *error) {
    *image = (irb_image){0};
    g_autofree char *bytes = NULL;
    size_t size;
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, &bytes, &size, error));
    if (g_str_has_prefix(bytes, "II") || g_str_has_prefix(bytes, "MM"))
        return irb_decode_tiff(image, path, error);
    if (g_str_has_prefix(bytes, "P5")) return irb_decode_pgm(image, bytes, size, error);
    if (g_str_has_prefix(bytes, "\xff\xd8")) return irb_decode_jpeg(image, bytes, size, error);
    if (g_str_has_prefix(bytes, "\x89PNG")) return irb_decode_png(image, bytes, size, error);
    if (g_str_has_prefix(bytes, "BM")) return irb_decode_bmp(image, bytes, size, error);
    return IRB_FAIL(error, IRB_ERROR_INPUT, "not a PNG, BMP, TIFF, JPEG or binary PGM image");
}

void irb_image_clear(irb_image *image) {
    free(image->pixels);
    *image = (irb_image){0};
}

static void append_bytes(void *array, void *bytes, int size) {
    g_byte_array_append(array, bytes, size);
}

GByteArray *irb_image_to_png(const irb_image *image) {
    g_autoptr(GByteArray) png = g_byte_array_new();
    bool made =
        stbi_write_png_to_func(append_bytes, png, image->width, image->height, 1, image->pixels, 0);
    return made ? g_steal_pointer(&png) : NULL;
}

irb_status irb_image_save_png(const irb_image *image, const char *path, irb_access access,
                              irb_error *error) {
    g_autoptr(GByteArray) png = irb_image_to_png(image);
    if (!png) return IRB_OUT_OF_MEMORY(error);
    return irb_output_save(path, access, png->data, png->len, error);
}
