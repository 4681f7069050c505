/* Runs a recording again, in virtual time. */
#pragma once

#include "sim/live/session.h"

typedef struct {
    Recording *recording;
    Session *session;
    char *program_version; /* that made it */
    uint64_t frames_in;
    unsigned checks_passed;
    SimTime differs_at; /* the first check that failed, or TIME_NEVER */
    bool is_whole;      /* its program lived to end it */
    Ending ending;
} Replay;

/* `assignments` change its scenario, as with --set. */
Replay *replay_open(const char *path, const char *const *assignments, GError **error);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* Leaves the session ended. */
bool replay_run(Replay *replay, GError **error);
