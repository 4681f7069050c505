/* subnet.csv: the phases of the subnet manager's sweeps. */
#include "sim/results/files/writers.h"

#include "sim/network/subnet.h"

void
write_subnet(const Results *results, Output *output)
{
    const Subnet *subnet = results->network->subnet;

    csv_headings(output, "sweep,cause,phase,start_ns,duration_ns,smps,timeouts");
    csv_end_row(output);
    for (uint32_t i = 0; subnet->manager != NULL && i < subnet->manager->records.count; i++) {
        const PhaseRecord *record = &subnet->manager->records.items[i];
        bool open = i + 1 == subnet->manager->records.count && subnet->manager->phase != PHASE_IDLE;

        csv_count(output, record->sweep);
        csv_text(output, subnet_sweep_cause_names[record->cause]);
        csv_text(output, phase_names[record->phase]);
        csv_time(output, record->start - (i < subnet->bring_up_records ? subnet->up_time : 0));
        csv_time(output, (open ? results->end : record->end) - record->start);
        csv_count(output, record->smps);
        csv_count(output, record->timeouts);
        csv_end_row(output);
    }
}
