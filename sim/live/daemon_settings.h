/* What hicain-vswitchd is told by its file, its environment and its options, in rising order of
 * authority, and the one-switch scenario that follows from it. */
#pragma once

#include "sim/live/listener.h"
#include "sim/live/log.h"
#include "sim/study/study.h"

enum {
    DAEMON_PORTS = 9, /* that carry frames */
    FIRST_ISL_PORT = 6,
    LAST_ISL_PORT = 7,
};

/* One row is an option, a variable and a key of the file: --run-dir, HICAIN_RUN_DIR and run_dir. */
typedef struct {
    const char *option;
    const char *value_name;
    const char *help;
    const char *scenario_key; /* that it sets, if any */
    const char *bare_unit;    /* of a number that has none */
    bool repeats;
} DaemonOption;

/* Ended by a row with no option. */
extern const DaemonOption daemon_options[];

typedef struct {
    Document *document; /* owns the texts */
    const char *run_dir;
    const char *switch_id;
    const char *isl_sock_dir;
    const char *record;
    uint64_t record_limit;
    const char *otel_endpoint;
    const char *otel_interval;
    const char *connect[DAEMON_PORTS];
    Access access;
} DaemonSettings;

/* `given` has the values of each row's option, or NULL. Sets the log's level, and returns the
 * scenario. */
Study *daemon_settings_read(DaemonSettings *settings, const char *config_path, char **const *given,
                            GError **error);
void daemon_settings_clear(DaemonSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DaemonSettings, daemon_settings_clear)
