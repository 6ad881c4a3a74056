/* A damaged file can crash libhdf5 or send it into a loop. So only the program irisbatch-hdf5 links
 * it (see reader/), and the death of that process is an ordinary error here. */
#ifndef IRB_FILES_HDF5_PROCESS_H
#define IRB_FILES_HDF5_PROCESS_H

#include "files/hdf5/protocol.h"

/* Such a process. It serves one open file, for one thread at a time. */
typedef struct irb_hdf5_reader irb_hdf5_reader;

/* One that is waiting, or else a new one. */
irb_status irb_hdf5_reader_take(irb_hdf5_reader **reader, irb_error *error);

/* Lets it wait for another file. One that has crashed or stalled is ended. */
void irb_hdf5_reader_release(irb_hdf5_reader *reader);

/* `answer` is the caller's to g_bytes_unref(). */
irb_status irb_hdf5_reader_ask(irb_hdf5_reader *reader, const irb_hdf5_request *request,
                               GBytes **answer, irb_error *error);

/* A reader takes some milliseconds to start, so it waits for another file when its own is closed.
 * This ends those that are waiting: call it after the last file of a load. */
void irb_hdf5_stop_readers(void);

#endif
