/* hicain-vswitchd: one ten-port switch in real time. */
#include "sim/cmd/cmd.h"
#include "sim/control/request.h"
#include "sim/live/daemon_settings.h"
#include "sim/live/otlp/exporter.h"
#include "sim/live/realtime.h"
#include "sim/live/unix_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    DaemonSettings settings;
    Session *session;
    Realtime *realtime;
    Exporter *exporter;
    int isl_lock;
    bool listens_for_isls;
} Daemon;

static void
daemon_clear(Daemon *daemon)
{
    exporter_stop(daemon->exporter);
    realtime_free(daemon->realtime);
    if (daemon->isl_lock >= 0)
        close(daemon->isl_lock);
    session_free(daemon->session);
    daemon_settings_clear(&daemon->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Daemon, daemon_clear)

static uint32_t
the_switch(const Session *session)
{
    return session->network->switches[0];
}

static json_t *
dump_telemetry(void *session)
{
    static const char line[] = "{\"cmd\": \"telemetry_dump\"}";
    return session_apply(
        session, (RecordingEntry){ENTRY_REQUEST, the_switch(session), line, sizeof line - 1});
}

/* The lock's file stays, as removing it could leave two switches each with a lock of its own. */
static bool
vie_for_isls(Daemon *daemon, GError **error)
{
    const DaemonSettings *settings = &daemon->settings;
    g_autofree char *path = g_build_filename(settings->isl_sock_dir, "isl.lock", NULL);

    if (!socket_folder_make(settings->isl_sock_dir, settings->access, error))
        return false;
    daemon->isl_lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
    daemon->listens_for_isls =
        daemon->isl_lock >= 0 && flock(daemon->isl_lock, LOCK_EX | LOCK_NB) == 0;
    return daemon->listens_for_isls || errno == EWOULDBLOCK ||
           error_from_errno(error, "lock", path);
}

static bool
open_port(Daemon *daemon, unsigned port, GError **error)
{
    const DaemonSettings *settings = &daemon->settings;
    PortSocket *sock = &daemon->realtime->port_sockets[port];
    bool is_isl = settings->isl_sock_dir != NULL && port >= FIRST_ISL_PORT && port <= LAST_ISL_PORT;
    g_autofree char *path = g_strdup_printf(
        "%s/port_%u.sock", is_isl ? settings->isl_sock_dir : settings->run_dir, port);

    if (is_isl && !daemon->listens_for_isls) {
        port_socket_dial(sock, path);
        return unix_address(path, &(struct sockaddr_un){0}, error);
    }
    if (settings->connect[port] != NULL)
        port_socket_dial(sock, settings->connect[port]);
    return realtime_listen(daemon->realtime, port, path, error);
}

/* The management socket comes last, so that whoever waits for it finds all the rest ready. */
static bool
start(Daemon *daemon, GError **error)
{
    const DaemonSettings *settings = &daemon->settings;
    Session *session = daemon->session;
    ExporterOptions exporting = {settings->otel_endpoint, settings->otel_interval,
                                 settings->switch_id, dump_telemetry, session};
    g_autofree char *path = g_build_filename(settings->run_dir, MANAGEMENT_SOCKET_NAME, NULL);

    daemon->realtime = realtime_new(session, settings->run_dir, settings->access, error);
    if (daemon->realtime == NULL ||
        !exporter_start(daemon->realtime->loop, &exporting, &daemon->exporter, error) ||
        (settings->isl_sock_dir != NULL && !vie_for_isls(daemon, error)))
        return false;
    for (unsigned port = 0; port < DAEMON_PORTS; port++)
        if (!open_port(daemon, port, error))
            return false;
    return (settings->record == NULL ||
            session_record(session, settings->record, settings->record_limit, error)) &&
           management_listen(daemon->realtime->management, the_switch(session), path,
                             settings->access, error);
}

static bool
serve(const char *config_path, char **const *given, GError **error)
{
    g_auto(Daemon) daemon = {.isl_lock = -1};
    Study *study = daemon_settings_read(&daemon.settings, config_path, given, error);

    if (study == NULL)
        return false;
    daemon.session = session_new(study, daemon.settings.switch_id, NULL, error);
    if (daemon.session == NULL || !start(&daemon, error))
        return false;

    log_line(LOG_INFO, "%s is ready in %s", daemon.settings.switch_id, daemon.settings.run_dir);
    realtime_run(daemon.realtime);
    log_line(LOG_INFO, "stopping");
    g_clear_pointer(&daemon.exporter, exporter_stop);
    return session_end(daemon.session, END_OF_RUN, error);
}

static ExitStatus
run(char ***arguments, GError **error)
{
    const Usage usage = {"",
                         "Runs one ten-port switch in real time, on UNIX sockets.\n"
                         "Each option is also a variable, such as HICAIN_RUN_DIR, and a key of "
                         "the file, such as run_dir.",
                         0, 0};
    g_autoptr(GArray) options = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *config = NULL;
    const GOptionEntry own = {
        "config", 0, 0, G_OPTION_ARG_FILENAME, &config, "Read settings from this YAML file",
        "FILE"};

    while (daemon_options[given->len].option != NULL)
        g_ptr_array_add(given, NULL);
    for (unsigned i = 0; i < given->len; i++) {
        const DaemonOption *row = &daemon_options[i];
        GOptionEntry entry = {
            row->option,    0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->pdata[i], row->help,
            row->value_name};
        g_array_append_val(options, entry);
    }
    g_array_append_val(options, own);
    if (!cmd_parse_as("hicain-vswitchd", arguments, &usage, (GOptionEntry *)(void *)options->data,
                      error))
        return EXIT_BAD_INPUT;
    if (config == NULL && g_strcmp0(g_getenv("HICAIN_CONFIG"), "") > 0)
        config = g_strdup(g_getenv("HICAIN_CONFIG"));
    return serve(config, (char **const *)given->pdata, error) ? EXIT_OK : EXIT_BAD_INPUT;
}

int
main(int argc G_GNUC_UNUSED, char **argv)
{
    return cmd_main(argv, run);
}
