#include "grader/web/routes.h"

#include <string.h>

#include "grader/serve/addresses.h"
#include "grader/text/json_values.h"

#define CLIENT_HEADER "Cudagrade-Client"

/* A body that is refused is still read up to this size. Past it, the connection is closed. */
enum { MAX_DROPPED_BYTES = 64 << 20 };

static const char *header(const Exchange *exchange, const char *name) {
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

static guint64 stated_size(const Exchange *exchange) {
    const char *length = header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static char *own_address(const Exchange *exchange) {
    int socket = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct sockaddr_storage address;
    return getsockname(socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0
               ? address_as_host((struct sockaddr *)&address)
               : NULL;
}

/* Anyone can write X-Forwarded-For, so it counts only from a proxy on this machine, where one is expected. */
static char *client_address(const WebServer *server, const Exchange *exchange) {
    const struct sockaddr *peer =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    const char *forwarded = header(exchange, "X-Forwarded-For");
    char *client = forwarded && *server->gate.origin && address_is_loopback(peer)
                       ? address_forwarded_client(forwarded)
                       : NULL;
    return client ? client : address_as_client(peer);
}

/* It has no response if the request may come in. */
static Reply gate_refusal(const WebServer *server, const Exchange *exchange, const char *path) {
    g_autofree char *own = own_address(exchange);
    Visit visit = {.host = header(exchange, MHD_HTTP_HEADER_HOST),
                   .origin = header(exchange, "Origin"),
                   .fetch_site = header(exchange, "Sec-Fetch-Site"),
                   .authorization = header(exchange, MHD_HTTP_HEADER_AUTHORIZATION),
                   .own_address = own,
                   .is_for_api = g_str_has_prefix(path, "/api/")};
    Reply reply = {0};
    switch (gate_decide(&server->gate, &visit)) {
    case GATE_WRONG_HOST:
        return reply_with_error(MHD_HTTP_FORBIDDEN,
                                "the Host header does not name this server; `serve --url` gives it a name");
    case GATE_OTHER_SITE:
        return reply_with_error(MHD_HTTP_FORBIDDEN, "another site's page may not use this server");
    case GATE_WRONG_TOKEN:
        reply = reply_with_error(MHD_HTTP_UNAUTHORIZED,
                                 "this server needs the class token, as \"Authorization: Bearer TOKEN\"");
        MHD_add_response_header(reply.response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
        break;
    case GATE_OPEN:
        break;
    }
    return reply;
}

static bool find_order(const WebServer *server, const char *path, Order *order) {
    order->wants_page = g_str_has_prefix(path, "/api/feedback/");
    if (!order->wants_page && !g_str_has_prefix(path, "/api/check/"))
        return false;
    const char *id = strchr(path + strlen("/api/"), '/') + 1;
    const cJSON *exercise = server->catalogue->child;
    for (order->exercise = 0; exercise && !g_str_equal(json_text_at(exercise, "id"), id); order->exercise++)
        exercise = exercise->next;
    return exercise != NULL;
}

static bool has_type(const Exchange *exchange, const char *type) {
    const char *given = header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE);
    return given && g_ascii_strncasecmp(given, type, strlen(type)) == 0;
}

static Reply wrong_method(const char *allowed) {
    Reply reply = reply_with_error(MHD_HTTP_METHOD_NOT_ALLOWED, "this address takes %s", allowed);
    MHD_add_response_header(reply.response, MHD_HTTP_HEADER_ALLOW, allowed);
    return reply;
}

static void take_check(const WebServer *server, Exchange *exchange, Order order) {
    g_autofree char *address = client_address(server, exchange);
    const char *name = header(exchange, CLIENT_HEADER);
    order.is_json = has_type(exchange, JSON_TYPE);
    if (stated_size(exchange) > SERVE_MAX_BODY_BYTES)
        exchange->reply = exchange_too_large();
    else if (has_type(exchange, "multipart/") || header(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING))
        exchange->reply = reply_with_error(
            MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
            "send the source itself as the body, or several files as JSON; neither as a form nor compressed");
    else
        exchange_enter(exchange, order, address, name ? name : "");
}

static void route(const WebServer *server, Exchange *exchange, const char *method, const char *path) {
    exchange->reply = gate_refusal(server, exchange, path);
    if (exchange->reply.response)
        return;
    const Document *document = g_hash_table_lookup(server->documents, path);
    Order order = {0};
    if (document)
        exchange->reply = g_str_equal(method, "GET") || g_str_equal(method, "HEAD")
                              ? reply_with_document(document)
                              : wrong_method("GET, HEAD");
    else if (!find_order(server, path, &order))
        exchange->reply = reply_with_error(
            MHD_HTTP_NOT_FOUND, "there is nothing at %.100s; /api/exercises lists the exercises", path);
    else if (!g_str_equal(method, "POST"))
        exchange->reply = wrong_method("POST");
    else
        take_check(server, exchange, order);
}

static enum MHD_Result send_reply(const Exchange *exchange) {
    return MHD_queue_response(exchange->connection, exchange->reply.status, exchange->reply.response);
}

enum MHD_Result routes_handle(void *server, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece, size_t *piece_size,
                              void **state) {
    (void)version;
    Exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = exchange_new(&((WebServer *)server)->checks, connection);
        route(server, exchange, method, path);
        bool skips_body =
            header(exchange, MHD_HTTP_HEADER_EXPECT) || stated_size(exchange) > MAX_DROPPED_BYTES;
        return exchange->reply.response && skips_body ? send_reply(exchange) : MHD_YES;
    }
    if (*piece_size > 0) {
        exchange_receive(exchange, piece, *piece_size);
        *piece_size = 0;
        return exchange->received_bytes <= MAX_DROPPED_BYTES ? MHD_YES : MHD_NO;
    }
    if (exchange->is_abandoned)
        return MHD_NO;
    if (exchange->reply.response)
        return send_reply(exchange);
    exchange_sleep(exchange);
    return MHD_YES;
}
