/* The Gaussian that genuine pairs' scores follow around their best shift. */
#ifndef IRB_MODEL_GAUSSIAN_H
#define IRB_MODEL_GAUSSIAN_H

#include "irisbatch/model.h"

/* The sigmas that a fit may give. At the widest, the curve is as good as flat. */
#define IRB_NARROWEST_SIGMA 0.01
#define IRB_WIDEST_SIGMA 10000.0

/* The 1 - HD expected at `offset` shifts from the best: Rathgeb, Uhl and Wild's equation 4. */
double irb_gaussian(double baseline, double sigma, int offset);

/* Sets the model's sigma from its profile and baseline: the deepest minimum of the squared error,
 * or the widest sigma if the error only falls as the curve flattens. */
irb_status irb_gaussian_fit(irb_model *model, irb_error *error);

#endif
