/* The figure is laid out as Fig. 5 of the Gaussian-fit paper: the eye before and after segmenting,
 * and under them each later stage as a strip. */
#include "base/util.h"
#include "eyes/encode.h"
#include "eyes/pictures.h"
#include "eyes/segment/numbers.h"
#include "eyes/unwrap.h"

enum {
    ROWS = IRB_TEXTURE_ROWS,
    ANGLES = IRB_TEXTURE_ANGLES,
    MARGIN = 8,
    LABEL_HEIGHT = 26,
    EYE_WIDTH = (ANGLES - MARGIN) / 2,
    CODE_HEIGHT = 60,
    MASKED_GREY = 150,
};

typedef struct figure {
    GString *panels;
    int top; /* of the next panel */
    char letter;
} figure;

/* Consumes `png`. */
static irb_status add_panel(figure *page, GByteArray *png, int left, int width, int height,
                            const char *label, irb_error *error) {
    if (!png) return IRB_OUT_OF_MEMORY(error);
    g_autofree char *data = g_base64_encode(png->data, png->len);
    g_byte_array_unref(png);
    g_string_append_printf(
        page->panels,
        "<image x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" "
        "preserveAspectRatio=\"none\"%s xlink:href=\"data:image/png;base64,%s\"/>\n"
        "<text x=\"%d\" y=\"%d\">(%c) %s</text>\n",
        left, page->top, width, height,
        width == ANGLES ? " style=\"image-rendering:pixelated\"" : "", data, left + width / 2,
        page->top + height + 15, page->letter++, label);
    if (left + width == MARGIN + ANGLES) page->top += height + LABEL_HEIGHT;
    return IRB_OK;
}

static irb_status add_strip(figure *page, void *pixels, const char *label, irb_error *error) {
    irb_image strip = {.width = ANGLES, .height = ROWS, .pixels = pixels};
    return add_panel(page, irb_image_to_png(&strip), MARGIN, ANGLES, ROWS, label, error);
}

static irb_status add_eyes(figure *page, const irb_capture *capture, irb_error *error) {
    int height = EYE_WIDTH * capture->image.height / capture->image.width;
    IRB_TRY(add_panel(page, irb_image_to_png(&capture->image), MARGIN, EYE_WIDTH, height,
                      "Eye image", error));
    g_auto(irb_picture) overlay = irb_overlay_draw(capture, 3 * EYE_WIDTH);
    return add_panel(page, irb_picture_to_png(&overlay), MARGIN + ANGLES - EYE_WIDTH, EYE_WIDTH,
                     height, "Pupil, limbus and mask", error);
}

static irb_status add_evenly_lit(figure *page, const irb_texture *texture, irb_error *error) {
    const float gain = 500; /* shows a quarter brighter as white */
    uint8_t pixels[ROWS][ANGLES];
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < ANGLES; i++)
            pixels[row][i] = (uint8_t)irb_clamp(128 + gain * texture->contrast[row][i], 0, 255);
    return add_strip(page, pixels, "Evenly lit texture", error);
}

static irb_status add_code(figure *page, const irb_texture *texture, const char *name,
                           irb_error *error) {
    const irb_encoder *encoder;
    IRB_TRY(irb_encoder_find(name, &encoder, error));
    irb_shape shape = encoder->shape;
    uint8_t code[IRB_MAX_CODE_BITS], mask[IRB_MAX_CODE_BITS];
    irb_encode_texture(encoder, texture, code, mask);
    irb_image bits = {.width = shape.angles, .height = shape.planes * shape.rings, .pixels = code};
    for (int i = 0; i < bits.width * bits.height; i++)
        code[i] = mask[i] ? UINT8_MAX * code[i] : MASKED_GREY;
    g_autofree char *label = g_strdup_printf("Code by %s, with masked bits grey", name);
    return add_panel(page, irb_image_to_png(&bits), MARGIN, ANGLES, CODE_HEIGHT, label, error);
}

irb_status irb_stages_draw(const irb_capture *capture, GString *svg, irb_error *error) {
    g_autoptr(GString) panels = g_string_new("");
    figure page = {panels, MARGIN, 'a'};
    g_autofree irb_sheet *sheet = irb_unwrap(capture);
    g_autofree irb_texture *texture = g_new(irb_texture, 1);
    IRB_TRY(irb_sheet_prepare(sheet, texture, error));
    IRB_TRY(add_eyes(&page, capture, error));
    IRB_TRY(add_strip(&page, sheet->grey, "Unwrapped texture", error));
    IRB_TRY(add_strip(&page, sheet->mask, "Its mask, white where the iris shows", error));
    IRB_TRY(add_evenly_lit(&page, texture, error));
    for (int i = 0; irb_encoder_name(i); i++)
        IRB_TRY(add_code(&page, texture, irb_encoder_name(i), error));
    g_string_append_printf(svg,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                           "xmlns:xlink=\"http://www.w3.org/1999/xlink\" viewBox=\"0 0 %d %d\" "
                           "font-family=\"Helvetica,Arial,sans-serif\" font-size=\"12\" "
                           "text-anchor=\"middle\">\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"#f2f2f2\"/>\n%s</svg>\n",
                           ANGLES + 2 * MARGIN, page.top, panels->str);
    return IRB_OK;
}
