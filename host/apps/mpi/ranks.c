#include "apps/mpi/ranks.h"

#include <string.h>

enum { MESSAGE_BYTES = 1 << 30, FIRST_NAP_MICROSECONDS = 50, LONGEST_NAP_MICROSECONDS = 1000 };

struct ranks ranks;

void ranks_nap_until(MPI_Request request) {
    int done, nap = FIRST_NAP_MICROSECONDS;
    while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done) {
        g_usleep(nap);
        nap = MIN(2 * nap, LONGEST_NAP_MICROSECONDS);
    }
}

irb_status ranks_agree(irb_status status, irb_error *error) {
    if (ranks.failure != IRB_OK) return status;
    /* The least of each is the first rank to have failed, and whether all have. */
    int least[] = {status == IRB_OK ? ranks.count : ranks.own, status != IRB_OK};
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, least, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    ranks_nap_until(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    int culprit = least[0], code = status;
    if (culprit == ranks.count) return IRB_OK;

    MPI_Bcast(&code, 1, MPI_INT, culprit, MPI_COMM_WORLD);
    MPI_Bcast(error->message, sizeof error->message, MPI_CHAR, culprit, MPI_COMM_WORLD);
    if (!least[1] && code != IRB_CANCELLED) irb_error_prefix(error, "rank %d", culprit);
    return ranks.failure = code;
}

irb_status ranks_check_identity(const irb_identity *identity, irb_error *error) {
    irb_identity leaders = *identity;
    MPI_Bcast(&leaders, sizeof leaders, MPI_BYTE, 0, MPI_COMM_WORLD);
    const char *difference = irb_identity_difference(identity, &leaders);
    if (!difference) return ranks_agree(IRB_OK, error);
    return ranks_agree(IRB_FAIL(error, IRB_ERROR_INPUT,
                                "it has %s than rank 0; all ranks need the same files and options",
                                difference),
                       error);
}

void ranks_describe(irb_run_info *info) {
    if (ranks.own) ranks_send(info, sizeof *info, 0);
    for (int rank = 1; !ranks.own && rank < ranks.count; rank++) {
        irb_run_info other;
        ranks_receive(&other, sizeof other, rank);
        info->threads += other.threads;
        if (strstr(info->device, other.device)) continue;
        g_autofree char *both = g_strconcat(info->device, ", ", other.device, NULL);
        if (strlen(both) < sizeof info->device) g_strlcpy(info->device, both, sizeof info->device);
    }
}

void ranks_send(const void *bytes, size_t size, int to) {
    for (size_t done = 0; done < size; done += MESSAGE_BYTES)
        MPI_Send((const char *)bytes + done, (int)MIN(size - done, MESSAGE_BYTES), MPI_BYTE, to, 0,
                 MPI_COMM_WORLD);
}

void ranks_receive(void *bytes, size_t size, int from) {
    for (size_t done = 0; done < size; done += MESSAGE_BYTES)
        MPI_Recv((char *)bytes + done, (int)MIN(size - done, MESSAGE_BYTES), MPI_BYTE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
