#include "import/layout.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

static const char *const axis_names[] = {"templates", "planes", "rings", "angles"};

static int occurrences(const char *order, char letter) {
    int count = 0;
    while (*order) count += *order++ == letter;
    return count;
}

static irb_status parse_axes(const char *text, irb_layout_hints *hints, irb_error *error) {
    g_auto(GStrv) words = g_strsplit(text, ",", IRB_NPY_MAX_RANK);
    irb_axis_order order = "";
    for (int i = 0; words[i]; i++) {
        order[i] = '?';
        for (size_t name = 0; name < IRB_LENGTH(axis_names); name++)
            if (g_ascii_strcasecmp(g_strstrip(words[i]), axis_names[name]) == 0)
                order[i] = *axis_names[name];
    }
    if (strchr(order, '?') || occurrences(order, 'r') != 1 || occurrences(order, 'a') != 1 ||
        occurrences(order, 'p') > 2 || occurrences(order, 't') > 1)
        return IRB_FAIL(
            error, IRB_ERROR_USAGE,
            "--axes '%s' must list rings and angles, and may list planes and templates, "
            "in the array's order, as in rings,angles,planes",
            text);
    for (int i = 0, length = 0; order[i]; i++)
        if (order[i] == 't')
            hints->template_axis = i;
        else
            hints->order[length++] = order[i];
    return IRB_OK;
}

static irb_status parse_shape(const char *text, irb_shape *shape, irb_error *error) {
    g_auto(GStrv) words = g_strsplit_set(text, "xX,", -1);
    guint count = g_strv_length(words);
    guint64 sizes[3] = {1, 1, 1};
    bool valid = count == 2 || count == 3;
    for (guint i = 0; valid && i < count; i++)
        valid = g_ascii_string_to_unsigned(g_strstrip(words[i]), 10, 1, IRB_MAX_BITS,
                                           &sizes[3 - count + i], NULL);
    *shape = (irb_shape){sizes[0], sizes[1], sizes[2]};
    if (valid && irb_gallery_check_size(*shape, 1, NULL) == IRB_OK) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "--shape '%s' must be planes, rings and angles, as in 2x8x128, of at most %d "
                    "bits",
                    text, IRB_MAX_BITS);
}

irb_status irb_layout_hints_parse(const irb_load_options *options, irb_layout_hints *hints,
                                  irb_error *error) {
    *hints =
        (irb_layout_hints){.template_axis = IRB_NO_AXIS, .scales = IRB_MAX(options->scales, 1)};
    if (options->scales < 0 || options->scales > IRB_MAX_BITS)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--scales must be from 1 to %d", IRB_MAX_BITS);
    if (options->axes) IRB_TRY(parse_axes(options->axes, hints, error));
    return options->shape ? parse_shape(options->shape, &hints->shape, error) : IRB_OK;
}

irb_axes irb_layout_start(irb_layout *layout, const irb_npy_type *type, int template_axis) {
    const irb_axis single = {1, 0};
    *layout = (irb_layout){.templates = single, .filters = single, .planes = single};
    irb_axis all[IRB_NPY_MAX_RANK];
    size_t stride = 1;
    for (int i = 0; i < type->rank; i++) {
        int axis = type->fortran_order ? i : type->rank - 1 - i;
        all[axis] = (irb_axis){type->shape[axis], stride};
        stride *= type->shape[axis];
    }
    irb_axes rest = {0};
    for (int axis = 0; axis < type->rank; axis++)
        *(axis == template_axis ? &layout->templates : &rest.at[rest.count++]) = all[axis];
    return rest;
}

static irb_axis *axis_for(irb_layout *layout, char letter) {
    return letter == 'p' ? &layout->planes : letter == 'r' ? &layout->rings : &layout->angles;
}

bool irb_layout_fit_order(irb_layout *layout, const irb_axes *axes, const char *order) {
    if ((size_t)axes->count != strlen(order)) return false;
    layout->filters = layout->planes = (irb_axis){1, 0};
    for (int i = 0; order[i]; i++) {
        bool planes_follow = order[i] == 'p' && strchr(order + i + 1, 'p');
        *(planes_follow ? &layout->filters : axis_for(layout, order[i])) = axes->at[i];
    }
    return true;
}

/* Cuts each wanted size off the innermost axis that is not yet used up. */
bool irb_layout_fit_shape(irb_layout *layout, const irb_axes *axes, const char *order,
                          irb_shape shape) {
    if (!strchr(order, 'p') && shape.planes > 1) return false;
    layout->filters = layout->planes = (irb_axis){1, 0};
    irb_axis rest = {1, 0};
    int next = axes->count;
    for (int i = (int)strlen(order) - 1; i >= 0; i--) {
        size_t size = order[i] == 'p' ? shape.planes : order[i] == 'r' ? shape.rings : shape.angles;
        while (rest.size == 1 && next > 0) rest = axes->at[--next];
        if (size == 0 || rest.size % size != 0) return false;
        *axis_for(layout, order[i]) = (irb_axis){size, rest.stride};
        rest = (irb_axis){rest.size / size, rest.stride * size};
    }
    while (rest.size == 1 && next > 0) rest = axes->at[--next];
    return rest.size == 1;
}

static int clamped(double size) {
    return size < INT_MAX ? (int)size : INT_MAX;
}

irb_shape irb_layout_shape(const irb_layout *layout) {
    return (irb_shape){clamped((double)layout->filters.size * layout->planes.size),
                       clamped(layout->rings.size),
                       clamped(layout->angles.size * (layout->packed ? 8.0 : 1.0))};
}
