#include "cli/lsp/server.h"

#include "cli/lsp/framing.h"
#include "cli/lsp/schedule.h"
#include "report/uri.h"
#include "support/file.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { PARSE_ERROR = -32700, METHOD_NOT_FOUND = -32601, WHOLE_TEXT = 1, READ_BYTES = 65536 };

typedef struct {
    Schedule schedule;
    char *input; // read, and not yet handled
    size_t input_bytes;
    bool was_shut_down, has_ended;
} Server;

// One message. `document` is NULL unless it is about one that is open.
typedef struct {
    const json_t *parameters;
    const char *uri;
    json_t *document;
} Request;

static json_t *initialise(Server *server, const Request *request)
{
    (void)server;
    (void)request;
    return json_pack("{s{s{sb si sb} sb s{s[s]}} s{ss ss}}", "capabilities", "textDocumentSync", "openClose", true,
                     "change", WHOLE_TEXT, "save", true, "hoverProvider", true, "codeActionProvider", "codeActionKinds",
                     "quickfix", "serverInfo", "name", "cuvet", "version", CUVET_VERSION);
}

static json_t *shut_down(Server *server, const Request *request)
{
    (void)request;
    server->was_shut_down = true;
    return NULL;
}

static json_t *end(Server *server, const Request *request)
{
    (void)request;
    server->has_ended = true;
    return NULL;
}

static void take_text(Server *server, const Request *request, json_t *document, json_t *text)
{
    if (!document || !json_is_string(text))
        return;
    json_object_set(document, "text", text);
    json_object_set(document, "version",
                    json_object_get(json_object_get(request->parameters, "textDocument"), "version"));
    json_object_del(document, "results");
    schedule_touch(&server->schedule, request->uri);
}

static json_t *open_document(Server *server, const Request *request)
{
    json_t *text = json_object_get(json_object_get(request->parameters, "textDocument"), "text");
    if (!request->uri || !json_is_string(text))
        return NULL;
    Arena scratch = {0};
    const char *path = uri_to_path(&scratch, request->uri);
    json_t *document = path && *path == '/' ? json_pack("{ss}", "path", path_resolve(&scratch, path)) : NULL;
    arena_release(&scratch);
    json_object_set_new(server->schedule.documents, request->uri, document);
    take_text(server, request, document, text);
    return NULL;
}

static json_t *change_document(Server *server, const Request *request)
{
    const json_t *changes = json_object_get(request->parameters, "contentChanges");
    take_text(server, request, request->document,
              json_object_get(json_array_get(changes, json_array_size(changes) - 1), "text"));
    return NULL;
}

// What was saved may be a header or a caller of any other document.
static json_t *save_document(Server *server, const Request *request)
{
    const char *uri;
    json_t *document;
    json_object_foreach(server->schedule.documents, uri, document)
        if (document != request->document)
            schedule_touch(&server->schedule, uri);
    return NULL;
}

static json_t *close_document(Server *server, const Request *request)
{
    if (!request->document)
        return NULL;
    schedule_cancel(&server->schedule, request->uri);
    json_object_del(server->schedule.documents, request->uri);
    publish_diagnostics(request->uri, NULL);
    return NULL;
}

// A position as one number, in the order of the text.
static double place_of(const json_t *position)
{
    return json_number_value(json_object_get(position, "line")) * UINT32_MAX +
           json_number_value(json_object_get(position, "character"));
}

static double edge_of(const json_t *holder, const char *which)
{
    return place_of(json_object_get(json_object_get(holder, "range"), which));
}

static json_int_t line_of(const json_t *holder, const char *which)
{
    return json_integer_value(json_object_get(json_object_get(json_object_get(holder, "range"), which), "line"));
}

static const json_t *results_of(const Request *request, const char *kind)
{
    return json_object_get(json_object_get(request->document, "results"), kind);
}

// Of nested accesses, the innermost.
static json_t *hover(Server *server, const Request *request)
{
    (void)server;
    const double place = place_of(json_object_get(request->parameters, "position"));
    size_t i;
    json_t *each, *best = NULL;
    json_array_foreach(results_of(request, "hovers"), i, each)
        if (edge_of(each, "start") <= place && place < edge_of(each, "end") &&
            (!best || edge_of(each, "end") - edge_of(each, "start") < edge_of(best, "end") - edge_of(best, "start")))
            best = each;
    return json_incref(best);
}

