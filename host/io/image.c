#include "io/image.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <string.h>
#include <tiffio.h>
#include <zlib.h>

#include "core/util.h"
#include "io/folder.h"

enum { MAX_PIXELS = 1 << 24, MAX_FILE_BYTES = 1 << 27, PNG_SIGNATURE_BYTES = 8 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TIFF, TIFFClose)

static irb_status damaged(const char *cause, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "the image is damaged (%s)", cause);
}

static irb_status check_size(int64_t width, int64_t height, irb_error *error) {
    if (width < 1 || height < 1) return damaged("it has no pixels", error);
    if (width <= MAX_PIXELS / height) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "an image of %lld x %lld is past the limit of %d pixels", (long long)width,
                    (long long)height, MAX_PIXELS);
}

/* stb's weights, so that all formats agree. */
static unsigned luma(unsigned red, unsigned green, unsigned blue) {
    return (77 * red + 150 * green + 29 * blue) >> 8;
}

/* Cameras keep 10 or 12 bits in 16, and masks one, so only the bits that are in use count. */
static irb_status keep_top_bits(irb_image *image, const uint16_t *deep, irb_error *error) {
    size_t count = (size_t)image->width * image->height;
    if (!(image->pixels = malloc(count))) return IRB_OUT_OF_MEMORY(error);
    unsigned used = UINT8_MAX;
    for (size_t i = 0; i < count; i++) used |= deep[i];
    int spare = g_bit_storage(used) - 8;
    for (size_t i = 0; i < count; i++) image->pixels[i] = deep[i] >> spare;
    return IRB_OK;
}

/* stb makes up whatever a file lacks. Feeding it by callback shows when it had to. */
typedef struct feed {
    const char *bytes;
    size_t size, position;
    const char *lookahead; /* stb's own buffer, which need not be filled */
    bool starved;
} feed;

static int feed_read(void *context, char *bytes, int wanted) {
    feed *file = context;
    if (!file->lookahead) file->lookahead = bytes;
    int given = IRB_MIN((size_t)wanted, file->size - file->position);
    file->starved |= given < (bytes == file->lookahead ? 1 : wanted);
    memcpy(bytes, file->bytes + file->position, given);
    file->position += given;
    return given;
}

static void feed_skip(void *context, int count) {
    feed *file = context;
    file->position += IRB_MIN((size_t)count, file->size - file->position);
}

static int feed_ended(void *context) {
    const feed *file = context;
    return file->position == file->size;
}

static irb_status decode_with_stb(irb_image *image, const char *bytes, size_t size,
                                  irb_error *error) {
    int width, height, channels;
    if (!stbi_info_from_memory((const stbi_uc *)bytes, size, &width, &height, &channels))
        return damaged("its header cannot be read", error);
    IRB_TRY(check_size(width, llabs(height), error)); /* a top-down BMP has a negative height */

    feed file = {.bytes = bytes, .size = size};
    const stbi_io_callbacks callbacks = {feed_read, feed_skip, feed_ended};
    g_autofree uint16_t *deep = NULL;
    if (stbi_is_16_bit_from_memory((const stbi_uc *)bytes, size))
        deep = stbi_load_16_from_callbacks(&callbacks, &file, &image->width, &image->height,
                                           &channels, 1);
    else
        image->pixels = stbi_load_from_callbacks(&callbacks, &file, &image->width, &image->height,
                                                 &channels, 1);
    if (file.starved) return damaged("cut short", error);
    if (deep) return keep_top_bits(image, deep, error);
    return image->pixels ? IRB_OK : damaged("its pixels cannot be decoded", error);
}

static uint32_t big_endian_word(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_BE(word);
}

/* stb ignores checksums, and would turn a flipped bit into another template. */
static irb_status check_png(const char *bytes, size_t size, irb_error *error) {
    enum { FRAME_BYTES = 12 }; /* a chunk's length, type and checksum */
    for (size_t at = PNG_SIGNATURE_BYTES; at + FRAME_BYTES <= size;) {
        size_t length = big_endian_word(bytes + at);
        if (length > size - at - FRAME_BYTES) break;
        const char *type = bytes + at + 4;
        if (crc32_z(0, (const Bytef *)type, 4 + length) != big_endian_word(type + 4 + length))
            return damaged("bad checksum", error);
        if (memcmp(type, "IEND", 4) == 0) return IRB_OK;
        at += FRAME_BYTES + length;
    }
    return damaged("cut short", error);
}

