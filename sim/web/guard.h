/* Who may use the server.
 *
 * Any page that a user visits can make the browser send requests to loopback. Its Origin header
 * gives it away, unless it has pointed its own name at this machine (DNS rebinding), and then Host
 * does. So Host must be an address, which cannot be rebound, or a name known here. Its port does
 * not matter, as a container's mapping or a tunnel changes that.
 *
 * With no login, only the server's own user is served, as a switch's sockets serve only theirs.
 * Root is no exception: a relay that runs as root would let everybody in. */
#pragma once

#include "sim/web/http.h"

typedef struct Guard Guard;

Guard *guard_new(void);
void guard_free(Guard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guard, guard_free)

/* `names` is one or more, with commas between. Errors carry no place. */
bool guard_allow_hosts(Guard *guard, const char *names, GError **error);

/* Takes USER:PASSWORD. Once there is a user, everyone must log in. Errors carry no place. */
bool guard_add_user(Guard *guard, const char *credentials, GError **error);

/* The file has a USER:PASSWORD on each line that is not empty or a comment. */
bool guard_read_users(Guard *guard, const char *path, GError **error);

/* Adds a user with a random password, and returns that; NULL on failure. */
char *guard_make_user(Guard *guard, const char *name, GError **error);

/* Serves all comers, unless there is a user. */
void guard_open_to_all(Guard *guard);

bool guard_has_users(const Guard *guard);

/* Returns the refusal, or NULL. */
json_t *guard_check(const Guard *guard, const Http *http);
