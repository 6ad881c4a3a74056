#include "irisbatch/devices.h"
#include "match/backend.h"

irb_status irb_device_check(int index, irb_error *error) {
    irb_gallery *gallery = NULL;
    irb_plan *plan = NULL;
    irb_worker *workers[IRB_DEVICE_WORKERS];
    irb_status status = irb_gallery_create((irb_shape){2, 8, 128}, 2, &gallery, error);
    if (status == IRB_OK) status = irb_plan_create(gallery, NULL, NULL, &plan, error);
    if (status == IRB_OK) status = irb_opencl_open(plan, index, workers, error);
    for (int i = 0; status == IRB_OK && i < IRB_DEVICE_WORKERS; i++) workers[i]->close(workers[i]);
    irb_plan_free(plan);
    irb_gallery_free(gallery);
    return status;
}
