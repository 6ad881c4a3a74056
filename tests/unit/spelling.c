/* Labels that differ only in spelling, with and without the shortcut for those of one pattern. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "base/util.h"
#include "gallery/spelling.h"

static bool agree(const char *const *labels, size_t count) {
    return irb_labels_check_spelling(&(irb_label_list){"here", labels, count}, 1, NULL) == IRB_OK;
}

static void equal_lengths_are_not_one_pattern(void **state) {
    (void)state;
    assert_true(agree((const char *[]){"S1001L", "S2045R", "S1001L"}, 3));
    assert_false(agree((const char *[]){"S1001L", "S2045R", "S1001l"}, 3));
    assert_false(agree((const char *[]){"01_2", "1_02"}, 2));
    assert_false(agree((const char *[]){"007", "7.0"}, 2));
    assert_false(agree((const char *[]){"a ", " a"}, 2));
    assert_false(agree((const char *[]){NULL, "a", NULL, "a "}, 4));
}

/* A third label, of another pattern, makes the check take the long way. */
static void the_shortcut_changes_no_verdict(void **state) {
    (void)state;
    static const char *const pieces[] = {"0", "1", "a", "A", ".", " ", "\uff10"};
    enum { PIECES = IRB_LENGTH(pieces), LABELS = PIECES * PIECES * PIECES };
    char labels[LABELS][16];
    for (int i = 0; i < LABELS; i++)
        snprintf(labels[i], sizeof labels[i], "%s%s%s", pieces[i % PIECES],
                 pieces[i / PIECES % PIECES], pieces[i / PIECES / PIECES]);
    int refused = 0;
    for (int i = 0; i < LABELS; i++)
        for (int j = 0; j < i; j++) {
            const char *three[] = {labels[i], labels[j], "stranger"};
            assert_int_equal(agree(three, 2), agree(three, 3));
            refused += !agree(three, 2);
        }
    assert_true(refused > LABELS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_lengths_are_not_one_pattern),
        cmocka_unit_test(the_shortcut_changes_no_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
