/* Which user of this machine is at the other end of a loopback connection. */
#pragma once

#include "sim/web/http.h"

#include <sys/types.h>

/* Asks the kernel, by sock_diag(7). The client's socket may be an IPv6 one with a mapped address.
 * False if no process has that socket open any more, or the kernel will not say. */
bool peer_find_user(const Http *http, uid_t *user);
