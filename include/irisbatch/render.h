/* Synthetic near-infrared eye images, with their true circles and masks. */
#ifndef IRISBATCH_RENDER_H
#define IRISBATCH_RENDER_H

#include "base.h"

typedef struct irb_render_options {
    size_t eyes, samples; /* samples per eye */
    uint64_t seed;        /* an eye is the same at every size and in every scene */
    int width, height;
    /* The typical iris radius in pixels, about which images vary by a tenth. The frame shows as
     * much of the face as then fits. 0 for 105, or in proportion in large and small frames. */
    double iris_radius;
    const char *scene; /* "ordinary", "hard", "shut" or "eyeless" */
} irb_render_options;

/* 100 eyes of 5 ordinary samples at 640 x 480, from seed 0. */
IRB_API irb_render_options irb_render_defaults(void);

/* What is true of one image. Lengths are in pixels, with (0, 0) the centre of the top left one.
 * The circles are those nearest to the whole boundaries, which are not quite round. All the
 * numbers are NaN in a shut or eyeless scene. */
typedef struct irb_render_truth {
    char name[80], label[48]; /* such as "rendered-000007_2" and "rendered-000007" */
    double pupil_x, pupil_y, pupil_r, iris_x, iris_y, iris_r;
    double usable;     /* the share of the iris that shows */
    double gaze, tilt; /* in degrees: away from the camera, and clockwise in the frame */
} irb_render_truth;

/* Refuses options that cannot be rendered, for a caller who is about to allocate for them. */
IRB_API irb_status irb_render_check(const irb_render_options *options, irb_error *error);

/* Fills `pixels` and `masks`, [eyes * samples][height][width], and `truths`, in the order of the
 * eyes. A mask is 255 where the iris shows and 0 elsewhere. Asking for more eyes or samples leaves
 * the earlier ones as they were, and nothing depends on `run`, which may be NULL. */
IRB_API irb_status irb_render(const irb_render_options *options, const irb_run_options *run,
                              uint8_t *pixels, uint8_t *masks, irb_render_truth *truths,
                              irb_error *error);

/* Writes NAME.png, labels.csv and circles.csv in `folder` and, unless `masks` is NULL, each mask
 * as NAME.png in that other folder. Refuses a folder that holds files of any other name. */
IRB_API irb_status irb_render_folder(const irb_render_options *options, const char *folder,
                                     const char *masks, const irb_run_options *run,
                                     irb_error *error);

#endif
