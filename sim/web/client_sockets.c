#include "sim/web/client_sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static PeerKey
key_of(in_addr_t address, unsigned port)
{
    return (PeerKey)address << 16 | port;
}

PeerKey
client_key(const Http *http)
{
    const struct mg_request_info *request = mg_get_request_info(http);

    return key_of(inet_addr(request->remote_addr), (unsigned)request->remote_port);
}

/* 0 for any other descriptor. */
static PeerKey
peer_of(int fd)
{
    struct sockaddr_in peer = {0};

    if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.sin_family != AF_INET)
        return 0;
    return key_of(peer.sin_addr.s_addr, ntohs(peer.sin_port));
}

GArray *
client_sockets_list(void)
{
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    GArray *sockets = g_array_new(FALSE, FALSE, sizeof(ClientSocket));

    for (const char *name; descriptors != NULL && (name = g_dir_read_name(descriptors)) != NULL;) {
        int fd = (int)strtol(name, NULL, 10);
        ClientSocket socket = {peer_of(fd), fd};
        if (socket.peer != 0)
            g_array_append_val(sockets, socket);
    }
    return sockets;
}

int
client_socket_open(ClientSocket socket)
{
    int copy = fcntl(socket.fd, F_DUPFD_CLOEXEC, 0);

    if (copy < 0 || peer_of(copy) == socket.peer)
        return copy;
    close(copy);
    return -1;
}

int
client_socket_find(const Http *http)
{
    PeerKey peer = client_key(http);
    g_autoptr(GArray) sockets = client_sockets_list();
    int copy = -1;

    for (unsigned i = 0; i < sockets->len && copy < 0; i++)
        if (g_array_index(sockets, ClientSocket, i).peer == peer)
            copy = client_socket_open(g_array_index(sockets, ClientSocket, i));
    return copy;
}
