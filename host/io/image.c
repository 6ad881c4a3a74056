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
    image->pixels =
        stbi_load_from_callbacks(&callbacks, &file, &image->width, &image->height, &channels, 1);
    if (file.starved) return damaged("cut short", error);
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

    size_t count = (size_t)width * height;
    g_autofree uint32_t *colours = g_try_new0(uint32_t, count);
    *image = (irb_image){.width = width, .height = height, .pixels = malloc(count)};
    if (!colours || !image->pixels) return IRB_OUT_OF_MEMORY(error);
    if (!TIFFReadRGBAImageOriented(tiff, width, height, colours, ORIENTATION_TOPLEFT, 1))
        return damaged("its pixels cannot be decoded", error);
    for (size_t i = 0; i < count; i++) /* stb's weights, so that all formats agree */
        image->pixels[i] =
            (77 * TIFFGetR(colours[i]) + 150 * TIFFGetG(colours[i]) + 29 * TIFFGetB(colours[i])) >>
            8;
    return IRB_OK;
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
