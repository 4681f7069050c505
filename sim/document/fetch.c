#include "sim/document/fetch.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>

#define LIBCURL "libcurl.so.4"

enum {
    TIMEOUT_SECONDS = 30,
    MOST_REDIRECTS = 5,
};

gboolean fetch_allowed;

typedef struct {
    __typeof__(&curl_easy_init) init;
    __typeof__(&curl_easy_setopt) setopt;
    __typeof__(&curl_easy_perform) perform;
    __typeof__(&curl_easy_strerror) describe;
    __typeof__(&curl_easy_cleanup) cleanup;
} Curl;

typedef struct {
    GByteArray *bytes;
    size_t max_bytes;
    bool too_large;
    char problem[CURL_ERROR_SIZE];
} Download;

bool
fetch_is_http(const char *location)
{
    return g_ascii_strncasecmp(location, "http://", 7) == 0 ||
           g_ascii_strncasecmp(location, "https://", 8) == 0;
}

/* The library stays loaded, as its TLS backends cannot be unloaded safely. */
static bool
load_curl(Curl *curl, GError **error)
{
    void *library = dlopen(LIBCURL, RTLD_NOW);

    if (library == NULL) {
        g_set_error(error, HICAIN_ERROR, HICAIN_ERROR_SYSTEM, "fetching needs libcurl: %s",
                    dlerror());
        return false;
    }
    *curl = (Curl){dlsym(library, "curl_easy_init"), dlsym(library, "curl_easy_setopt"),
                   dlsym(library, "curl_easy_perform"), dlsym(library, "curl_easy_strerror"),
                   dlsym(library, "curl_easy_cleanup")};
    return true;
}

/* A server need not state the length, so the limit is kept here. */
static size_t
take_bytes(char *bytes, size_t size, size_t count, void *data)
{
    Download *download = data;

    download->too_large = size * count > download->max_bytes - download->bytes->len;
    if (download->too_large)
        return 0;
    g_byte_array_append(download->bytes, (const guint8 *)bytes, (guint)(size * count));
    return size * count;
}

static CURLcode
transfer(const Curl *curl, const char *url, Download *download)
{
    CURL *handle = curl->init();

    if (handle == NULL)
        return CURLE_FAILED_INIT;
    curl->setopt(handle, CURLOPT_URL, url);
#if LIBCURL_VERSION_NUM >= 0x075500
    curl->setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl->setopt(handle, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl->setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl->setopt(handle, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl->setopt(handle, CURLOPT_FAILONERROR, 1L);
    curl->setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl->setopt(handle, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl->setopt(handle, CURLOPT_ERRORBUFFER, download->problem);
    curl->setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl->setopt(handle, CURLOPT_WRITEDATA, download);

    CURLcode code = curl->perform(handle);
    curl->cleanup(handle);
    return code;
}

GBytes *
fetch_url(const char *url, size_t max_bytes, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Download download = {bytes, max_bytes};
    Curl curl;

    if (!fetch_allowed) {
        error_set_at(error, (Place){0},
                     "%s is not fetched without --allow-fetch; add that, or name a local copy "
                     "under the command's packages",
                     url);
        return NULL;
    }
    if (!load_curl(&curl, error))
        return NULL;

    CURLcode code = transfer(&curl, url, &download);
    if (code == CURLE_OK)
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    if (download.too_large)
        error_set_at(error, (Place){0}, "%s is larger than the limit of %zu MiB", url,
                     max_bytes >> 20);
    else
        error_set_at(error, (Place){0}, "cannot fetch %s: %s", url,
                     download.problem[0] != '\0' ? download.problem : curl.describe(code));
    return NULL;
}
