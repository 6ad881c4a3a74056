#include "import/formats.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/table.h"

enum { FEW = 8 /* more than a template has filters, and fewer than it has angles */ };

/* Whether the file has the tool's suffix, or the user has put another in its place. */
static bool has_suffix(const irb_clues *clues, const char *suffix) {
    return clues->code_suffix || irb_path_ends(clues->path, suffix);
}

/* The size of an axis, counting from the last as 1; 0 if there is none. */
static uint64_t from_end(const irb_clues *clues, int place) {
    return place <= clues->type->rank ? clues->type->shape[clues->type->rank - place] : 0;
}

static bool fit_plain(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    (void)hints;
    return irb_layout_fit_order(layout, axes, axes->count == 2 ? "ra" : "pra");
}

const irb_format irb_plain = {
    .name = "npy",
    .shifts = 8,
    .order = "pra",
    .mask_suffix = "_mask",
    .fit = fit_plain,
};

/* open-iris and iris-mpc. A template is base64 in JSON, an array of [rings, angles, wavelet, real
 * and imaginary], or a list of one array for each wavelet. */

enum { OPEN_IRIS_PLANES = 4, OPEN_IRIS_RINGS = 16, OPEN_IRIS_ANGLES = 256, IRIS_MPC_ANGLES = 200 };

static bool has_open_iris_sites(uint64_t rings, uint64_t angles) {
    return rings == OPEN_IRIS_RINGS && (angles == OPEN_IRIS_ANGLES || angles == IRIS_MPC_ANGLES);
}

static bool is_open_iris(const irb_clues *clues) {
    if (irb_heading_is(clues->key, "iris_codes|iris_code"))
        return clues->kind == IRB_CONTAINER_JSON || (from_end(clues, 1) == 2 && from_end(clues, 3));
    return has_open_iris_sites(from_end(clues, 4), from_end(clues, 3)) && from_end(clues, 2) == 2 &&
           from_end(clues, 1) == 2;
}

static bool fit_open_iris(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    (void)hints;
    if (axes->count == 1) {
        size_t angles = axes->at[0].size / OPEN_IRIS_PLANES / OPEN_IRIS_RINGS;
        return has_open_iris_sites(OPEN_IRIS_RINGS, angles) &&
               irb_layout_fit_shape(layout, axes, "rap",
                                    (irb_shape){OPEN_IRIS_PLANES, OPEN_IRIS_RINGS, angles});
    }
    for (const char **order = (const char *[]){"rap", "rapp", "prap", NULL}; *order; order++)
        if (irb_layout_fit_order(layout, axes, *order) && layout->angles.size > FEW &&
            layout->planes.size <= OPEN_IRIS_PLANES && layout->filters.size <= 2)
            return true;
    return false;
}

static const irb_format open_iris = {
    .name = "open-iris",
    .matchers = "--comparator open-iris equals open-iris 1.11's default HammingDistanceMatcher; "
                "minhd equals its SimpleHammingDistanceMatcher, and open-iris-linear that with "
                "normalise=True",
    .shifts = 15,
    .usual = {OPEN_IRIS_PLANES, OPEN_IRIS_RINGS, OPEN_IRIS_ANGLES},
    .order = "rap",
    .mask_suffix = "_mask",
    .needs_masks = true,
    .recognise = is_open_iris,
    .fit = fit_open_iris,
};

/* USIT. An image one pixel high, eight bits to a pixel, with the planes of each ring together. */

enum { USIT_PLANES = 2, USIT_RINGS = 10, USIT_ANGLES = 512 };

static bool is_usit(const irb_clues *clues) {
    return clues->kind == IRB_CONTAINER_IMAGE && from_end(clues, 2) == 1 &&
           from_end(clues, 1) == USIT_PLANES * USIT_RINGS * USIT_ANGLES / 8;
}

static bool fit_usit(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    (void)hints;
    irb_shape bits = {USIT_PLANES, USIT_RINGS, USIT_ANGLES}, bytes = bits;
    bytes.angles /= 8;
    layout->packed = irb_layout_fit_shape(layout, axes, "rpa", bytes);
    return layout->packed || irb_layout_fit_shape(layout, axes, "rpa", bits);
}

static const irb_format usit = {
    .name = "usit",
    .shifts = 8,
    .usual = {USIT_PLANES, USIT_RINGS, USIT_ANGLES},
    .order = "rpa",
    .mask_suffix = "_mask",
    .recognise = is_usit,
    .fit = fit_usit,
};

/* Masek. A matrix with a row for each ring, whose columns run through real and imaginary, then
 * scales, then angles. */

enum { MASEK_RINGS = 20, MASEK_ANGLES = 240 };

static bool is_masek(const irb_clues *clues) {
    if (!irb_heading_is(clues->key, "template|templates") || clues->type->rank > 3) return false;
    bool usual = false;
    for (int place = 1; place <= 2; place++)
        usual |=
            from_end(clues, place + 1) == MASEK_RINGS && from_end(clues, place) == 2 * MASEK_ANGLES;
    return usual || clues->kind == IRB_CONTAINER_MATLAB;
}

