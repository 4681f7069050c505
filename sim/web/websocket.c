#include "sim/web/websocket.h"

#include "models/wire/bytes.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define HANDSHAKE_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define HANG_UP_PATIENCE_US G_TIME_SPAN_SECOND

/* 5.2. */
enum {
    FINAL_BIT = 0x80,
    CONTROL_BIT = 0x08,
    OPCODE_MASK = 0x0f,
    MASKED_BIT = 0x80,
    LENGTH_MASK = 0x7f,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
    MASK_BYTES = 4,
    SHA1_BYTES = 20,
};

json_t *
websocket_check_request(const Http *http)
{
    const char *upgrade = mg_get_header(http, "Upgrade");

    if (upgrade == NULL || g_ascii_strcasecmp(upgrade, "websocket") != 0)
        return reply_new_error(CODE_NEEDS_UPGRADE,
                               "this is a WebSocket; /api/telemetry gives one reading");
    if (g_strcmp0(mg_get_header(http, "Sec-WebSocket-Version"), "13") != 0)
        return reply_new_error(CODE_NEEDS_UPGRADE, "Sec-WebSocket-Version must be 13");
    if (mg_get_header(http, "Sec-WebSocket-Key") == NULL)
        return reply_new_error(CODE_BAD_REQUEST, "the header Sec-WebSocket-Key is missing");
    return NULL;
}

void
websocket_accept(WebSocket *websocket, Http *http, int socket)
{
    g_autofree char *key =
        g_strconcat(mg_get_header(http, "Sec-WebSocket-Key"), HANDSHAKE_SUFFIX, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    guint8 digest[SHA1_BYTES];

    g_checksum_update(checksum, (const guchar *)key, -1);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    g_autofree char *answer = g_base64_encode(digest, sizeof digest);

    *websocket = (WebSocket){http, socket, .heard_at = g_get_monotonic_time()};
    mg_printf(http,
              "HTTP/1.1 101 Switching Protocols\r\n"
              "Upgrade: websocket\r\n"
              "Connection: Upgrade\r\n"
              "Sec-WebSocket-Accept: %s\r\n\r\n",
              answer);
}

bool
websocket_send(WebSocket *websocket, int opcode, const void *payload, size_t size)
{
    int sent = mg_websocket_write(websocket->http, opcode, payload, size);

    /* For an empty frame, CivetWeb counts the header. */
    if (size > 0 ? sent == (int)size : sent > 0)
        return true;
    shutdown(websocket->socket, SHUT_RDWR);
    return false;
}

static unsigned
take_frame(WebSocket *websocket, size_t header_size, size_t size)
{
    uint8_t *payload = websocket->input + header_size;
    const uint8_t *mask = payload - MASK_BYTES;
    uint8_t first = websocket->input[0];

    websocket->heard_at = g_get_monotonic_time();
    if (!(first & CONTROL_BIT))
        websocket->message_size = first & FINAL_BIT ? 0 : websocket->message_size + size;
    if ((first & OPCODE_MASK) == MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE)
        return CLOSE_NORMAL;
    if ((first & OPCODE_MASK) != MG_WEBSOCKET_OPCODE_PING)
        return 0;
    for (size_t i = 0; i < size; i++)
        payload[i] ^= mask[i % MASK_BYTES];
    return websocket_send(websocket, MG_WEBSOCKET_OPCODE_PONG, payload, size) ? 0 : CLOSE_NORMAL;
}

static unsigned
take_frames(WebSocket *websocket)
{
    uint8_t *input = websocket->input;
    unsigned code = 0;

    while (code == 0 && websocket->input_size >= 2) {
        uint64_t size = input[1] & LENGTH_MASK;
        unsigned length_bytes = size == LENGTH_IN_8_BYTES ? 8 : size == LENGTH_IN_2_BYTES ? 2 : 0;
        size_t header_size = 2 + length_bytes + MASK_BYTES;
        if (websocket->input_size < 2 + length_bytes)
            break;
        if (length_bytes > 0)
            size = get(input + 2, length_bytes);
        if (size > LONGEST_MESSAGE - (input[0] & CONTROL_BIT ? 0 : websocket->message_size))
            return CLOSE_TOO_BIG;
        if (!(input[1] & MASKED_BIT))
            return CLOSE_PROTOCOL_ERROR;
        if (websocket->input_size < header_size + size)
            break;

        code = take_frame(websocket, header_size, size);
        websocket->input_size -= header_size + size;
        memmove(input, input + header_size + size, websocket->input_size);
    }
    return code;
}

unsigned
websocket_receive(WebSocket *websocket)
{
    ssize_t count = recv(websocket->socket, websocket->input + websocket->input_size,
                         sizeof websocket->input - websocket->input_size, MSG_DONTWAIT);

    if (count <= 0)
        return count < 0 && errno == EAGAIN ? 0 : CLOSE_NORMAL;
    websocket->input_size += (size_t)count;
    return take_frames(websocket);
}

/* Closing a socket with unread input resets it, which could cost the client the code. */
void
websocket_close(WebSocket *websocket, unsigned code)
{
    struct pollfd readable = {websocket->socket, POLLIN};
    uint16_t payload = g_htons(code);

    websocket_send(websocket, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, &payload, sizeof payload);
    shutdown(websocket->socket, SHUT_WR);

    int64_t deadline = g_get_monotonic_time() + HANG_UP_PATIENCE_US;
    for (int64_t left = 0; (left = deadline - g_get_monotonic_time()) > 0;)
        if (poll(&readable, 1, (int)(left / G_TIME_SPAN_MILLISECOND)) != 1 ||
            recv(websocket->socket, websocket->input, sizeof websocket->input, MSG_DONTWAIT) <= 0)
            return;
}
