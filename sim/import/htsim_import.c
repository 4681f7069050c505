/* A connection matrix holds only traffic; htsim takes all else from its command line. So the
 * scenario gets the defaults of htsim_roce (github.com/Broadcom/csg-htsim at 841d9e7b). */
#include "sim/import/draft.h"
#include "topo/text/notes.h"

enum {
    PAYLOAD_BYTES = 9000,
    XOFF_PACKETS = 15,
    XON_PACKETS = 12,
};

static bool
write_fat_tree(Draft *draft, GError **error)
{
    uint32_t wanted = draft->flows->nodes;
    uint32_t k = 2;
    while (k * k * k / 4 < wanted)
        k += 2;

    uint32_t hosts = k * k * k / 4;
    if (!graph_check_size(hosts + 1.25 * k * k, 3.0 * hosts, k, error))
        return error_locate(error, (Place){draft->flows_path});
    if (hosts != wanted)
        notes_add(draft->notes,
                  "no fat tree has exactly %u hosts, so the next larger one, with %u, is used; "
                  "give a topology file for another shape",
                  wanted, hosts);
    draft_line(draft, "topology:\n  fat_tree: {k: %u}", k);
    draft_line(draft, "link: {rate: 100Gbps, delay: 1us}  # -linkspeed, -hop_latency");
    return true;
}

static bool
write_topology(Draft *draft, GError **error)
{
    if (draft->request->topology == NULL)
        return write_fat_tree(draft, error);
    if (!draft_read_topology(draft, draft->request->topology, error) ||
        !draft_check_hosts(draft, error))
        return false;

    if (draft->graph->host_count != draft->flows->nodes)
        notes_add(draft->notes, "Nodes is %u, but the topology has %u hosts", draft->flows->nodes,
                  draft->graph->host_count);
    draft_topology_file(draft);
    return true;
}

static void
write_defaults(Draft *draft)
{
    draft_line(draft,
               "\n# Every header and control packet takes 64 bytes, with no preamble or gap.\n"
               "framing: {gap: 0B, header: 64B, first_header: 0B, ack: 64B, pfc: 64B, "
               "min_frame: 0B, pad_to: 1B}");
    draft_line(draft,
               "\nswitch:\n"
               "  # -pfc_thresholds: resume below %d packets, pause above %d.\n"
               "  pfc: {priorities: [3], xoff: %s, xon: %s}\n"
               "  ecn: off",
               XON_PACKETS, XOFF_PACKETS, AS_SIZE((int64_t)XOFF_PACKETS * PAYLOAD_BYTES),
               AS_SIZE((int64_t)XON_PACKETS * PAYLOAD_BYTES));
    draft_line(draft,
               "\nhost:\n"
               "  mtu: %d  # -mtu; htsim also fills a flow's last packet to this size\n"
               "  # Its senders run at line rate, and have no retransmission timer.\n"
               "  cc: none\n"
               "  recovery: {mode: go_back_n, timeout: off}",
               PAYLOAD_BYTES);
}

static bool
any_starts_late(const FlowFile *file)
{
    for (guint i = 0; i < file->flows->len; i++)
        if (g_array_index(file->flows, FileFlow, i).start_ps > 0)
            return true;
    return false;
}

bool
htsim_import(Draft *draft, GError **error)
{
    if (!draft_read_flows(draft, draft->request->path, error))
        return false;

    draft_line(draft, "# htsim_roce stops at 1ms (-end); with no duration, every flow finishes.\n");
    if (!write_topology(draft, error))
        return false;
    write_defaults(draft);
    draft_traffic(draft);
    if (any_starts_late(draft->flows))
        notes_add(draft->notes, "start times are obeyed, as picoseconds, though htsim_roce itself "
                                "starts every flow without a trigger at 0");
    return true;
}
