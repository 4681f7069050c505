#include "sim/web/peer.h"

#include "sim/web/client_sockets.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <unistd.h>

typedef struct {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
} Question;

/* Attributes follow, and are cut off. */
typedef struct {
    struct nlmsghdr header;
    struct inet_diag_msg body;
} Answer;

static bool
ask_kernel(const struct inet_diag_sockid *id, Answer *answer)
{
    const Question question = {
        {sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
        {.sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0u, .id = *id},
    };

    int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (fd < 0)
        return false;
    bool answered = send(fd, &question, sizeof question, 0) == sizeof question &&
                    recv(fd, answer, sizeof *answer, 0) == sizeof *answer;
    close(fd);
    return answered && answer->header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

static bool
find_user(int connection, uid_t *user)
{
    struct sockaddr_in own = {0};
    struct sockaddr_in peer = {0};
    Answer answer = {0};

    if (getsockname(connection, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0 ||
        getpeername(connection, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0)
        return false;

    const struct inet_diag_sockid id = {peer.sin_port,
                                        own.sin_port,
                                        {peer.sin_addr.s_addr},
                                        {own.sin_addr.s_addr},
                                        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
    /* The kernel falls back on a listener at that port. And it gives a socket that was closed no
     * inode, and root as its user. */
    if (!ask_kernel(&id, &answer) || answer.body.id.idiag_dport != own.sin_port ||
        answer.body.idiag_inode == 0)
        return false;
    *user = answer.body.idiag_uid;
    return true;
}

bool
peer_find_user(const Http *http, uid_t *user)
{
    int connection = client_socket_find(http);
    if (connection < 0)
        return false;

    bool found = find_user(connection, user);
    close(connection);
    return found;
}
