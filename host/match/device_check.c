#include <stdio.h>

#include "irisbatch/devices.h"
#include "match/index.h"

irb_status irb_device_check(int index, irb_error *error) {
    char name[32];
    snprintf(name, sizeof name, "opencl:%d", index);
    irb_gallery *gallery = NULL;
    irb_query *query = NULL;
    irb_dispatcher *dispatcher;
    irb_status status = irb_gallery_create((irb_shape){2, 8, 128}, 2, &gallery, error);
    if (status == IRB_OK) status = irb_query_create(gallery, NULL, NULL, &query, error);
    if (status == IRB_OK)
        status =
            irb_query_open_devices(query, &(irb_run_options){.device = name}, &dispatcher, error);
    irb_query_free(query);
    irb_gallery_free(gallery);
    return status;
}