static bool fit_masek(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    if (axes->count != 2 || axes->at[0].size > IRB_MAX_BITS || axes->at[1].size > IRB_MAX_BITS)
        return false;
    int planes = 2 * hints->scales;
    return irb_layout_fit_shape(layout, axes, "rap",
                                (irb_shape){planes, axes->at[0].size, axes->at[1].size / planes});
}

static const irb_format masek = {
    .name = "masek",
    .assumed = "there is one filter scale unless --scales says more",
    .shifts = 8,
    .usual = {2, MASEK_RINGS, MASEK_ANGLES},
    .order = "rap",
    .mask_suffix = "_mask",
    .needs_masks = true,
    .mask_is_noise = true,
    .recognise = is_masek,
    .fit = fit_masek,
};

/* OSIRIS. An image of six stacked planes, and the normalised mask. Its _mask is the eye image's. */

enum { OSIRIS_PLANES = 6 };

static bool is_osiris(const irb_clues *clues) {
    uint64_t height = from_end(clues, 2);
    return clues->kind == IRB_CONTAINER_IMAGE && height % OSIRIS_PLANES == 0 &&
           height >= OSIRIS_PLANES * FEW && has_suffix(clues, "_code");
}

static bool fit_osiris(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    if (axes->count != 2)
        return fit_plain(layout, axes, hints) && layout->planes.size == OSIRIS_PLANES;
    if (axes->at[0].size > IRB_MAX_BITS || axes->at[1].size > IRB_MAX_BITS) return false;
    return irb_layout_fit_shape(
        layout, axes, "pra",
        (irb_shape){OSIRIS_PLANES, axes->at[0].size / OSIRIS_PLANES, axes->at[1].size});
}

static const irb_format osiris = {
    .name = "osiris",
    .assumed = "every valid bit counts and masks rotate with codes, so scores differ from OSIRIS's",
    .shifts = 10,
    .usual = {OSIRIS_PLANES, 64, 512},
    .order = "pra",
    .mask_suffix = "_mano",
    .needs_masks = true,
    .recognise = is_osiris,
    .fit = fit_osiris,
};

/* HDBIF. An array of [planes, rings, angles] or, from MATLAB, [rings, angles, planes]; and the
 * polar mask, which is taller than the code by the filters' size. */

enum { HDBIF_ANGLES = 512 };

static bool is_hdbif(const irb_clues *clues) {
    if (irb_heading_is(clues->key, "codePol")) return true;
    return strcmp(clues->key, "arr_0") == 0 &&
           (irb_path_ends(clues->path, "_tmpl") ||
            (clues->code_suffix && from_end(clues, 4) == 1 && from_end(clues, 1) == HDBIF_ANGLES));
}

static bool fit_hdbif(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    (void)hints;
    return axes->count == 3 &&
           irb_layout_fit_order(layout, axes, axes->at[2].size < axes->at[0].size ? "rap" : "pra");
}

static const irb_format hdbif = {
    .name = "hdbif",
    .shifts = 16,
    .usual = {5, 48, HDBIF_ANGLES},
    .order = "pra",
    .mask_suffix = "_mask_polar",
    .needs_masks = true,
    .mask_has_margin = true,
    .recognise = is_hdbif,
    .fit = fit_hdbif,
};

/* SIC-Gen. A line of 0 and 1 for each ring, or the same as a BMP. */

static bool is_sic_gen(const irb_clues *clues) {
    return irb_path_has_extension(clues->path, ".txt .bmp") && has_suffix(clues, "_template");
}

static bool fit_sic_gen(irb_layout *layout, const irb_axes *axes, const irb_layout_hints *hints) {
    (void)hints;
    return irb_layout_fit_order(layout, axes, "ra");
}

static const irb_format sic_gen = {
    .name = "sic-gen",
    .shifts = 10,
    .usual = {1, 8, 256},
    .order = "pra",
    .mask_suffix = "_mask",
    .needs_masks = true,
    .black_is_one = true,
    .recognise = is_sic_gen,
    .fit = fit_sic_gen,
};

/* In the order of recognition. */
static const irb_format *const formats[] = {&open_iris, &usit,    &masek,    &osiris,
                                            &hdbif,     &sic_gen, &irb_plain};

const irb_format *irb_format_at(int index) {
    return index >= 0 && (size_t)index < IRB_LENGTH(formats) ? formats[index] : NULL;
}

const char *irb_format_name(int index) {
    return irb_format_at(index) ? formats[index]->name : NULL;
}

irb_status irb_format_find(const char *name, const irb_format **format, irb_error *error) {
    const char *wanted = g_ascii_strcasecmp(name, "iris-mpc") == 0 ? open_iris.name : name;
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; (*format = irb_format_at(i)); i++) {
        if (g_ascii_strcasecmp(wanted, formats[i]->name) == 0) return IRB_OK;
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i]->name);
    }
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown --format '%s'; choose from %s", name,
                    known->str);
}

const irb_format *irb_format_recognise(const irb_clues *clues) {
    const irb_format *const *format = formats;
    while ((*format)->recognise && !(*format)->recognise(clues)) format++;
    return *format;
}

int irb_format_shifts_by_shape(irb_shape shape) {
    bool fits = shape.planes == OPEN_IRIS_PLANES && has_open_iris_sites(shape.rings, shape.angles);
    return fits ? open_iris.shifts : 0;
}
