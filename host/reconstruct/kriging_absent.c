/* Stands in for kriging/ in the engine-only build. */
#include "base/error.h"
#include "reconstruct/kriging.h"

#ifdef IRB_ENGINE_ONLY

static irb_status refuse(irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_USAGE, "the engine-only build has no kriging");
}

irb_status irb_kriging_learn(const irb_gallery *gallery, const irb_gallery *teachers,
                             const irb_run_options *run, irb_kriging **kriging, size_t *learnt_from,
                             irb_error *error) {
    (void)gallery, (void)teachers, (void)run, (void)kriging, (void)learnt_from;
    return refuse(error);
}

irb_status irb_kriging_run(const irb_kriging *kriging, irb_ising_work *work, irb_error *error) {
    (void)kriging, (void)work;
    return refuse(error);
}

void irb_kriging_free(irb_kriging *kriging) {
    (void)kriging;
}

#endif
