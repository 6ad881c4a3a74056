/* Running irisbatch-hdf5. */
#ifndef IRB_FILES_HDF5_PROCESS_H
#define IRB_FILES_HDF5_PROCESS_H

#include "files/hdf5/protocol.h"

typedef struct irb_hdf5_reader irb_hdf5_reader;

/* One that is waiting, or else a new one. */
irb_status irb_hdf5_reader_take(irb_hdf5_reader **reader, irb_error *error);

/* Lets it wait for another file. One that has crashed or stalled is ended. */
void irb_hdf5_reader_release(irb_hdf5_reader *reader);

/* `answer` is the caller's to g_bytes_unref(). */
irb_status irb_hdf5_reader_ask(irb_hdf5_reader *reader, const irb_hdf5_request *request,
                               GBytes **answer, irb_error *error);

#endif
