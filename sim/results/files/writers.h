/* The writers of a run's result files. */
#pragma once

#include "sim/results/files/output.h"
#include "sim/study/trial.h"

enum {
    RESULTS_FORMAT = 1
};

typedef void Writer(const Results *results, Output *output);

/* tables.c */
Writer write_flows, write_jobs, write_ports, write_queues, write_pauses;

/* histories.c */
Writer write_series, write_events, write_trace;

Writer write_capture, write_subnet;

/* The `fct.txt` and `pfc.txt` of the ns-3 RDMA simulator. */
Writer write_ns3_fct, write_ns3_pfc;

/* Has every port keep the PFC frames that write_ns3_pfc() lists. Call it before the run. */
void ns3_export_prepare(Network *network);

/* summary.json */
json_t *summary_of_trial(const Trial *trial);

/* `runs` holds what summary_of_trial() gave for the points that were run. */
json_t *summary_of_study(const Study *study, const json_t *runs, const GPtrArray *verdicts);

/* Two cells. */
static inline void
csv_port(Output *output, const Network *network, PortId port)
{
    csv_text(output, scenario_node_name(network->scenario, port.node));
    csv_count(output, port.port);
}
