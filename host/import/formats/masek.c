/* Masek's MATLAB files: matrices `template` and `mask`, a row for each ring. A mask's 1 is noise.
 */
#include "files/mat/mat.h"
#include "import/formats/format.h"

/* Columns run through real and imaginary, then scales, then angles; MATLAB stores them in turn. */
static uint8_t *rearranged(const irb_mat_bits *matrix, irb_shape shape, bool invert) {
    uint8_t *bits = g_malloc(irb_shape_bits(shape));
    const uint8_t *item = matrix->bits;
    for (int angle = 0; angle < shape.angles; angle++)
        for (int row = 0; row < irb_shape_rows(shape); row++)
            bits[row * shape.angles + angle] = *item++ ^ invert;
    return bits;
}

static irb_status read_mat(const char *path, irb_collector *templates, irb_error *error) {
    g_auto(irb_mat_bits) code = {0}, noise = {0};
    IRB_TRY(irb_mat_read(path, (const char *[]){"template", "mask", NULL},
                         (irb_mat_bits *[]){&code, &noise}, error));
    if (!code.bits && !noise.bits) return IRB_OK;
    if (!code.bits || !noise.bits)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it has no variable '%s'",
                        code.bits ? "mask" : "template");
    if (code.rows != noise.rows || code.columns != noise.columns)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its template is %d x %d and its mask %d x %d",
                        code.rows, code.columns, noise.rows, noise.columns);
    int scales = MAX(templates->options->scales, 1);
    if (code.columns % 2 != 0 || code.columns / 2 % scales != 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its %d columns are not two for each angle and each of %d scales",
                        code.columns, scales);

    irb_shape shape = {2 * scales, code.rows, code.columns / 2 / scales};
    g_autofree uint8_t *bits = rearranged(&code, shape, false);
    g_autofree uint8_t *valid = rearranged(&noise, shape, true);
    return irb_collector_add(templates, shape, bits, valid, error);
}

const irb_format irb_masek = {
    .name = "masek",
    .assumed = "1 in a mask is noise, and there is one filter scale unless --scales says more",
    .shifts = 8,
    .code = {".mat", ""},
    .read = read_mat,
};
