/* JSON and JSON Lines. Each object at the top, or in a list at the top, is a container. Its arrays
 * are nested lists of numbers, and long strings of 0 and 1 or of base64. */
#include <jansson.h>
#include <string.h>

#include "files/containers/readers.h"

enum { MAX_DEPTH = 6, SHORTEST_BIT_STRING = 128 /* characters; shorter ones are text */ };

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

/* Jansson would spend most of a load on the strings of bits. So each is cut out of the text
 * beforehand, and its place in the list of `cuts` is left after this character. */
#define CUT_MARK '\1'
#define CUT_MARK_IN_JSON "\\u0001"

/* Returns the text that is left. Each cut points into `text`, where a zero replaces its closing
 * quote. */
static GString *cut_out_bits(char *text, size_t size, GPtrArray *cuts) {
    GString *rest = g_string_new(NULL);
    char *copied = text;
    for (char *at = text; (at = strchr(at, '"')); at++) {
        size_t length = strspn(++at, BASE64);
        char *end = at + length;
        if (length >= SHORTEST_BIT_STRING && *end == '"' && end[1 + strspn(end + 1, " ")] != ':') {
            g_string_append_len(rest, copied, at - copied);
            g_string_append_printf(rest, CUT_MARK_IN_JSON "%u\"", cuts->len);
            g_ptr_array_add(cuts, at);
            *end = '\0';
            copied = (at = end) + 1;
            continue;
        }
        for (at = end; *at && *at != '"'; at++) at += *at == '\\' && at[1];
        if (!*at) break;
    }
    return g_string_append_len(rest, copied, text + size - copied);
}

/* A string's text, whether or not it was cut out; NULL if the value is no string. */
static const char *text_of(const json_t *value, const GPtrArray *cuts) {
    const char *text = json_string_value(value);
    if (!text || *text != CUT_MARK) return text;
    guint64 index = g_ascii_strtoull(text + 1, NULL, 10);
    return index < cuts->len ? cuts->pdata[index] : text;
}

static bool is_bit_string(const char *text) {
    size_t length = strspn(text, BASE64);
    return length >= SHORTEST_BIT_STRING && !text[length];
}

static irb_status ragged(irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "its lists or strings differ in length or in kind");
}

static void append_unpacked(GByteArray *bits, const uint8_t *bytes, size_t size) {
    size_t start = bits->len;
    uint8_t *bit = g_byte_array_set_size(bits, start + 8 * size)->data + start;
    for (size_t i = 0; i < size; i++, bit += 8) {
        /* One multiplication spreads a byte's bits over eight bytes, the top bit first. */
        uint64_t spread =
            GUINT64_TO_LE((bytes[i] * 0x8040201008040201u >> 7) & 0x0101010101010101u);
        memcpy(bit, &spread, sizeof spread);
    }
}

static irb_status append_string(GByteArray *bits, const char *text, irb_error *error) {
    size_t length = strlen(text), size;
    if (length > G_MAXINT / 8) return IRB_FAIL(error, IRB_ERROR_INPUT, "its string is too long");
    if (strspn(text, "01") == length) {
        size_t start = bits->len;
        g_byte_array_append(bits, (const uint8_t *)text, length);
        for (size_t i = start; i < bits->len; i++) bits->data[i] -= '0';
        return IRB_OK;
    }
    g_autofree uint8_t *bytes = g_base64_decode(text, &size);
    size_t digits = length;
    while (digits > 0 && text[digits - 1] == '=') digits--;
    if (size != digits * 3 / 4) return IRB_FAIL(error, IRB_ERROR_INPUT, "it is not base64");
    append_unpacked(bits, bytes, size);
    return IRB_OK;
}

/* Appends the items below `value`, which is `axis` lists deep. */
static irb_status append_items(GByteArray *items, const json_t *value, const GPtrArray *cuts,
                               irb_npy_type *type, int axis, irb_error *error) {
    bool of_strings = type->kind == 'u';
    if (axis < type->rank - of_strings) {
        if (!json_is_array(value) || json_array_size(value) != type->shape[axis])
            return ragged(error);
        for (size_t i = 0; i < type->shape[axis]; i++)
            IRB_TRY(append_items(items, json_array_get(value, i), cuts, type, axis + 1, error));
        return IRB_OK;
    }
    if (items->len > G_MAXINT)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it is too large; save it as JSON Lines or .npz");
    if (of_strings && json_is_string(value)) {
        size_t before = items->len;
        IRB_TRY(append_string(items, text_of(value, cuts), error));
        if (!before) type->shape[axis] = items->len;
        return items->len - before == type->shape[axis] ? IRB_OK : ragged(error);
    }
    if (of_strings || (!json_is_number(value) && !json_is_boolean(value))) return ragged(error);
    double number = json_is_true(value) ? 1 : json_number_value(value);
    g_byte_array_append(items, (const uint8_t *)&number, sizeof number);
    return IRB_OK;
}

