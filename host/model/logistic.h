/* The logistic regression behind the learned comparator. */
#ifndef IRB_MODEL_LOGISTIC_H
#define IRB_MODEL_LOGISTIC_H

#include "irisbatch/model.h"

/* The features of some pairs of one kind. Each lies in [0, 1]. */
typedef struct irb_examples {
    double (*features)[IRB_FEATURES];
    size_t count;
} irb_examples;

/* Sets the model's bias and weights. Both kinds need examples, and count alike however many. */
void irb_logistic_fit(irb_examples genuine, irb_examples impostors, irb_model *model);

#endif
