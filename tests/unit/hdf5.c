/* HDF5 files, read through irisbatch-hdf5. samples/make_hdf5.py says what the samples hold. */
#define _GNU_SOURCE /* memmem() */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "files/container.h"
#include "files/hdf5/process.h"

#define PLAIN "tests/samples/arrays.h5"

static const char plain_contents[] = "complex: not a full matrix of real numbers, nor text\n"
                                     "fixed (2,): ab cde\n"
                                     "group/rows (3, 500, 500): 0 1 2\n"
                                     "scalar (): 7\n"
                                     "varying (2,): Müller b\n";

/* Leaves out an item that repeats the one before it. */
static irb_status append(void *text, size_t index, const char *item, irb_error *error) {
    (void)error;
    GString *contents = text;
    if (!index || !g_str_equal(strrchr(contents->str, ' ') + 1, item))
        g_string_append_printf(contents, " %s", item);
    return IRB_OK;
}

static irb_status describe_member(const irb_container *file, const irb_member *member,
                                  GString *contents) {
    g_auto(irb_array) array = {0};
    irb_error cause;
    irb_status status = irb_container_open(file, member, &array, &cause);
    if (status != IRB_OK) {
        g_string_append_printf(contents, "%s: %s\n", member->name, cause.message);
        return g_str_equal(member->name, "complex") ? IRB_OK : status;
    }
    g_autofree char *shape = irb_npy_shape_text(&array.type);
    g_string_append_printf(contents, "%s %s:", member->name, shape);
    IRB_TRY(irb_array_read_texts(&array, append, contents, NULL));
    g_string_append(contents, array.type.fortran_order ? " by columns\n" : "\n");
    return IRB_OK;
}

/* Cells are described one by one, since they need not stack. */
static irb_status describe_members(void *contents, const irb_container *file, irb_error *error) {
    (void)error;
    for (guint i = 0; i < file->members->len; i++) {
        const irb_member *member = file->members->pdata[i];
        if (!member->cells) IRB_TRY(describe_member(file, member, contents));
        for (guint cell = 0; member->cells && cell < member->cells->len; cell++)
            IRB_TRY(describe_member(file, member->cells->pdata[cell], contents));
    }
    return IRB_OK;
}

static irb_status describe(const char *path, GString *contents) {
    return irb_container_read(path, describe_members, contents, NULL);
}

static void assert_contents(const char *path, const char *expected) {
    g_autoptr(GString) contents = g_string_new(NULL);
    assert_int_equal(describe(path, contents), IRB_OK);
    assert_string_equal(contents->str, expected);
}

/* Fails if a process is left. */
static int tear_down(void **state) {
    (void)state;
    irb_hdf5_stop_readers();
    return waitpid(-1, NULL, WNOHANG) != -1;
}

static void numbers_and_text_are_read(void **state) {
    (void)state;
    assert_contents(PLAIN, plain_contents);
}

static void matlab_arrays_have_matlabs_shape(void **state) {
    (void)state;
    assert_contents("tests/samples/arrays.mat", "cells{1} (1,): eye1\n"
                                                "cells{2} (2, 3): 1 4 2 5 3 6 by columns\n"
                                                "text (2,): ab cdé\n");
}

/* Sets the size of the first object in the heap that holds the varying text. */
static void assert_survives(uint64_t object_bytes) {
    g_autofree char *bytes = NULL, *path = NULL;
    size_t size;
    assert_true(g_file_get_contents(PLAIN, &bytes, &size, NULL));
    char *object = (char *)memmem(bytes, size, "GCOL", 4) + 16;
    if (!object_bytes) memset(object, 0, 8); /* its number too */
    memcpy(object + 8, &object_bytes, sizeof object_bytes);
    close(g_file_open_tmp("irisbatch-XXXXXX.h5", &path, NULL));
    assert_true(g_file_set_contents(path, bytes, size, NULL));

    g_autoptr(GString) contents = g_string_new(NULL);
    irb_status status = describe(path, contents);
    unlink(path);
    assert_int_equal(status, IRB_ERROR_INPUT);
    assert_contents(PLAIN, plain_contents);
}

static void a_file_that_crashes_hdf5_1_10_is_an_error(void **state) {
    (void)state;
    assert_survives(1 << 30);
}

static void a_file_on_which_it_loops_is_an_error(void **state) {
    (void)state;
    assert_survives(0);
}

static void a_forked_process_has_its_own_reader(void **state) {
    (void)state;
    assert_contents(PLAIN, plain_contents); /* leaves a reader waiting */
    pid_t child = fork();
    g_autoptr(GString) contents = g_string_new(NULL);
    bool right = describe(PLAIN, contents) == IRB_OK && g_str_equal(contents->str, plain_contents);
    if (child == 0) _exit(!right);
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(right && ending == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(numbers_and_text_are_read, tear_down),
        cmocka_unit_test_teardown(matlab_arrays_have_matlabs_shape, tear_down),
        cmocka_unit_test_teardown(a_file_that_crashes_hdf5_1_10_is_an_error, tear_down),
        cmocka_unit_test_teardown(a_file_on_which_it_loops_is_an_error, tear_down),
        cmocka_unit_test_teardown(a_forked_process_has_its_own_reader, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
