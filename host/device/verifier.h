/* Spot checks of one device. Drivers miscompile and memory fails, so now and then a device hashes
 * the results of an item as it delivers them, and a CPU thread repeats that item. The device does
 * not wait for the verdict. Its first item is always checked, and later ones within a budget of
 * time. When the work ends the device is tried once more, so a fault that lasts cannot be missed.
 * Brief runs go without that: an index's searches, and all but the last batch of a score file.
 */
#ifndef IRB_DEVICE_VERIFIER_H
#define IRB_DEVICE_VERIFIER_H

#include "device/work.h"

/* Starts as all zeros. The pool's lock guards it. */
typedef struct irb_verifier {
    double due;   /* the time of the next check; infinite while one is under way */
    bool waiting; /* for the CPU to take up this item and digest: */
    irb_range item;
    uint64_t digest;
    irb_range unchecked; /* an item that it has delivered unchecked in this run, if any */
} irb_verifier;

/* Whether the device's next item is to be checked. If so, the caller sets `waiting` when it is
 * done. */
bool irb_verifier_begin(irb_verifier *verifier);

/* Repeats the item on `cpu`, and gives the time of the next check. It changes nothing, so it needs
 * no lock. IRB_UNTRUSTED if the digests differ. */
irb_status irb_verifier_judge(const irb_verifier *verifier, const char *device,
                              const irb_work *work, const irb_worker *cpu, double *due,
                              irb_error *error);

#endif
