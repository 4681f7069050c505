#include "sim/live/management.h"

#include "sim/control/request.h"
#include "sim/control/row_cursor.h"
#include "sim/document/json_writer.h"
#include "sim/live/log.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_CLIENTS = 64,
    SPARE_CLIENTS_PER_SWITCH = 2,
    READ_BYTES = 16 << 10,
    ACCEPTS_PER_TURN = 8,
    SLICE_BYTES = 16 << 10,          /* of a long reply, made in one turn */
    SLICES_PER_ROUND = 32,           /* so that clients that poll do not starve a table */
    LONGEST_SERVICE_NS = 300 * 1000, /* after which the remaining clients wait for the frames */
};

typedef struct {
    Listener listener;
    uint32_t node;
} Door;

typedef struct {
    int fd;
    uint32_t node;
    Watch watch;
    bool is_ready;
    bool has_ended; /* will send nothing more */
    bool skips;     /* the rest of a line that was too long */
    GString *input;
    GString *reply;  /* what is made of it and not yet sent */
    RowCursor *rows; /* the rest of it, or NULL */
    unsigned slices; /* that it has had in this round */
    uint64_t last_turn;
} Client;

struct Management {
    Loop *loop;
    Session *session;
    GPtrArray *doors;
    GPtrArray *clients;
    uint64_t turns;
    unsigned unserved; /* the clients below this index have yet to get their turn in this round */
};

static void
door_free(void *door)
{
    listener_close(&((Door *)door)->listener);
    g_free(door);
}

Management *
management_new(Loop *loop, Session *session)
{
    Management *management = g_new(Management, 1);
    *management =
        (Management){loop, session, g_ptr_array_new_with_free_func(door_free), g_ptr_array_new()};
    return management;
}

static void
dismiss(Management *management, unsigned index)
{
    Client *client = g_ptr_array_remove_index_fast(management->clients, index);

    loop_unwatch(management->loop, &client->watch);
    close(client->fd);
    g_string_free(client->input, TRUE);
    g_string_free(client->reply, TRUE);
    row_cursor_free(client->rows);
    g_free(client);
}

void
management_free(Management *management)
{
    if (management == NULL)
        return;
    while (management->clients->len > 0)
        dismiss(management, 0);
    g_ptr_array_unref(management->clients);
    g_ptr_array_unref(management->doors);
    g_free(management);
}

bool
management_listen(Management *management, uint32_t node, const char *path, Access access,
                  GError **error)
{
    Door *door = g_new0(Door, 1);

    door->node = node;
    g_ptr_array_add(management->doors, door);
    return listener_open(&door->listener, management->loop, path, SOCK_STREAM, access, error);
}

static void
note_ready(void *client, uint32_t events G_GNUC_UNUSED)
{
    ((Client *)client)->is_ready = true;
}

/* Idle clients must not lock the operator out. */
static void
make_room(Management *management)
{
    Client **clients = (Client **)management->clients->pdata;
    unsigned idlest = 0;

    if (management->clients->len <
        MOST_CLIENTS + SPARE_CLIENTS_PER_SWITCH * (management->doors->len - 1))
        return;
    for (unsigned i = 1; i < management->clients->len; i++)
        idlest = clients[i]->last_turn < clients[idlest]->last_turn ? i : idlest;
    log_line(LOG_DEBUG, "too many management clients; closing the one that was idle longest");
    dismiss(management, idlest);
}

static void
admit(Management *management, Door *door)
{
    for (unsigned i = 0; door->listener.has_callers && i < ACCEPTS_PER_TURN; i++) {
        int fd = listener_accept(&door->listener);
        if (fd < 0)
            return;
        make_room(management);

        Client *client = g_new(Client, 1);
        *client = (Client){fd,
                           door->node,
                           {note_ready, client},
                           true,
                           .input = g_string_new(NULL),
                           .reply = g_string_new(NULL),
                           .last_turn = management->turns};
        g_ptr_array_add(management->clients, client);
    }
}

static bool
is_replying(const Client *client)
{
    return client->reply->len > 0 || client->rows != NULL;
}

/* A list that comes from the cursor becomes the reply's last member. */
static void
set_reply(Client *client, json_t *reply)
{
    json_write_spaced_json(client->reply, reply);
    json_decref(reply);
    if (client->rows == NULL) {
        g_string_append_c(client->reply, '\n');
        return;
    }
    g_string_truncate(client->reply, client->reply->len - 1); /* opens the object again */
    json_write_spaced_key(client->reply, client->rows->key);
    json_write_open(client->reply, NULL, '[');
}

