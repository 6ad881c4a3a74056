#include "gallery/spelling.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/mix.h"
#include "base/util.h"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* The bytes of the blank that `text` starts with, or 0. */
static size_t blank_bytes(const char *text) {
    if (*text == ' ' || (*text >= '\t' && *text <= '\r')) return 1;
    if (!(*text & 0x80)) return 0;
    /* The no-break space, the zero-width space and the byte order mark, as pasted text has them. */
    static const char *const unseen[] = {"\u00a0", "\u200b", "\ufeff"};
    for (size_t i = 0; i < IRB_LENGTH(unseen); i++)
        if (strncmp(text, unseen[i], strlen(unseen[i])) == 0) return strlen(unseen[i]);
    return 0;
}

/* The byte that `text` starts with or, for an East Asian keyboard's full-width letter or digit, its
 * ASCII form. Sets *bytes to its length. */
static char letter_at(const char *text, size_t *bytes) {
    const uint8_t *utf8 = (const uint8_t *)text;
    bool is_wide = utf8[0] == 0xef && (utf8[1] == 0xbc || utf8[1] == 0xbd) && utf8[2] >= 0x80;
    int ascii = is_wide ? ' ' + (utf8[1] - 0xbc) * 64 + (utf8[2] - 0x80) : 0;
    *bytes = ascii > ' ' && ascii <= '~' ? 3 : 1;
    return *bytes == 3 ? (char)ascii : *text;
}

/* Writes the form that all spellings of a label share: " S007_L" and "s7_l" both give "s7_l", and
 * "7.0" gives "7". It is never longer than the label. */
static void fold_label(const char *label, char *folded) {
    size_t length = 0;
    bool after_blank = false;
    while (*label) {
        if (*label > '0' && *label <= '~' && !after_blank) { /* as nearly all are */
            folded[length++] = lower_case(*label++);
            continue;
        }
        size_t blank = blank_bytes(label);
        if (blank) {
            label += blank;
            after_blank = true;
            continue;
        }
        size_t bytes;
        char letter = letter_at(label, &bytes);
        label += bytes;
        bool in_number = length > 0 && is_digit(folded[length - 1]);
        /* Blanks count only between digits, since "1 12" is not "11 2". */
        if (after_blank && in_number && is_digit(letter)) {
            folded[length++] = ' ';
            in_number = false;
        }
        after_blank = false;
        if (letter == '0' && !in_number && is_digit(letter_at(label, &bytes))) continue;
        folded[length++] = lower_case(letter);
    }
    folded[length] = '\0';

    /* A column of whole numbers that has been through floating point. */
    if (length > 2 && strcmp(folded + length - 2, ".0") == 0 &&
        strspn(folded, "0123456789") == length - 2)
        folded[length - 2] = '\0';
}

/* The same for any two digits, any two capitals and any two small letters. */
static char kind_of(char letter) {
    if (is_digit(letter)) return '0';
    return letter >= 'A' && letter <= 'Z' ? 'A' : letter >= 'a' && letter <= 'z' ? 'a' : letter;
}

/* Whether all labels follow one pattern, as S1001L and S2045R do. No two of those fold alike. */
static bool have_one_pattern(const irb_label_list *lists, int list_count) {
    const char *first = NULL;
    for (int list = list_count; list--;) /* the later lists are mostly the shorter */
        for (size_t i = 0; lists[list].labels && i < lists[list].count; i++) {
            const char *label = lists[list].labels[i];
            if (!first) first = label;
            for (size_t at = 0; label && (label[at] || first[at]); at++)
                if (label[at] != first[at] && kind_of(label[at]) != kind_of(first[at]))
                    return false;
        }
    return true;
}

typedef struct spelling {
    const char *label;
    uint32_t hash; /* of its folded form */
    int list;
} spelling;

/* Lists the labels, but not one that only repeats the last. Returns how many there are. */
static size_t list_spellings(const irb_label_list *lists, int list_count, char *folded,
                             spelling *all) {
    size_t count = 0;
    for (int list = 0; list < list_count; list++)
        for (size_t i = 0; lists[list].labels && i < lists[list].count; i++) {
            const char *label = lists[list].labels[i];
            if (!label || (count && strcmp(label, all[count - 1].label) == 0)) continue;
            fold_label(label, folded);
            all[count++] = (spelling){label, irb_hash_text(folded), list};
        }
    return count;
}

/* `folded` and `other` are room for the labels' forms. */
static bool fold_alike(const spelling *x, const spelling *y, char *folded, char *other) {
    if (x->hash != y->hash) return false;
    if (strcmp(x->label, y->label) == 0) return true;
    fold_label(x->label, folded);
    fold_label(y->label, other);
    return strcmp(folded, other) == 0;
}

static irb_status refuse(const irb_label_list *lists, const spelling *first, const spelling *second,
                         irb_error *error) {
    bool apart = first->list != second->list;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "'%s'%s%s and '%s' in %s differ only in spelling (case, spaces or zeros); "
                    "spell them alike or, if they do differ, add --trust-input",
                    first->label, apart ? " in " : "", apart ? lists[first->list].owner : "",
                    second->label, lists[second->list].owner);
}

/* An irb_numbering of the forms would be shorter, but takes several times as long on a million. */
irb_status irb_labels_check_spelling(const irb_label_list *lists, int list_count,
                                     irb_error *error) {
    if (have_one_pattern(lists, list_count)) return IRB_OK;
    size_t count = 0, room = 1;
    for (const irb_label_list *list = lists; list < lists + list_count; list++)
        for (size_t i = 0; list->labels && i < list->count; i++, count++)
            if (list->labels[i]) room = IRB_MAX(room, strlen(list->labels[i]) + 1);

    size_t last_slot = irb_hash_capacity(count) - 1;
    /* 1 + the place in `all` of each form's first spelling. */
    IRB_AUTOFREE uint32_t *slots = irb_alloc_zeros(last_slot + 1, sizeof *slots);
    IRB_AUTOFREE spelling *all = irb_alloc_zeros(count + 1, sizeof *all);
    IRB_AUTOFREE char *folded = irb_alloc_zeros(2, room);
    if (!slots || !all || !folded) return IRB_OUT_OF_MEMORY(error);
    count = list_spellings(lists, list_count, folded, all);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&slots[all[IRB_MIN(i + IRB_LOOK_AHEAD, count)].hash & last_slot]);
        size_t at = all[i].hash & last_slot;
        while (slots[at] && !fold_alike(&all[slots[at] - 1], &all[i], folded, folded + room))
            at = (at + 1) & last_slot;
        if (!slots[at])
            slots[at] = (uint32_t)i + 1;
        else if (strcmp(all[slots[at] - 1].label, all[i].label) != 0)
            return refuse(lists, &all[slots[at] - 1], &all[i], error);
    }
    return IRB_OK;
}
