#include "sim/live/replay.h"

#include "sim/engine/json_text.h"
#include "sim/scenario/doc_yaml.h"

#include <glib/gstdio.h>
#include <string.h>

/* The scenario's files, laid out as in a result folder for as long as it takes to load them. */
typedef struct {
    char *folder;
    GPtrArray *paths;
} Unpacked;

static void
unpacked_clear(Unpacked *unpacked)
{
    for (unsigned i = unpacked->paths->len; i-- > 0;)
        (void)g_remove(unpacked->paths->pdata[i]);
    g_ptr_array_unref(unpacked->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unpacked, unpacked_clear)

static bool
make_folders(Unpacked *unpacked, GError **error)
{
    unpacked->folder = g_dir_make_tmp("hicain-replay-XXXXXX", NULL);
    if (unpacked->folder == NULL)
        return error_from_errno(error, "make a folder in", g_get_tmp_dir());

    char *inputs = g_build_filename(unpacked->folder, INPUTS_FOLDER, NULL);
    g_ptr_array_add(unpacked->paths, unpacked->folder);
    g_ptr_array_add(unpacked->paths, inputs);
    return g_mkdir(inputs, 0700) == 0 || error_from_errno(error, "make", inputs);
}

static bool
unpack(Unpacked *unpacked, const Tape *tape, const Take *take, GError **error)
{
    const char *name = take->bytes;
    size_t name_length = strnlen(name, take->length);

    if (name_length == take->length || name_length == 0 || strchr(name, '/') != NULL)
        return tape_refuse(tape, "a file has no plain name", error);
    if (unpacked->folder == NULL && !make_folders(unpacked, error))
        return false;

    char *path = g_build_filename(unpacked->folder, INPUTS_FOLDER, name, NULL);
    g_ptr_array_add(unpacked->paths, path);
    return g_file_set_contents_full(path, name + name_length + 1,
                                    (gssize)(take->length - name_length - 1),
                                    G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
           error_from_errno(error, "write", path);
}

static Study *
load_study(const char *path, const char *text, const Unpacked *unpacked,
           const char *const *assignments, GError **error)
{
    g_autofree char *label = g_strconcat(path, " (its scenario)", NULL);
    g_autoptr(Source) source = source_from_text(label, text);
    g_autoptr(Document) document = document_new();
    g_autofree char *beside =
        unpacked->folder != NULL ? g_build_filename(unpacked->folder, "scenario.yaml", NULL) : NULL;

    document->root = doc_parse(document, source, NULL, error);
    if (document->root == NULL)
        return NULL;
    return study_new(g_steal_pointer(&document), beside != NULL ? beside : path, assignments, NULL,
                     error);
}

static bool
start(Replay *replay, const char *path, const char *const *assignments, GError **error)
{
    g_auto(Unpacked) unpacked = {NULL, g_ptr_array_new_with_free_func(g_free)};
    Take take;
    bool read = false;

    while ((read = tape_read(replay->tape, &take, error)) && take.kind == TAKE_FILE)
        if (!unpack(&unpacked, replay->tape, &take, error))
            return false;
    if (*error != NULL)
        return false;

    g_autoptr(json_t) heading =
        read && take.kind == TAKE_START ? json_loadb(take.bytes, take.length, 0, NULL) : NULL;
    const char *version = NULL;
    const char *instance = NULL;
    const char *text = NULL;
    if (json_unpack(heading, "{ss ss ss}", "program_version", &version, "instance", &instance,
                    "scenario", &text) != 0) {
        tape_refuse(replay->tape, "its scenario is missing", error);
        return false;
    }

    Study *study = load_study(path, text, &unpacked, assignments, error);
    const char *switch_id = json_string_value(json_object_get(heading, "switch_id"));
    replay->program_version = g_strdup(version);
    replay->session = study != NULL ? session_new(study, switch_id, instance, error) : NULL;
    return replay->session != NULL;
}

Replay *
replay_open(const char *path, const char *const *assignments, GError **error)
{
    g_autoptr(Replay) replay = g_new0(Replay, 1);

    replay->differs_at = TIME_NEVER;
    replay->tape = tape_open(path, error);
    if (replay->tape == NULL || !start(replay, path, assignments, error))
        return NULL;
    replay->session->outside->keeps_digests = true;
    return g_steal_pointer(&replay);
}

void
replay_free(Replay *replay)
{
    if (replay == NULL)
        return;
    session_free(replay->session);
    tape_free(replay->tape);
    g_free(replay->program_version);
    g_free(replay);
}

static bool
has_its_target(const Session *session, const Take *take)
{
    if (take->kind == TAKE_REQUEST)
        return take->target < session->network->node_count &&
               network_switch(session->network, take->target) != NULL;
    return take->kind >= TAKE_FRAME && take->target < session->outside->edge_count;
}

static bool
play(Replay *replay, const Take *take, GError **error)
{
    uint8_t check[CHECK_BYTES];

    if (take->kind < TAKE_CHECK) {
        if (!has_its_target(replay->session, take))
            return tape_refuse(replay->tape, "the entry is for nothing in its scenario", error);
        replay->frames_in += take->kind == TAKE_FRAME;
        json_decref(session_apply(replay->session, *take));
        return true;
    }
    session_check(replay->session, check);
    if (take->length == sizeof check && memcmp(check, take->bytes, sizeof check) == 0)
        replay->checks_passed++;
    else
        replay->differs_at = MIN(replay->differs_at, take->time);
    replay->is_whole = take->kind == TAKE_END;
    if (replay->is_whole)
        replay->ending = take->target;
    return true;
}

bool
replay_run(Replay *replay, GError **error)
{
    OpenRun *open = &replay->session->open;
    Take take;

    while (!replay->is_whole && tape_read(replay->tape, &take, error)) {
        while (open_run_now(open) < take.time && !open_run_is_over(open))
            open_run_step(open, take.time, UINT64_MAX);
        if (open_run_now(open) < take.time)
            break;
        if (!play(replay, &take, error))
            return false;
    }
    return *error == NULL && session_end(replay->session, replay->ending, error);
}
