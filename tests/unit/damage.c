/* A file that is cut short or has a bit flipped is refused, or else gives what the whole file does.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "gallery/gallery.h"
#include "irisbatch.h"

#define SEEDS "tests/fuzz/seeds/"

enum { NO_CHECKSUMS, EVERY_BIT, SOME_BITS = 7 };

typedef struct sample {
    const char *path, *saved_as;
    size_t bits_between_flips;
} sample;

/* The linker puts this in place of the call that ends each load, so that one HDF5 reader serves all
 * the damaged files, as it would in a folder. Starting thousands would take minutes. */
void __wrap_irb_hdf5_stop_readers(void);
void __wrap_irb_hdf5_stop_readers(void) {
}

static bool same_gallery(const irb_gallery *a, const irb_gallery *b) {
    if (a->count != b->count || !irb_shape_equal(a->shape, b->shape) || a->shifts != b->shifts)
        return false;
    for (int field = 0; field < IRB_FIELDS; field++)
        for (size_t i = 0; i < a->count; i++)
            if (g_strcmp0(irb_gallery_text(a, field, i), irb_gallery_text(b, field, i)))
                return false;
    size_t bytes = a->count * a->template_bytes;
    return !memcmp(a->codes, b->codes, bytes) && !memcmp(a->masks, b->masks, bytes);
}

/* NULL if the file is refused, which must be by name. */
static irb_gallery *load(const char *path) {
    irb_gallery *gallery;
    irb_error error;
    if (irb_gallery_load(path, NULL, &gallery, &error) != IRB_OK)
        assert_non_null(strstr(error.message, path));
    return gallery;
}

static void flip(int file, char *bytes, size_t bit) {
    bytes[bit / 8] ^= 1 << bit % 8;
    assert_int_equal(pwrite(file, &bytes[bit / 8], 1, bit / 8), 1);
}

static bool harmless(const irb_gallery *whole, irb_gallery *damaged) {
    bool same = !damaged || same_gallery(whole, damaged);
    irb_gallery_free(damaged);
    return same;
}

static void damage_never_changes_a_gallery(void **state) {
    const sample *file = *state;
    g_autofree char *bytes = NULL, *folder = g_dir_make_tmp("irisbatch-damage-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, file->saved_as, NULL);
    size_t size;
    assert_true(g_file_get_contents(file->path, &bytes, &size, NULL));
    int copy = open(path, O_CREAT | O_WRONLY, 0600);
    assert_int_equal(write(copy, bytes, size), size);
    irb_gallery *whole = load(path);
    assert_non_null(whole);
    for (size_t bit = 0; file->bits_between_flips && bit < 8 * size;
         bit += file->bits_between_flips) {
        flip(copy, bytes, bit);
        if (!harmless(whole, load(path))) fail_msg("flipped bit %zu", bit);
        flip(copy, bytes, bit);
    }
    for (off_t cut = size - 1; cut >= 0; cut -= 1 + size / 1000) {
        assert_int_equal(ftruncate(copy, cut), 0);
        if (!harmless(whole, load(path))) fail_msg("cut to %jd bytes", (intmax_t)cut);
    }
    close(copy);
    unlink(path);
    irb_gallery_free(whole);
    rmdir(folder);
}

int main(void) {
    static sample samples[] = {
        {"tests/samples/gallery-v1.npz", "g.npz", EVERY_BIT},
        {SEEDS "npz/plain.npz", "g.npz", EVERY_BIT},
        {SEEDS "mat/compressed.mat", "a.mat", EVERY_BIT},
        {SEEDS "image/usit.png", "a_code.png", EVERY_BIT},
        {SEEDS "image/usit.bmp", "a_code.bmp", NO_CHECKSUMS},
        {SEEDS "image/usit.pgm", "a_code.pgm", NO_CHECKSUMS},
        {SEEDS "image/usit.tif", "a_code.tif", NO_CHECKSUMS},
        {SEEDS "mat/plain.mat", "a.mat", NO_CHECKSUMS},
        {SEEDS "mat/hdf5.mat", "a.mat", SOME_BITS},
        {SEEDS "npy/bool.npy", "g.npy", NO_CHECKSUMS},
        {SEEDS "json/pipeline.json", "a.json", NO_CHECKSUMS},
    };
    struct CMUnitTest tests[G_N_ELEMENTS(samples)];
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        tests[i] = (struct CMUnitTest){.name = samples[i].path,
                                       .test_func = damage_never_changes_a_gallery,
                                       .initial_state = &samples[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
