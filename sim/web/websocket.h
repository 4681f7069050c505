/* The server's side of RFC 6455, for a connection whose client has nothing to say.
 *
 * CivetWeb would gather a whole frame, of up to 2 GiB, before anyone could refuse it. Here a frame
 * is judged by its header, and no more than one short frame is ever held. */
#pragma once

#include "sim/web/http.h"

/* 7.4.1. */
enum {
    CLOSE_NORMAL = 1000,
    CLOSE_GOING_AWAY = 1001,
    CLOSE_PROTOCOL_ERROR = 1002,
    CLOSE_TOO_BIG = 1009,
};

enum {
    /* Some clients send a word to keep a connection alive. */
    LONGEST_MESSAGE = 1024,
    LONGEST_FRAME_HEADER = 14,
};

typedef struct {
    Http *http;
    int socket;
    uint8_t input[LONGEST_FRAME_HEADER + LONGEST_MESSAGE];
    size_t input_size;
    size_t message_size; /* of the fragments so far */
    int64_t heard_at;    /* when the last whole frame came */
} WebSocket;

/* Returns the refusal of a request that is no handshake, or NULL. */
json_t *websocket_check_request(const Http *http);

/* Completes the handshake. `socket` is the connection's, and stays the caller's to close. */
void websocket_accept(WebSocket *websocket, Http *http, int socket);

/* `opcode` is one of CivetWeb's. After a failure, nothing more can be sent. */
bool websocket_send(WebSocket *websocket, int opcode, const void *payload, size_t size);

/* Reads what has come, and answers pings. Returns the code to close with, or 0 to go on. */
unsigned websocket_receive(WebSocket *websocket);

/* Sends the code, and gives the client a moment to hang up. */
void websocket_close(WebSocket *websocket, unsigned code);
