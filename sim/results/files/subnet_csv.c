/* subnet.csv: the phases of each subnet sweep. */
#include "sim/results/files/writers.h"

void
write_subnet(const Results *results, Output *output)
{
    csv_headings(output, "sweep,cause,phase,start_ns,duration_ns,smps,timeouts");
    csv_end_row(output);
    for (uint32_t i = 0; i < results->subnet->phase_count; i++) {
        PhaseRecord record = subnet_row_phase(results->subnet, i, results->end);

        csv_count(output, record.subnet_sweep);
        csv_text(output, subnet_sweep_cause_names[record.cause]);
        csv_text(output, phase_names[record.phase]);
        csv_time(output, record.start);
        csv_time(output, record.end - record.start);
        csv_count(output, record.smps);
        csv_count(output, record.timeouts);
        csv_end_row(output);
    }
}
