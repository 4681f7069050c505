#include "sim/web/guard.h"

#include "sim/web/peer.h"
#include "topo/text/source.h"

#include <string.h>
#include <unistd.h>

enum {
    LONGEST_USERS_FILE = 1 << 20,
    PASSWORD_BYTES = 16,
};

struct Guard {
    GHashTable *hosts; /* in lower case */
    /* SHA-256 of each USER:PASSWORD. The time that comparing digests takes tells a guesser
     * nothing. */
    GHashTable *users;
    bool is_open_to_all;
};

Guard *
guard_new(void)
{
    Guard *guard = g_new0(Guard, 1);

    guard->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guard->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(guard->hosts, g_strdup("localhost"));
    return guard;
}

void
guard_free(Guard *guard)
{
    g_hash_table_unref(guard->hosts);
    g_hash_table_unref(guard->users);
    g_free(guard);
}

/* The host of HOST or HOST:PORT, in lower case; NULL for any other text. */
static char *
host_of(const char *authority)
{
    g_autofree char *uri = g_strconcat("//", authority, NULL);
    g_autofree char *host = NULL;

    if (strpbrk(authority, "/?#@%* ") != NULL ||
        !g_uri_split(uri, G_URI_FLAGS_NONE, NULL, NULL, &host, NULL, NULL, NULL, NULL, NULL) ||
        host == NULL || *host == '\0')
        return NULL;
    if (g_str_has_suffix(host, "."))
        *strrchr(host, '.') = '\0';
    return g_ascii_strdown(host, -1);
}

bool
guard_allow_hosts(Guard *guard, const char *names, GError **error)
{
    g_auto(GStrv) list = g_strsplit(*names != '\0' ? names : ",", ",", -1);

    for (char **name = list; *name != NULL; name++) {
        char *host = host_of(g_strstrip(*name));
        if (host == NULL)
            return fail_at(error, (Place){0}, "\"%s\" is no host name, such as lab.example.org",
                           *name);
        g_hash_table_add(guard->hosts, host);
    }
    return true;
}

static char *
digest_of(const void *credentials, size_t size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, credentials, size);
}

bool
guard_add_user(Guard *guard, const char *credentials, GError **error)
{
    const char *colon = strchr(credentials, ':');

    /* The message must not quote what may be a password. */
    if (colon == NULL || colon == credentials || colon[1] == '\0')
        return fail_at(error, (Place){0}, "write USER:PASSWORD, with neither of them empty");
    g_hash_table_add(guard->users, digest_of(credentials, strlen(credentials)));
    return true;
}

bool
guard_read_users(Guard *guard, const char *path, GError **error)
{
    g_autoptr(Source) source = source_read(path, LONGEST_USERS_FILE, error);
    if (source == NULL)
        return false;

    g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
    bool has_user = false;
    for (unsigned i = 0; lines[i] != NULL; i++) {
        if (*g_strstrip(lines[i]) == '\0' || *lines[i] == '#')
            continue;
        if (!guard_add_user(guard, lines[i], error))
            return error_locate(error, (Place){source->path, i + 1, 1});
        has_user = true;
    }
    return has_user ||
           fail_at(error, (Place){source->path}, "there is no user; write USER:PASSWORD on a line");
}

char *
guard_make_user(Guard *guard, const char *name, GError **error)
{
    uint8_t random[PASSWORD_BYTES];

    if (getentropy(random, sizeof random) != 0) {
        error_from_errno(error, "make", "a password");
        return NULL;
    }
    GString *password = g_string_new(NULL);
    for (size_t i = 0; i < sizeof random; i++)
        g_string_append_printf(password, "%02x", random[i]);

    g_autofree char *credentials = g_strconcat(name, ":", password->str, NULL);
    guard_add_user(guard, credentials, NULL);
    return g_string_free(password, FALSE);
}

void
guard_open_to_all(Guard *guard)
{
    guard->is_open_to_all = true;
}

bool
guard_has_users(const Guard *guard)
{
    return g_hash_table_size(guard->users) > 0;
}

/* A proxy in front may have terminated TLS, so either scheme will do. */
static bool
is_own_origin(const char *origin, const char *authority)
{
    const char *rest = g_str_has_prefix(origin, "http://") || g_str_has_prefix(origin, "https://")
                           ? strstr(origin, "//") + 2
                           : NULL;
    return rest != NULL && g_ascii_strcasecmp(rest, authority) == 0;
}

/* RFC 7617. */
static bool
is_logged_in(const Guard *guard, const char *authorization)
{
    static const char scheme[] = "Basic ";
    gsize size = 0;

    if (authorization == NULL || g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    g_autofree guchar *credentials = g_base64_decode(authorization + strlen(scheme), &size);
    g_autofree char *digest = digest_of(credentials, size);
    return g_hash_table_contains(guard->users, digest);
}

static json_t *
check_own_user(const Http *http)
{
    uid_t user = 0;

    if (!peer_find_user(http, &user))
        return reply_new_error(CODE_FORBIDDEN,
                               "the kernel does not say which user is asking; start hicain-webui "
                               "with --make-password or --auth-file");
    if (user != geteuid())
        return reply_new_error(CODE_FORBIDDEN,
                               "with no login this server is only for user %u, who started it, and "
                               "you are user %u; start it with --make-password or --auth-file",
                               (unsigned)geteuid(), (unsigned)user);
    return NULL;
}

json_t *
guard_check(const Guard *guard, const Http *http)
{
    const char *authority = mg_get_header(http, "Host");
    const char *origin = mg_get_header(http, "Origin");
    g_autofree char *host = authority != NULL ? host_of(authority) : NULL;

    if (host == NULL)
        return reply_new_error(CODE_BAD_REQUEST, "the Host header is missing or malformed");
    if (!g_hostname_is_ip_address(host) && !g_hash_table_contains(guard->hosts, host))
        return reply_new_error(CODE_FORBIDDEN,
                               "this server is not known as %s; use its address, or start it with "
                               "--allow-host %s",
                               host, host);
    if (origin != NULL && !is_own_origin(origin, authority))
        return reply_new_error(CODE_FORBIDDEN, "a page from %s may not use the server at %s",
                               origin, authority);
    if (!guard_has_users(guard))
        return guard->is_open_to_all ? NULL : check_own_user(http);
    if (!is_logged_in(guard, mg_get_header(http, "Authorization")))
        return reply_new_error(CODE_UNAUTHORIZED, "give a valid user name and password");
    return NULL;
}
