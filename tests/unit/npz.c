/* Arrays written from memory, a spool or a callback, and read back. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/npz.h"
#include "irisbatch/files.h"

enum { COUNT = 50000 }; /* many of libzip's buffers */

static char *folder, *path;
static uint64_t numbers[COUNT];

static int set_up(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT; i++) numbers[i] = i * 0x9e3779b97f4a7c15u;
    folder = g_dir_make_tmp("irisbatch-npz-XXXXXX", NULL);
    path = g_build_filename(folder, "out.npz", NULL);
    return !folder;
}

/* Fails if anything else was left in the folder. */
static int tear_down(void **state) {
    (void)state;
    unlink(path);
    int failed = rmdir(folder);
    g_free(folder);
    g_free(path);
    return failed;
}

/* Gives up at the offset in `limit`, if there is one. */
static irb_status fill(void *limit, uint64_t offset, void *bytes, size_t size, irb_error *error) {
    if (limit && offset >= *(size_t *)limit) return IRB_FAIL(error, IRB_CANCELLED, "gave up");
    memcpy(bytes, (char *)numbers + offset, size);
    return IRB_OK;
}

static const char *text_of(void *buffer, size_t index) {
    snprintf(buffer, 32, "é%zu", index);
    return buffer;
}

static irb_status append_text(void *list, size_t index, const char *text, irb_error *error) {
    (void)index, (void)error;
    g_strv_builder_add(list, text);
    return IRB_OK;
}

static void every_source_round_trips(void **state) {
    (void)state;
    FILE *spool;
    assert_int_equal(irb_output_spool(path, &spool, NULL), IRB_OK);
    fwrite(numbers, sizeof numbers, 1, spool);
    char buffer[32];
    irb_npy_type type = IRB_NPY_TYPE('u', 8, COUNT / 5, 5);
    const irb_npz_entry entries[] = {
        {"memory", type, {.data = numbers}},
        {"spool", type, {.spool = spool}},
        {"callback", type, {.fill = fill}},
        {"text", IRB_NPY_TYPE('U', 0, COUNT), {.text = text_of, .context = buffer}},
        {"empty", IRB_NPY_TYPE('u', 8, 0), {0}},
    };
    assert_int_equal(irb_npz_save(path, IRB_PRIVATE, entries, G_N_ELEMENTS(entries), NULL), IRB_OK);
    fclose(spool);

    g_autoptr(irb_npz) npz = NULL;
    assert_int_equal(irb_npz_open(path, &npz, NULL), IRB_OK);
    for (int i = 0; i < 3; i++) {
        g_autofree int64_t *read = g_new0(int64_t, COUNT);
        assert_int_equal(irb_npz_integers(npz, entries[i].name, read, COUNT, NULL), IRB_OK);
        assert_memory_equal(read, numbers, sizeof numbers);
    }
    assert_int_equal(irb_npz_integers(npz, "empty", NULL, 0, NULL), IRB_OK);
    g_auto(irb_array) text = {0};
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    assert_int_equal(irb_npz_array(npz, "text", &text, NULL), IRB_OK);
    assert_int_equal(irb_array_read_texts(&text, append_text, list, NULL), IRB_OK);
    g_auto(GStrv) texts = g_strv_builder_end(list);
    assert_int_equal(g_strv_length(texts), COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_string_equal(texts[i], text_of(buffer, i));
}

static void a_failing_source_writes_nothing(void **state) {
    (void)state;
    size_t limit = sizeof numbers / 2;
    irb_npz_entry entry = {"a", IRB_NPY_TYPE('u', 8, COUNT), {.fill = fill, .context = &limit}};
    irb_error error;
    assert_int_equal(irb_npz_save(path, IRB_PRIVATE, &entry, 1, &error), IRB_CANCELLED);
    assert_string_equal(error.message, "gave up");
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void a_killed_writer_leaves_nothing(void **state) {
    (void)state;
    enum { FILES_HAVE_NAMES = 3 };
    pid_t writer = fork();
    if (writer == 0) {
        irb_output output;
        if (irb_output_open(&output, path, IRB_ORDINARY, NULL) != IRB_OK) _exit(1);
        if (output.temporary) {
            irb_output_discard(&output);
            _exit(FILES_HAVE_NAMES);
        }
        irb_output_write(&output, numbers, sizeof numbers, NULL);
        raise(SIGKILL);
    }
    int ending;
    assert_int_equal(waitpid(writer, &ending, 0), writer);
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == FILES_HAVE_NAMES) skip();
    assert_true(WIFSIGNALED(ending));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    assert_null(g_dir_read_name(entries));
}

static mode_t mode_after_saving(void) {
    struct stat file;
    assert_int_equal(irb_output_save(path, IRB_ORDINARY, "a", 1, NULL), IRB_OK);
    assert_int_equal(stat(path, &file), 0);
    return file.st_mode & 0777;
}

static void ordinary_files_follow_the_umask_or_the_old_file(void **state) {
    (void)state;
    umask(027);
    assert_int_equal(mode_after_saving(), 0640);
    chmod(path, 0600);
    assert_int_equal(mode_after_saving(), 0600);
}

static void a_replaced_file_is_not_opened_again(void **state) {
    (void)state;
    irb_npz_entry entry = {"numbers", IRB_NPY_TYPE('u', 8, COUNT), {.data = numbers}};
    g_autoptr(irb_npz) first = NULL, second = NULL, third = NULL;
    irb_error error;
    assert_int_equal(irb_npz_save(path, IRB_PRIVATE, &entry, 1, NULL), IRB_OK);
    assert_int_equal(irb_npz_open(path, &first, NULL), IRB_OK);
    assert_int_equal(irb_npz_open_again(first, &second, NULL), IRB_OK);
    assert_true(irb_npz_has(second, "numbers"));

    assert_int_equal(irb_npz_save(path, IRB_PRIVATE, &entry, 1, NULL), IRB_OK);
    assert_int_equal(irb_npz_open_again(first, &third, &error), IRB_ERROR_INPUT);
    assert_non_null(strstr(error.message, "replaced"));
}

static _Thread_local int reports; /* so that only those on the caller's thread count */

static bool cancel(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)done, (void)total;
    reports++;
    return false;
}

/* On a busy machine the other thread may read both arrays before the caller's can report. */
static void a_load_on_two_threads_can_be_cancelled(void **state) {
    (void)state;
    irb_gallery *gallery;
    assert_int_equal(irb_gallery_create((irb_shape){2, 8, 128}, 5000, &gallery, NULL), IRB_OK);
    assert_int_equal(irb_gallery_save(gallery, path, NULL), IRB_OK);
    irb_gallery_free(gallery);
    irb_load_options options = {.threads = 2, .trust_input = true, .observer.progress = cancel};
    int cancelled = 0;
    for (int turn = 0; turn < 50; turn++) {
        reports = 0;
        irb_status status = irb_gallery_load(path, &options, &gallery, NULL);
        assert_int_equal(status, reports ? IRB_CANCELLED : IRB_OK);
        cancelled += gallery == NULL;
        irb_gallery_free(gallery);
    }
    assert_true(cancelled > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_source_round_trips, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_replaced_file_is_not_opened_again, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_load_on_two_threads_can_be_cancelled, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_failing_source_writes_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_killed_writer_leaves_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(ordinary_files_follow_the_umask_or_the_old_file, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
