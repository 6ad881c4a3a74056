/* The workers that the OpenCL back end still has; see backends/opencl_adapter.c. */
#ifndef IRB_MATCH_BACKEND_H
#define IRB_MATCH_BACKEND_H

#include "match/old_names.h"

#define irb_worker irb_old_worker
typedef struct irb_worker irb_worker;
struct irb_worker {
    irb_status (*score)(irb_worker *worker, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error);
    void (*close)(irb_worker *worker);
    uint64_t appetite;
    char device[160], kernel[32];
};

enum { IRB_DEVICE_WORKERS = 2 };

double irb_cpu_seconds(const irb_query *query);
irb_status irb_cpu_open(const irb_query *query, const char *kernel, irb_worker **opened,
                        irb_error *error);
irb_status irb_opencl_open(const irb_query *query, int index,
                           irb_worker *workers[IRB_DEVICE_WORKERS], irb_error *error);

#endif
