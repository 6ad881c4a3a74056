/* What the writer and the reader of a model's JSON share. */
#ifndef IRB_REPORT_MODEL_H
#define IRB_REPORT_MODEL_H

#include "irisbatch/model.h"

enum { IRB_MODEL_VERSION = 1 };

/* The keys of the learned weights. */
extern const char *const irb_feature_names[IRB_FEATURES];

#endif