static irb_status decode_pgm(irb_image *image, const char *bytes, size_t size, irb_error *error) {
    /* Releases of stb disagree on their byte order. */
    if (stbi_is_16_bit_from_memory((const stbi_uc *)bytes, size))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "a 16-bit PGM; save it with 8 bits, or as PNG");
    return decode_with_stb(image, bytes, size, error);
}

static uint16_t short_field(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* libtiff's own conversion would keep only the top 8 of the 16 bits. */
static irb_status read_deep_tiff(irb_image *image, TIFF *tiff, irb_error *error) {
    size_t samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL), width = image->width;
    bool colour = samples >= 3;
    if (TIFFIsTiled(tiff) || samples > 4 ||
        TIFFScanlineSize64(tiff) != width * samples * sizeof(uint16_t) ||
        short_field(tiff, TIFFTAG_PHOTOMETRIC) !=
            (colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) ||
        short_field(tiff, TIFFTAG_ORIENTATION) != ORIENTATION_TOPLEFT)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "this kind of 16-bit TIFF is not supported; save it as PNG");
    g_autofree uint16_t *row = g_try_new0(uint16_t, width * samples);
    g_autofree uint16_t *deep = g_try_new0(uint16_t, width * image->height);
    if (!row || !deep) return IRB_OUT_OF_MEMORY(error);
    for (int y = 0; y < image->height; y++) {
        if (TIFFReadScanline(tiff, row, y, 0) < 0)
            return damaged("its pixels cannot be decoded", error);
        const uint16_t *pixel = row;
        for (size_t x = 0; x < width; x++, pixel += samples)
            deep[y * width + x] = colour ? luma(pixel[0], pixel[1], pixel[2]) : pixel[0];
    }
    return keep_top_bits(image, deep, error);
}

static irb_status read_any_tiff(irb_image *image, TIFF *tiff, irb_error *error) {
    size_t count = (size_t)image->width * image->height;
    g_autofree uint32_t *colours = g_try_new0(uint32_t, count);
    if (!colours || !(image->pixels = malloc(count))) return IRB_OUT_OF_MEMORY(error);
    if (!TIFFReadRGBAImageOriented(tiff, image->width, image->height, colours, ORIENTATION_TOPLEFT,
                                   1))
        return damaged("its pixels cannot be decoded", error);
    for (size_t i = 0; i < count; i++)
        image->pixels[i] = luma(TIFFGetR(colours[i]), TIFFGetG(colours[i]), TIFFGetB(colours[i]));
    return IRB_OK;
}

static irb_status decode_tiff(irb_image *image, const char *path, irb_error *error) {
    /* libtiff prints unless told not to. */
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    g_autoptr(TIFF) tiff = TIFFOpen(path, "rm");
    if (!tiff) return damaged("its header cannot be read", error);
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    IRB_TRY(check_size(width, height, error));
    IRB_TRY(check_size(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) / 8 + 1 : 1, 1, error));
    char reason[1024];
    if (!TIFFRGBAImageOK(tiff, reason))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "this kind of TIFF is not supported: %s", reason);
    *image = (irb_image){.width = width, .height = height};
    return short_field(tiff, TIFFTAG_BITSPERSAMPLE) == 16 ? read_deep_tiff(image, tiff, error)
                                                          : read_any_tiff(image, tiff, error);
}

irb_status irb_image_read(irb_image *image, const char *path, irb_error *error) {
    *image = (irb_image){0};
    g_autofree char *bytes = NULL;
    size_t size;
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, &bytes, &size, error));
    if (g_str_has_prefix(bytes, "II") || g_str_has_prefix(bytes, "MM"))
        return decode_tiff(image, path, error);
    if (g_str_has_prefix(bytes, "P5")) return decode_pgm(image, bytes, size, error);
    image->lossy = g_str_has_prefix(bytes, "\xff\xd8");
    if (g_str_has_prefix(bytes, "\x89PNG"))
        IRB_TRY(check_png(bytes, size, error));
    else if (!image->lossy && !g_str_has_prefix(bytes, "BM"))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "not a PNG, BMP, TIFF, JPEG or binary PGM image");
    return decode_with_stb(image, bytes, size, error);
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
