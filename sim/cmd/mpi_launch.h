/* `hicain-sim run` as one rank of an MPI job.
 *
 * The leader goes through a study as it would alone, and calls the others to each run. They load
 * the same scenario, run their parts of it, and say nothing unless they fail. */
#pragma once

#include "sim/cmd/cmd.h"
#include "sim/study/trial.h"

/* Joins the job if a launcher such as mpirun started this process as one of several. */
bool mpi_launch_join(GError **error);

/* The leader must come here whatever happened, as the others wait for it. */
void mpi_launch_leave(void);

/* For the leader, before each run. */
void mpi_launch_call_followers(const Trial *trial);

/* For the others. `study` is NULL if loading it gave the error. */
void mpi_launch_follow(const Study *study, const EngineOptions *options, bool exports_ns3,
                       GError *error);

/* Between job.c and job_mpi.c. */
void mpi_start(void);
void mpi_finish(void);
G_NORETURN void mpi_abort(int status);
