/* `hicain-sim run` as one of several MPI processes.
 *
 * The leader goes through a study as it would alone, and calls the others to each run. They load
 * the same scenario, run their parts of it, and say nothing unless they fail. */
#pragma once

#include "sim/cmd/cmd.h"
#include "sim/study/trial.h"

/* Starts MPI if a launcher such as mpirun started this process as one of several. */
bool mpi_launch_join(GError **error);

/* The leader must come here whatever happened, as the others wait for it. */
void mpi_launch_leave(void);

/* The leader calls it before each run, to start the followers on the same one. */
void mpi_launch_call_followers(const Trial *trial);

/* Runs a follower's part of each run, until the leader leaves. If the study could not be loaded,
 * `study` is NULL and `error`, which this frees, says why. */
void mpi_launch_follow(const Study *study, const EngineOptions *options, bool exports_ns3,
                       GError *error);

/* In mpi_calls.c, which is built only with MPI. */
void mpi_start(void);
void mpi_finish(void);
G_NORETURN void mpi_abort(int status);
