#include <stb_image_write.h>

#include "base/util.h"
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

irb_status irb_image_create(irb_image *image, int64_t width, int64_t height, irb_error *error) {
    IRB_TRY(irb_image_check_size(width, height, error));
    *image = (irb_image){.width = width, .height = height, .pixels = malloc(width * height)};
    return image->pixels ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

/* Cameras keep 10 or 12 bits in 16, and masks one, so only the bits that are in use count. */
void irb_image_keep_top_bits(irb_image *image, const uint16_t *deep) {
    size_t count = (size_t)image->width * image->height;
    unsigned used = UINT8_MAX;
    for (size_t i = 0; i < count; i++) used |= deep[i];
    int spare = g_bit_storage(used) - 8;
    for (size_t i = 0; i < count; i++) image->pixels[i] = deep[i] >> spare;
}

irb_status irb_image_read(irb_image *image, const char *path, irb_error *error) {
    *image = (irb_image){0};
    g_autofree char *bytes = NULL;
    size_t size;
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, &bytes, &size, error));
    if (g_str_has_prefix(bytes, "II") || g_str_has_prefix(bytes, "MM"))
        return irb_decode_tiff(image, path, error);
    if (g_str_has_prefix(bytes, "\xff\xd8")) return irb_decode_jpeg(image, bytes, size, error);
    bool is_bmp = g_str_has_prefix(bytes, "BM");
    if (is_bmp && irb_bmp_has_runs(bytes, size))
        return irb_decode_bmp_runs(image, bytes, size, error);
    if (is_bmp || g_str_has_prefix(bytes, "\x89PNG") || g_str_has_prefix(bytes, "P5"))
        return irb_decode_with_stb(image, bytes, size, error);
    return IRB_FAIL(error, IRB_ERROR_INPUT, "not a PNG, BMP, TIFF, JPEG or binary PGM image");
}

void irb_image_clear(irb_image *image) {
    free(image->pixels);
    *image = (irb_image){0};
}

static size_t pixel_count(const irb_image *image) {
    return (size_t)image->width * image->height;
}

static uint8_t brightest(const irb_image *image) {
    uint8_t most = 0;
    for (size_t i = 0; i < pixel_count(image); i++) most = IRB_MAX(most, image->pixels[i]);
    return most;
}

bool irb_image_is_black_and_white(const irb_image *image) {
    size_t black = 0, white = 0, edges = image->lossy ? pixel_count(image) / 20 : 0;
    int most = brightest(image), blur = image->lossy ? 24 : 0;
    for (size_t i = 0; i < pixel_count(image); i++) {
        black += image->pixels[i] <= blur;
        white += image->pixels[i] >= most - blur;
    }
    return (most == 1 || most == 255) && black && white > edges &&
           black + white + edges >= pixel_count(image);
}

void irb_image_make_mask(irb_image *image, bool inverted) {
    uint8_t least_white = brightest(image) == 1 && !image->lossy ? 1 : 128, *pixels = image->pixels;
    for (size_t i = 0, count = pixel_count(image); i < count; i++)
        pixels[i] = (pixels[i] >= least_white) != inverted;
}

static void append_bytes(void *array, void *bytes, int size) {
    g_byte_array_append(array, bytes, size);
}

static GByteArray *to_png(int width, int height, int channels, const void *pixels) {
    g_autoptr(GByteArray) png = g_byte_array_new();
    bool made = stbi_write_png_to_func(append_bytes, png, width, height, channels, pixels, 0);
    return made ? g_steal_pointer(&png) : NULL;
}

GByteArray *irb_image_to_png(const irb_image *image) {
    return to_png(image->width, image->height, 1, image->pixels);
}

GByteArray *irb_picture_to_png(const irb_picture *picture) {
    return to_png(picture->width, picture->height, 3, picture->pixels);
}

GByteArray *irb_picture_to_jpeg(const irb_picture *picture) {
    /* The least at which stb keeps colour at full size, as thin lines need. */
    enum { QUALITY = 91 };
    g_autoptr(GByteArray) jpeg = g_byte_array_new();
    bool made = stbi_write_jpg_to_func(append_bytes, jpeg, picture->width, picture->height, 3,
                                       picture->pixels, QUALITY);
    return made ? g_steal_pointer(&jpeg) : NULL;
}

irb_status irb_image_save_png(const irb_image *image, const char *path, irb_access access,
                              irb_error *error) {
    g_autoptr(GByteArray) png = irb_image_to_png(image);
    if (!png) return IRB_OUT_OF_MEMORY(error);
    return irb_output_save(path, access, png->data, png->len, error);
}