/* A client that has gone gets no replies, but the commands that it sent still count. */
static void
send_reply(Client *client)
{
    if (client->rows != NULL && !row_cursor_write(client->rows, client->reply, SLICE_BYTES)) {
        g_clear_pointer(&client->rows, row_cursor_free);
        json_write_close_all(client->reply, "]}");
        g_string_append_c(client->reply, '\n');
    }

    ssize_t sent = send(client->fd, client->reply->str, client->reply->len, MSG_NOSIGNAL);
    if (sent >= 0) {
        g_string_erase(client->reply, 0, sent);
    } else if (errno != EAGAIN) {
        g_string_truncate(client->reply, 0);
        g_clear_pointer(&client->rows, row_cursor_free);
    }
}

static const char *
line_end(const Client *client)
{
    return memchr(client->input->str, '\n', client->input->len);
}

static void
read_input(Client *client)
{
    char bytes[READ_BYTES];
    ssize_t length = recv(client->fd, bytes, sizeof bytes, 0);

    if (length > 0) {
        g_string_append_len(client->input, bytes, length);
    } else if (length == 0 || errno != EAGAIN) {
        client->has_ended = true;
        g_string_append_c(client->input, '\n');
    }
}

static void
take_line(Management *management, Client *client)
{
    GString *input = client->input;
    const char *end = line_end(client);
    size_t length = end != NULL ? (size_t)(end - input->str) : input->len;

    if (length > REQUEST_MAX_BYTES && !client->skips) {
        g_autoptr(GError) error = NULL;
        error_set_at(&error, (Place){0}, "the line is longer than %d bytes", REQUEST_MAX_BYTES);
        set_reply(client, request_refusal(error));
        client->skips = true;
    }
    if (end == NULL && !client->skips)
        return;
    if (!client->skips && strspn(input->str, " \t\r") < length) {
        log_line(LOG_DEBUG, "request: %.*s", (int)length, input->str);
        RecordingEntry request = {ENTRY_REQUEST, client->node, input->str, length};
        set_reply(client, session_request(management->session, request, &client->rows));
    }
    client->skips = client->skips && end == NULL;
    g_string_erase(input, 0, (gssize)(length + (end != NULL)));
}

/* One request, or one slice of a reply, at most, so that frames keep moving. False once the client
 * is done. */
static bool
give_turn(Management *management, Client *client)
{
    client->slices = client->last_turn == management->turns ? client->slices + 1 : 1;
    client->last_turn = management->turns;
    if (!is_replying(client)) {
        if (line_end(client) == NULL && !client->has_ended)
            read_input(client);
        take_line(management, client);
    }
    if (is_replying(client))
        send_reply(client);

    client->is_ready = !is_replying(client) && line_end(client) != NULL;
    loop_watch(management->loop, &client->watch, client->fd,
               is_replying(client) ? EPOLLOUT : EPOLLIN);
    return !client->has_ended || client->is_ready || is_replying(client);
}

static bool
keeps_its_turn(const Client *client)
{
    return client->rows != NULL && client->reply->len == 0 && client->slices < SLICES_PER_ROUND;
}

/* New clients are accepted only between rounds, once those that left have been removed. */
static void
begin_round(Management *management)
{
    management->turns++;
    for (unsigned i = 0; i < management->doors->len; i++)
        admit(management, management->doors->pdata[i]);
    management->unserved = management->clients->len;
}

bool
management_serve(Management *management)
{
    int64_t give_up_ns = 0;

    if (management->unserved == 0)
        begin_round(management);
    while (management->unserved > 0) {
        unsigned index = management->unserved - 1;
        Client *client = management->clients->pdata[index];
        if (client->is_ready && give_up_ns == 0)
            give_up_ns = monotonic_ns() + LONGEST_SERVICE_NS;
        else if (client->is_ready && monotonic_ns() > give_up_ns)
            return true;

        if (client->is_ready && !give_turn(management, client)) {
            dismiss(management, index);
        } else if (keeps_its_turn(client)) {
            client->is_ready = true;
            continue;
        }
        management->unserved--;
    }
    for (unsigned i = 0; i < management->clients->len; i++)
        if (((Client *)management->clients->pdata[i])->is_ready)
            return true;
    return false;
}
