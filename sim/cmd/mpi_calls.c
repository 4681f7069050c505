/* All the calls to MPI. Its default is to end every process on any error, with a message. */
#include "sim/cmd/mpi_launch.h"

#include "sim/engine/processes.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static MPI_Request *sends;

static void
send_batch(const MailBatch *batch, unsigned to)
{
    MPI_Send(batch->bytes.items, (int)batch->bytes.count, MPI_BYTE, (int)to, 0, MPI_COMM_WORLD);
}

static void
receive_batch(MailBatch *batch, unsigned from)
{
    MPI_Message message;
    MPI_Status status;
    int size = 0;

    MPI_Mprobe((int)from, 0, MPI_COMM_WORLD, &message, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    batch->bytes.count = (uint32_t)size;
    vector_reserve(&batch->bytes, batch->bytes.count);
    MPI_Mrecv(batch->bytes.items, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

/* Each process starts with a different peer, so that they do not all send to one at once. */
static void
exchange(const MailBatch *outgoing, MailBatch *incoming)
{
    unsigned count = processes_count();
    unsigned own = processes_own();

    for (unsigned step = 1; step < count; step++) {
        unsigned to = (own + step) % count;
        MPI_Isend(outgoing[to].bytes.items, (int)outgoing[to].bytes.count, MPI_BYTE, (int)to, 0,
                  MPI_COMM_WORLD, &sends[step - 1]);
    }
    incoming[own].bytes.count = 0;
    mail_batch_add(&incoming[own], outgoing[own].bytes.items, outgoing[own].bytes.count);
    for (unsigned step = 1; step < count; step++)
        receive_batch(&incoming[(own + count - step) % count], (own + count - step) % count);
    MPI_Waitall((int)count - 1, sends, MPI_STATUSES_IGNORE);
}

static const Messaging messaging = {exchange, send_batch, receive_batch};

/* Open MPI takes a third of a second to look for network adapters, even for processes that share a
 * machine. The user's own choice, if any, is in the same variables and stays. */
static void
prefer_shared_memory(void)
{
    const char *size = g_getenv("OMPI_COMM_WORLD_SIZE");

    if (size == NULL || g_strcmp0(size, g_getenv("OMPI_COMM_WORLD_LOCAL_SIZE")) != 0 ||
        g_getenv("OMPI_MCA_pml") != NULL || g_getenv("OMPI_MCA_btl") != NULL)
        return;
    g_setenv("OMPI_MCA_pml", "ob1", FALSE);
    g_setenv("OMPI_MCA_btl", "^ofi,openib,uct,usnic", FALSE);
}

void
mpi_start(void)
{
    int own = 0;
    int count = 0;

    prefer_shared_memory();
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    sends = g_new(MPI_Request, count);
    processes_use(&messaging, (unsigned)own, (unsigned)count);
}

void
mpi_finish(void)
{
    g_free(sends);
    MPI_Finalize();
}

void
mpi_abort(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
    exit(status);
}