static irb_status fetch_texts(const json_t *value, const GPtrArray *cuts, irb_array *array,
                              irb_error *error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        const char *text = text_of(json_is_array(value) ? json_array_get(value, i) : value, cuts);
        if (!text) return ragged(error);
        g_ptr_array_add(texts, (char *)text);
    }
    return irb_array_from_texts(array, texts, error);
}

static irb_status fetch(void *cuts, const irb_member *member, irb_array *array, irb_error *error) {
    irb_npy_type type = {.kind = 'f', .item_bytes = sizeof(double)};
    const json_t *first = member->handle;
    for (; json_is_array(first) && type.rank < IRB_NPY_MAX_RANK - 1;
         first = json_array_get(first, 0))
        type.shape[type.rank++] = json_array_size(first);
    if (json_is_string(first)) {
        if (!is_bit_string(text_of(first, cuts)))
            return fetch_texts(member->handle, cuts, array, error);
        type.kind = 'u';
        type.item_bytes = 1;
        type.rank++;
    }
    g_autoptr(GByteArray) items = g_byte_array_new();
    IRB_TRY(append_items(items, member->handle, cuts, &type, 0, error));
    return irb_array_from_bytes(array, type, g_byte_array_free_to_bytes(g_steal_pointer(&items)));
}

static bool is_list_of_objects(const json_t *value) {
    return json_is_object(json_array_get(value, 0));
}

static void add_members(irb_container *container, GString *name, json_t *value, int depth) {
    if (!json_is_object(value) && !is_list_of_objects(value)) {
        irb_member *member = irb_container_add(container, name->str);
        member->handle = value;
        member->is_null = json_is_null(value);
        return;
    }
    if (depth == MAX_DEPTH) return;
    if (name->len) g_string_append_c(name, '/');
    size_t length = name->len, index;
    const char *key;
    json_t *inner;
    json_object_foreach(value, key, inner) {
        add_members(container, g_string_append(g_string_truncate(name, length), key), inner,
                    depth + 1);
    }
    json_array_foreach(value, index, inner) {
        g_string_append_printf(g_string_truncate(name, length), "%zu", index);
        add_members(container, name, inner, depth + 1);
    }
}

static irb_status visit_top(json_t *value, GPtrArray *cuts, irb_container_visitor *visit,
                            void *context, irb_error *error) {
    bool is_list = is_list_of_objects(value);
    for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++) {
        g_auto(irb_container) container = irb_container_new(IRB_CONTAINER_JSON, fetch, cuts);
        g_autoptr(GString) name = g_string_new(NULL);
        add_members(&container, name, is_list ? json_array_get(value, i) : value, 0);
        IRB_TRY(visit(context, &container, error));
    }
    return IRB_OK;
}

/* Python writes NaN and Infinity, which JSON lacks, into open-iris's metadata. Each becomes a 7,
 * which is no bit. */
static void replace_word(char *text, const char *word) {
    for (char *at = text; (at = strstr(at, word)); at++)
        if (at > text && strchr(" [,:-", at[-1])) *(char *)memset(at, ' ', strlen(word)) = '7';
}

static size_t line_of(const char *text, const char *at) {
    size_t line = 1;
    while (text < at) line += *text++ == '\n';
    return line;
}

irb_status irb_json_read(const char *path, irb_container_visitor *visit, void *context,
                         irb_error *error) {
    g_autofree char *whole = NULL;
    size_t size;
    IRB_TRY(irb_file_read(path, SIZE_MAX, &whole, &size, error));
    g_autoptr(GPtrArray) cuts = g_ptr_array_new();
    g_autoptr(GString) rest = cut_out_bits(whole, size, cuts);
    char *text = rest->str;
    replace_word(text, "NaN");
    replace_word(text, "Infinity");
    const char *at = text + (g_str_has_prefix(text, "\ufeff") ? 3 : 0), *end = text + rest->len;
    do {
        json_error_t parsed;
        json_auto_t *value = json_loadb(at, MIN(end - at, INT32_MAX),
                                        JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &parsed);
        if (!value) /* Jansson's "near ..." could quote a template. */
            return IRB_FAIL(error, IRB_ERROR_INPUT, "line %zu is not valid JSON, or is cut short",
                            line_of(text, at) + parsed.line - 1);
        irb_status status = visit_top(value, cuts, visit, context, error);
        if (status != IRB_OK) {
            irb_error_prefix(error, "line %zu", line_of(text, at));
            return status;
        }
        at += parsed.position;
        at += strspn(at, " \t\r\n");
    } while (at < end);
    return IRB_OK;
}
