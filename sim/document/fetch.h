/* Downloads over HTTP, which the user must allow on the command line.
 *
 * libcurl and the libraries behind it would slow every start, so it is loaded at the first fetch.
 */
#pragma once

#include "topo/text/error.h"

/* Set by the option alone, before any scenario is read. */
extern gboolean fetch_allowed;

#define OPTION_ALLOW_FETCH                                                                         \
    {                                                                                              \
        "allow-fetch", 0, 0, G_OPTION_ARG_NONE, &fetch_allowed,                                    \
            "Download the NIC packages that have HTTP URLs", NULL                                  \
    }

bool fetch_is_http(const char *location);

/* Errors carry no place; see error_locate(). */
GBytes *fetch_url(const char *url, size_t max_bytes, GError **error);
