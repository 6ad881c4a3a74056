/* SIC-Gen: a line of 0 and 1 for each ring, or the same as an image with black for 1. */
#include "import/bit_array.h"
#include "import/formats/bitmap.h"

enum { SHIFTS = 10, MAX_FILE_BYTES = 4 * IRB_MAX_BITS };

/* Turns the file's characters into bits, in place. */
static irb_status read_lines(const char *path, char **bits, irb_shape *shape, irb_error *error) {
    size_t size;
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, bits, &size, error));
    char *text = *bits;
    *shape = (irb_shape){.planes = 1};
    int count = 0, line = 1;
    for (size_t i = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0; i <= size; i++) {
        char character = i < size ? text[i] : '\n';
        if (character == '0' || character == '1')
            text[count++] = character - '0';
        else if (!g_ascii_isspace(character))
            return IRB_FAIL(error, IRB_ERROR_INPUT, "line %d holds more than 0 and 1", line);
        int length = count - shape->rings * shape->angles;
        if ((character == '\n' || character == '\r') && length) {
            if (shape->rings++ && length != shape->angles)
                return IRB_FAIL(error, IRB_ERROR_INPUT,
                                "line %d has %d bits, but those before it have %d", line, length,
                                shape->angles);
            shape->angles = length;
        }
        line += character == '\n';
    }
    return count ? IRB_OK : IRB_FAIL(error, IRB_ERROR_INPUT, "it is empty");
}

static irb_status read_text_code(const char *path, irb_collector *templates, irb_error *error) {
    g_autofree char *bits = NULL;
    irb_shape shape;
    IRB_TRY(read_lines(path, &bits, &shape, error));
    return irb_collector_add(templates, shape, (uint8_t *)bits, NULL, error);
}

static irb_status read_text_mask(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                                 irb_error *error) {
    (void)count;
    g_autofree char *bits = NULL;
    irb_shape own;
    IRB_TRY(read_lines(path, &bits, &own, error));
    if (!irb_shape_equal(own, shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has %d lines of %d bits, but its code %d of %d",
                        own.rings, own.angles, shape.rings, shape.angles);
    irb_bit_rows_pack(shape, (uint8_t *)bits, masks);
    return IRB_OK;
}

static irb_status read_bitmap_code(const char *path, irb_collector *templates, irb_error *error) {
    return irb_bitmap_read_code(path, 1, IRB_BLACK_IS_ONE, templates, error);
}

static irb_status read_bitmap_mask(const char *path, irb_shape shape, size_t count, uint8_t *masks,
                                   irb_error *error) {
    (void)count;
    return irb_bitmap_read_mask(path, shape, 0, IRB_BLACK_IS_ONE, masks, error);
}

const irb_format irb_sic_gen_text = {
    .name = "sic-gen",
    .shifts = SHIFTS,
    .code = {".txt", "_template"},
    .mask = {".txt", "_mask"},
    .read = read_text_code,
    .read_mask = read_text_mask,
};

const irb_format irb_sic_gen_bitmap = {
    .name = "sic-gen",
    .assumed = "black is 1, and valid",
    .shifts = SHIFTS,
    .code = {".bmp", "_template"},
    .mask = {".bmp", "_mask"},
    .read = read_bitmap_code,
    .read_mask = read_bitmap_mask,
};
