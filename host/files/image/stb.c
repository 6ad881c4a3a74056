/* PNG, BMP and PGM. */
#include <stb_image.h>
#include <string.h>
#include <zlib.h>

#include "base/util.h"
#include "files/image/decoders.h"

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

/* stb ignores checksums, and would turn a flipped bit into another template. */
static irb_status check_png(const char *bytes, size_t size, irb_error *error) {
    enum { SIGNATURE_BYTES = 8, FRAME_BYTES = 12 /* a chunk's length, type and checksum */ };
    for (size_t at = SIGNATURE_BYTES; at + FRAME_BYTES <= size;) {
        size_t length = irb_word_at(bytes + at, true);
        if (length > size - at - FRAME_BYTES) break;
        const char *type = bytes + at + 4;
        if (crc32_z(0, (const Bytef *)type, 4 + length) != irb_word_at(type + 4 + length, true))
            return irb_image_damaged("bad checksum", error);
        if (memcmp(type, "IEND", 4) == 0) return IRB_OK;
        at += FRAME_BYTES + length;
    }
    return irb_image_damaged("cut short", error);
}

irb_status irb_decode_with_stb(irb_image *image, const char *bytes, size_t size, irb_error *error) {
    if (g_str_has_prefix(bytes, "\x89PNG")) IRB_TRY(check_png(bytes, size, error));
    bool is_deep = stbi_is_16_bit_from_memory((const stbi_uc *)bytes, size);
    if (is_deep && g_str_has_prefix(bytes, "P5")) /* Releases of stb disagree on its byte order. */
        return IRB_FAIL(error, IRB_ERROR_INPUT, "a 16-bit PGM; save it with 8 bits, or as PNG");
    int width, height, channels;
    if (!stbi_info_from_memory((const stbi_uc *)bytes, size, &width, &height, &channels))
        return irb_image_damaged("its header cannot be read", error);
    /* A top-down BMP has a negative height. */
    IRB_TRY(irb_image_check_size(width, llabs(height), error));

    feed file = {.bytes = bytes, .size = size};
    const stbi_io_callbacks callbacks = {feed_read, feed_skip, feed_ended};
    g_autofree uint16_t *deep = NULL;
    uint8_t *plain = NULL;
    if (is_deep)
        deep = stbi_load_16_from_callbacks(&callbacks, &file, &width, &height, &channels, 1);
    else
        plain = stbi_load_from_callbacks(&callbacks, &file, &width, &height, &channels, 1);
    *image = (irb_image){.width = width, .height = height, .pixels = plain};
    if (file.starved) return irb_image_damaged("cut short", error);
    if (!deep) return plain ? IRB_OK : irb_image_damaged("its pixels cannot be decoded", error);
    IRB_TRY(irb_image_create(image, width, height, error));
    irb_image_keep_top_bits(image, deep);
    return IRB_OK;
}
