/* A request's galleries, less the templates that its conditions rule out. */
#ifndef IRB_REQUEST_WHERE_H
#define IRB_REQUEST_WHERE_H

#include <glib.h>

#include "irisbatch/request.h"

/* Owns the smaller galleries and list that the request is given. Starts as all zeros. */
typedef struct irb_selection {
    irb_gallery *gallery, *probes;
    uint32_t *pairs;
} irb_selection;

/* Replaces the request's galleries and its list of pairs, if it has conditions. */
irb_status irb_request_select(irb_request *request, irb_selection *selection, irb_error *error);

void irb_selection_clear(irb_selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_selection, irb_selection_clear)

#endif
