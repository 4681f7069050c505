#include "sim/cmd/load_graph.h"

#include "sim/cmd/cmd.h"
#include "sim/cmd/scenario_files.h"
#include "sim/document/doc_yaml.h"
#include "sim/scenario/scenario.h"
#include "topo/formats/formats.h"

static bool
is_scenario(const Source *source)
{
    return is_scenario_name(source->path) ||
           g_regex_match_simple("^([^#\\n]*[{,])?[ \\t]*[\"']?topology[\"']?[ \\t]*:", source->text,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static Graph *
read_scenario(const char *path, Inputs *inputs, GError **error)
{
    Document *document = document_read(path, error);
    g_autoptr(Scenario) scenario =
        document != NULL ? scenario_load_topology(document, inputs, error) : NULL;
    if (scenario == NULL)
        return NULL;

    Graph *graph = g_steal_pointer(&scenario->graph);
    for (uint32_t i = 0; i < graph->link_count; i++)
        if (graph->links[i].figures.rate_bps < 0)
            graph->links[i].figures.rate_bps = scenario->top.link.rate_bps;
    cmd_print_notes(path, scenario->notes);
    return graph;
}

Graph *
cmd_load_graph(const char *path, GError **error)
{
    g_autoptr(Source) source = source_read(path, SOURCE_MAX_BYTES, error);
    if (source == NULL)
        return NULL;

    if (is_scenario(source)) {
        Inputs *inputs = inputs_new(path);
        Graph *graph = read_scenario(path, inputs, error);
        inputs_free(inputs);
        return graph;
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Graph *graph = topology_read(source, notes, error);
    if (graph != NULL)
        cmd_print_notes(path, notes);
    return graph;
}
