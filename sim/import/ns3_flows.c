/* The ns-3 RDMA simulator's flow file: a count, then one flow on each line. ConWeave's is the
 * same without the port column. */
#include "sim/import/flow_readers.h"
#include "topo/text/notes.h"

enum {
    COLUMN_SRC,
    COLUMN_DST,
    COLUMN_PRIORITY,
    COLUMN_PORT, /* only a label for sorting results */
    COLUMN_SIZE,
    COLUMN_START,
    COLUMN_COUNT,
};

static bool
read_flow(const Scanner *scanner, bool has_port, FlowFile *file, GError **error)
{
    const Field fields[COLUMN_COUNT] = {
        [COLUMN_SRC] = {"source", UNIT_COUNT, 0, GRAPH_MAX_NODES - 1},
        [COLUMN_DST] = {"destination", UNIT_COUNT, 0, GRAPH_MAX_NODES - 1},
        [COLUMN_PRIORITY] = {"priority", UNIT_COUNT, 0, 7},
        [COLUMN_PORT] = {"port", UNIT_COUNT, 0, UINT16_MAX},
        [COLUMN_SIZE] = FLOW_SIZE_FIELD,
        [COLUMN_START] = {"start", UNIT_TIME, 0, INT64_MAX, "s"},
    };
    const char *form = has_port ? "source destination priority port bytes seconds"
                                : "source destination priority bytes seconds";
    if (!scanner_expect(scanner, COLUMN_COUNT - !has_port, form, error))
        return false;

    int64_t values[COLUMN_COUNT] = {0};
    for (unsigned index = 0; index < scanner->count; index++) {
        unsigned column = index + (!has_port && index >= COLUMN_PORT);
        if (!scanner_read(scanner, index, fields[column], &values[column], error))
            return false;
    }

    FileFlow flow;
    if (!flow_file_begin_flow(scanner, values[COLUMN_SRC], values[COLUMN_DST], &flow, error))
        return false;
    flow.priority = (int)values[COLUMN_PRIORITY];
    flow.port = has_port ? (uint16_t)values[COLUMN_PORT] : 0;
    flow.bytes = values[COLUMN_SIZE];
    flow.start_ps = values[COLUMN_START];
    g_array_append_val(file->flows, flow);
    return true;
}

bool
ns3_flows_read(Scanner *scanner, FlowFile *file, GPtrArray *notes, GError **error)
{
    int64_t count = 0;
    if (!scanner_read(scanner, 0, (Field){"flow count", UNIT_COUNT, 0, FLOWS_MAX}, &count, error))
        return false;

    /* Column titles may stand between the count and the first flow. */
    bool any = count > 0 && scanner_skip_titles(scanner, notes);
    /* From a spreadsheet, five fields are more likely six with one left empty. */
    bool has_port = !any || scanner->count != COLUMN_COUNT - 1 || scanner->in_cells;
    if (!has_port)
        notes_add(notes, "lines have five fields, and are read as ConWeave's: source, destination, "
                         "priority, bytes and start");

    for (int64_t i = 0; i < count; i++) {
        if (i > 0)
            scanner_next(scanner);
        if (scanner->count == 0)
            return scanner_fail_short(scanner, i, count, "flow", error);
        if (!read_flow(scanner, has_port, file, error))
            return false;
    }
    scanner_note_rest(scanner, count, "flow", notes);
    return true;
}
