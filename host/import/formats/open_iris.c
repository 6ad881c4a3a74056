/* open-iris and iris-mpc: JSON objects with a code and a mask in base64, one or many to a file. */
#include <jansson.h>
#include <string.h>

#include "import/formats/format.h"

enum { PLANES = 4, RINGS = 16, OPEN_IRIS_ANGLES = 256, IRIS_MPC_ANGLES = 200 };
enum { MAX_BITS = PLANES * RINGS * OPEN_IRIS_ANGLES };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The file runs through planes (wavelet, then real and imaginary), then angles, then rings. */
static irb_status decode(const json_t *object, const char *key, uint8_t bits[MAX_BITS], int *angles,
                         irb_error *error) {
    const char *text = json_string_value(json_object_get(object, key));
    if (!text) return IRB_FAIL(error, IRB_ERROR_INPUT, "it has no '%s' in base64", key);
    size_t size;
    g_autofree uint8_t *bytes = g_base64_decode(text, &size);
    if (size != MAX_BITS / 8 && size != PLANES * RINGS * IRIS_MPC_ANGLES / 8)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "'%s' has %zu bytes, not open-iris's 2048 or iris-mpc's 1600", key, size);
    size_t sites = size * 8 / PLANES;
    for (int plane = 0; plane < PLANES; plane++)
        for (size_t byte = 0; byte < size; byte++) {
            bits[plane * sites + 2 * byte] = bytes[byte] >> (7 - plane) & 1;
            bits[plane * sites + 2 * byte + 1] = bytes[byte] >> (3 - plane) & 1;
        }
    *angles = sites / RINGS;
    return IRB_OK;
}

static bool mentions_template(const json_t *object) {
    return json_object_get(object, "iris_codes") || json_object_get(object, "mask_codes") ||
           json_object_get(object, "iris_template");
}

static irb_status add_object(const json_t *object, irb_collector *templates, irb_error *error) {
    const json_t *nested = json_object_get(object, "iris_template");
    if (json_is_null(nested)) {
        const char *cause =
            json_string_value(json_object_get(json_object_get(object, "error"), "message"));
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "open-iris made no template of this image (%.200s); remove it",
                        cause ? cause : "no reason given");
    }
    uint8_t code[MAX_BITS], mask[MAX_BITS];
    int angles, mask_angles;
    IRB_TRY(decode(nested ? nested : object, "iris_codes", code, &angles, error));
    IRB_TRY(decode(nested ? nested : object, "mask_codes", mask, &mask_angles, error));
    if (angles != mask_angles)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its code has %d angles and its mask %d", angles,
                        mask_angles);
    return irb_collector_add(templates, (irb_shape){PLANES, RINGS, angles}, code, mask, error);
}

static irb_status add_value(const json_t *value, irb_collector *templates, irb_error *error) {
    if (!json_is_array(value)) return add_object(value, templates, error);
    for (size_t i = 0; i < json_array_size(value); i++)
        IRB_TRY(add_object(json_array_get(value, i), templates, error));
    return IRB_OK;
}

/* Python writes NaN and Infinity, which JSON lacks, into the pipeline's metadata. */
static void zero_word(char *text, const char *word) {
    for (char *at = text; (at = strstr(at, word)); at++)
        if (at > text && strchr(" [,:-", at[-1])) *(char *)memset(at, ' ', strlen(word)) = '0';
}

static size_t line_of(const char *text, const char *at) {
    size_t line = 1;
    while (text < at) line += *text++ == '\n';
    return line;
}

static irb_status read_json(const char *path, irb_collector *templates, irb_error *error) {
    g_autofree char *text = NULL;
    size_t size, before = templates->count;
    IRB_TRY(irb_file_read(path, SIZE_MAX, &text, &size, error));
    zero_word(text, "NaN");
    zero_word(text, "Infinity");
    const char *at = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), *end = text + size;
    do {
        json_error_t parsed;
        g_autoptr(json_t) value =
            json_loadb(at, MIN(end - at, INT32_MAX),
                       JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &parsed);
        if (!value) /* Jansson's "near ..." could quote a template. */
            return IRB_FAIL(error, IRB_ERROR_INPUT, "line %zu is not valid JSON, or is cut short",
                            line_of(text, at) + parsed.line - 1);
        if (templates->count == before && !strstr(at, "\"iris_codes\"") &&
            !mentions_template(json_is_array(value) ? json_array_get(value, 0) : value))
            return IRB_OK;
        irb_status status = add_value(value, templates, error);
        if (status != IRB_OK) {
            irb_error_prefix(error, "line %zu", line_of(text, at));
            return status;
        }
        at += parsed.position;
        at += strspn(at, " \t\r\n");
    } while (at < end);
    return IRB_OK;
}

const irb_format irb_open_iris = {
    .name = "open-iris",
    .shifts = 15,
    .code = {".json .jsonl .ndjson", ""},
    .read = read_json,
};
