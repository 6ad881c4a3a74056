/* Choosing templates by conditions on their columns, such as "usable>0.7". */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "gallery/gallery.h"

/* How a template's value compares with a condition's. A relation is a set of these. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, TEXT_BYTES = 256 };

static const struct {
    const char *sign;
    int outcomes;
} relations[] = {
    {"==", EQUAL},           {"!=", LESS | GREATER}, {"<=", LESS | EQUAL},
    {">=", GREATER | EQUAL}, {"=", EQUAL},           {"<", LESS},
    {">", GREATER},
};

typedef struct condition {
    int column, outcomes;
    char value[TEXT_BYTES];
    double number; /* the value, or NaN */
} condition;

static void copy_trimmed(char to[TEXT_BYTES], const char *start, const char *end) {
    while (start < end && *start == ' ') start++;
    while (start < end && end[-1] == ' ') end--;
    snprintf(to, TEXT_BYTES, "%.*s", (int)(end - start), start);
}

irb_status irb_gallery_need_column(const irb_gallery *gallery, const char *owner, const char *name,
                                   int *column, irb_error *error) {
    if ((*column = irb_gallery_find_column(gallery, name)) >= 0) return IRB_OK;
    char known[512] = "";
    for (int i = 0; i < gallery->columns; i++)
        if (gallery->text[i])
            snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s",
                     *known ? ", " : "", irb_gallery_column_name(gallery, i));
    return IRB_FAIL(error, IRB_ERROR_USAGE, "%s has no column '%s'; it has %s", owner, name,
                    *known ? known : "none, and --labels gives it a table's");
}

static bool needs_numbers(const condition *test) {
    return test->outcomes != EQUAL && test->outcomes != (LESS | GREATER);
}

static irb_status parse(const irb_gallery *gallery, const char *text, condition *test,
                        irb_error *error) {
    const char *sign = text + strcspn(text, "=!<>");
    size_t relation = 0;
    while (relation < IRB_LENGTH(relations) &&
           strncmp(sign, relations[relation].sign, strlen(relations[relation].sign)) != 0)
        relation++;
    if (relation == IRB_LENGTH(relations) || strlen(text) >= TEXT_BYTES)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "a condition reads like sensor=A or usable>0.7, in quotes for the shell");
    char name[TEXT_BYTES];
    copy_trimmed(name, text, sign);
    copy_trimmed(test->value, sign + strlen(relations[relation].sign), text + strlen(text));
    test->outcomes = relations[relation].outcomes;
    test->number = irb_text_number(test->value);
    IRB_TRY(irb_gallery_need_column(gallery, "the gallery", name, &test->column, error));
    if (strchr("<>", *test->value) && *test->value)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "the signs are = != < <= > and >=");
    if (needs_numbers(test) && isnan(test->number))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "'%s' is not a number", test->value);
    return IRB_OK;
}

static irb_status compare(const condition *test, const char *text, int *outcome, irb_error *error) {
    bool missing = !text || !*text;
    double number = isnan(test->number) ? NAN : irb_text_number(text);
    if (missing)
        *outcome = *test->value ? 0 : EQUAL;
    else if (strcmp(text, test->value) == 0)
        *outcome = EQUAL;
    else if (!isnan(number))
        *outcome = number < test->number ? LESS : number > test->number ? GREATER : EQUAL;
    else if (needs_numbers(test))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "the column holds '%s', which is not a number",
                        text);
    else
        *outcome = LESS | GREATER;
    return IRB_OK;
}

/* Keeps those of the *count indices that meet the condition. */
static irb_status narrow(const irb_gallery *gallery, const char *text, size_t *indices,
                         size_t *count, irb_error *error) {
    condition test;
    IRB_TRY(parse(gallery, text, &test, error));
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        int outcome;
        IRB_TRY(compare(&test, gallery->text[test.column][indices[i]], &outcome, error));
        if (outcome & test.outcomes) indices[kept++] = indices[i];
    }
    *count = kept;
    return kept ? IRB_OK : IRB_FAIL(error, IRB_ERROR_INPUT, "it leaves no template");
}

irb_status irb_gallery_meeting(const irb_gallery *gallery, const char *const *conditions,
                               size_t count, size_t *indices, size_t *kept, irb_error *error) {
    *kept = gallery->count;
    for (size_t i = 0; i < *kept; i++) indices[i] = i;
    irb_status status = IRB_OK;
    for (size_t i = 0; i < count && status == IRB_OK; i++)
        if ((status = narrow(gallery, conditions[i], indices, kept, error)) != IRB_OK)
            irb_error_prefix(error, "--where '%s'", conditions[i]);
    return status;
}

irb_status irb_gallery_where(const irb_gallery *gallery, const char *const *conditions,
                             size_t count, irb_gallery **selected, irb_error *error) {
    *selected = NULL;
    size_t kept;
    IRB_AUTOFREE size_t *indices = irb_alloc_zeros(gallery->count, sizeof *indices);
    if (!indices) return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(irb_gallery_meeting(gallery, conditions, count, indices, &kept, error));
    return irb_gallery_select(gallery, indices, kept, selected, error);
}