// Those of the lines asked for, since a cursor is seldom on the access itself.
static json_t *offer_actions(Server *server, const Request *request)
{
    (void)server;
    size_t i;
    json_t *each, *offered = json_array();
    json_array_foreach(results_of(request, "actions"), i, each) {
        if (line_of(each, "start") > line_of(request->parameters, "end") ||
            line_of(each, "end") < line_of(request->parameters, "start"))
            continue;
        json_t *action = json_copy(each);
        json_object_del(action, "range");
        json_array_append_new(offered, action);
    }
    return offered;
}

static const struct {
    const char *name;
    json_t *(*handle)(Server *server, const Request *request); // NULL stands for null
} methods[] = {
    {"initialize", initialise},
    {"shutdown", shut_down},
    {"exit", end},
    {"textDocument/didOpen", open_document},
    {"textDocument/didChange", change_document},
    {"textDocument/didSave", save_document},
    {"textDocument/didClose", close_document},
    {"textDocument/hover", hover},
    {"textDocument/codeAction", offer_actions},
};

static void send_error(json_t *id, int code, const char *message)
{
    frame_send(json_pack("{sO? s{si ss}}", "id", id, "error", "code", code, "message", message));
}

static void handle(Server *server, const json_t *message)
{
    const char *name = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id");
    Request request = {.parameters = json_object_get(message, "params")};
    request.uri = json_string_value(json_object_get(json_object_get(request.parameters, "textDocument"), "uri"));
    request.document = request.uri ? json_object_get(server->schedule.documents, request.uri) : NULL;
    for (size_t i = 0; name && i < COUNT(methods); i++) {
        if (strcmp(name, methods[i].name) != 0)
            continue;
        json_t *result = methods[i].handle(server, &request);
        if (id)
            frame_send(json_pack("{sO sO?}", "id", id, "result", result));
        json_decref(result);
        return;
    }
    if (name && id)
        send_error(id, METHOD_NOT_FOUND, "cuvet does not serve this method");
}

static void read_messages(Server *server)
{
    char *grown = realloc(server->input, server->input_bytes + READ_BYTES);
    server->input = grown ? grown : server->input;
    const ssize_t count = grown ? read(STDIN_FILENO, grown + server->input_bytes, READ_BYTES) : 0;
    server->has_ended = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    server->input_bytes += count > 0 ? (size_t)count : 0;
    while (!server->has_ended) {
        const Frame frame = frame_find(server->input, server->input_bytes);
        if (frame.state == FRAME_BROKEN) {
            command_fail("a message from the editor has no valid Content-Length");
            server->has_ended = true;
        }
        if (frame.state != FRAME_WHOLE)
            return;
        json_error_t cause;
        json_t *message = json_loadb(server->input + frame.body_start, frame.body_bytes, JSON_ALLOW_NUL, &cause);
        if (message)
            handle(server, message);
        else
            send_error(NULL, PARSE_ERROR, "the message is not JSON");
        json_decref(message);
        server->input_bytes -= frame.body_start + frame.body_bytes;
        memmove(server->input, server->input + frame.body_start + frame.body_bytes, server->input_bytes);
    }
}

int server_run(const Settings *settings)
{
    enum { EDITOR, SIGNALS, CHILD };
    Server server = {.schedule = {.settings = settings, .documents = json_object()}};
    sigset_t endings;
    sigemptyset(&endings);
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT(numbers); i++)
        sigaddset(&endings, numbers[i]);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    const int signals = signalfd(-1, &endings, SFD_CLOEXEC);
    while (!server.has_ended) {
        const int wait_milliseconds = schedule_advance(&server.schedule);
        struct pollfd watched[] = {[EDITOR] = {STDIN_FILENO, POLLIN, 0},
                                   [SIGNALS] = {signals, POLLIN, 0},
                                   [CHILD] = {server.schedule.child ? server.schedule.watch : -1, POLLIN, 0}};
        (void)poll(watched, COUNT(watched), wait_milliseconds);
        // A newer text comes first, since it makes the child's results stale.
        if (watched[SIGNALS].revents)
            server.has_ended = true;
        else if (watched[EDITOR].revents)
            read_messages(&server);
        else if (watched[CHILD].revents)
            schedule_finish(&server.schedule);
    }
    schedule_cancel(&server.schedule, NULL);
    json_decref(server.schedule.documents);
    free(server.input);
    close(signals);
    return server.was_shut_down ? EXIT_SUCCESS : EXIT_FAILURE;
}
