#include "sim/scenario/rollout.h"

#include "sim/scenario/cluster_config.h"

#include <string.h>

typedef struct {
    Scenario *scenario;
    const RolloutKeys *keys;
    const GArray *configs;
    const Doc *compatibility;
    bool *used;             /* by config */
    const Device **devices; /* by node: as the steps so far leave them */
    GArray *turns;          /* the UpdateStep of each host that passed, with its new devices */
    SimTime start;
} Planner;

static void
add_step(Scenario *scenario, UpdateStep step, UpdatePhase phase, SimTime time)
{
    step.phase = phase;
    step.time = time;
    *vector_add(&scenario->updates) = step;
}

static void
add_first_steps(Scenario *scenario)
{
    for (uint32_t host = 0; host < scenario->graph->node_count; host++) {
        if (scenario->hosts[host] == NULL)
            continue;
        const Inventory *inventory = inventory_of(scenario, host);
        const Device *devices = scenario_share(scenario, inventory->devices.items,
                                               inventory->devices.count * sizeof(Device));
        add_step(scenario, (UpdateStep){.host = host, .config = "", .devices = devices},
                 UPDATE_IDLE, 0);
    }
}

/* The highest priority wins, and among equals the last. */
static const ClusterConfig *
config_for(const Planner *planner, const Inventory *inventory, const Device *device)
{
    const ClusterConfig *configs = &g_array_index(planner->configs, ClusterConfig, 0);
    const ClusterConfig *best = NULL;

    for (const ClusterConfig *config = configs; config < configs + planner->configs->len; config++)
        if (cluster_config_selects(config, inventory, device) &&
            (best == NULL || config->priority >= best->priority))
            best = config;
    if (best != NULL)
        planner->used[best - configs] = true;
    return best;
}

/* Headroom and the room for an algorithm's state are fixed before the run. */
static bool
make_room_for(Scenario *scenario, uint32_t host, const CcConfig *cc, Place place, GError **error)
{
    Workload *workload = &scenario->workload;

    workload->least_cc_state = MAX(workload->least_cc_state, cc->ops->state_size);
    FOR_EACH_OUTGOING (connection, &workload->outgoing, host) {
        FlowProfile profile = *workload->connections.items[connection].profile;
        profile.cc = profile.own & OWN_CC ? profile.cc : cc;
        if (!scenario_admit_frames(scenario, &profile))
            return fail_at(error, place,
                           "with this cc a frame of %s exceeds %d bytes; lower its mtu",
                           scenario_node_name(scenario, host), LARGEST_FRAME_BYTES);
    }
    return true;
}

static bool
install(const Planner *planner, const ClusterConfig *config, uint32_t host, Device *device,
        GError **error)
{
    if (config->ddp.name != NULL)
        device->ddp = config->ddp;
    if (config->firmware == NULL)
        return true;
    device->firmware.sum = config->firmware_sum;
    return firmware_for_host(planner->scenario, config->firmware, host, &device->firmware, error) &&
           make_room_for(planner->scenario, host, device->firmware.settings->profile.cc,
                         config->firmware->place, error);
}

static const char *
find_fault(const Planner *planner, const ClusterConfig *config, const Device *device)
{
    if (config->fault != NULL || planner->compatibility == NULL ||
        compatibility_allows(planner->compatibility, device))
        return config->fault;

    g_autofree char *fault = g_strdup_printf(
        "incompatible: no entry of the compatibility map allows firmware %s with DDP %s on device "
        "%s:%s (driver %s, kernel %s)",
        device->firmware.version, device->ddp.version, device->vendor_id, device->device_id,
        device->driver, device->kernel);
    return scenario_keep(planner->scenario, fault);
}

/* One device that fails leaves all of its host as it was. */
static bool
verify_host(Planner *planner, uint32_t host, GError **error)
{
    Scenario *scenario = planner->scenario;
    const Inventory *inventory = inventory_of(scenario, host);
    size_t size = inventory->devices.count * sizeof(Device);
    UpdateStep step = {.host = host, .devices = planner->devices[host]};
    g_autofree Device *devices = g_memdup2(step.devices, size);
    bool changes = false;

    for (uint32_t i = 0; i < inventory->devices.count; i++) {
        const ClusterConfig *config = config_for(planner, inventory, &devices[i]);
        if (config == NULL || step.fault != NULL)
            continue;
        if (!install(planner, config, host, &devices[i], error))
            return false;
        step.config = config->name;
        step.fault = find_fault(planner, config, &devices[i]);
        changes |= g_strcmp0(devices[i].firmware.sum, step.devices[i].firmware.sum) != 0 ||
                   g_strcmp0(devices[i].ddp.sum, step.devices[i].ddp.sum) != 0;
    }
    if (step.config == NULL)
        return true;

    UpdatePhase phase = changes ? UPDATE_VERIFIED : UPDATE_UNCHANGED;
    add_step(scenario, step, step.fault != NULL ? UPDATE_REFUSED : phase, planner->start);
    if (step.fault == NULL && changes) {
        step.devices = scenario_share(scenario, devices, size);
        g_array_append_val(planner->turns, step);
    }
    return true;
}

static bool
take_turns(Planner *planner, Place place, GError **error)
{
    SimTime time = planner->start;

    for (unsigned i = 0; i < planner->turns->len; i++) {
        UpdateStep turn = g_array_index(planner->turns, UpdateStep, i);
        for (UpdatePhase phase = UPDATE_CORDON; phase <= UPDATE_DONE; phase++) {
            UpdateStep step = turn;
            step.devices = phase >= UPDATE_UNCORDON ? turn.devices : planner->devices[turn.host];
            add_step(planner->scenario, step, phase, time);
            time += phase < UPDATE_DONE ? planner->keys->durations[phase] : 0;
            if (time > TIME_HORIZON / 2)
                return fail_at(error, place, "the update lasts beyond the limit of 20 days");
        }
    }
    return true;
}

static bool
plan(Planner *planner, const GArray *hosts, Place place, GError **error)
{
    Scenario *scenario = planner->scenario;

    if (scenario->updates.count == 0)
        add_first_steps(scenario);
    for (uint32_t i = 0; i < scenario->updates.count; i++) {
        const UpdateStep *step = &scenario->updates.items[i];
        planner->devices[step->host] = step->devices;
        planner->start = MAX(planner->start, step->time);
    }
    for (unsigned i = 0; i < hosts->len; i++)
        if (!verify_host(planner, g_array_index(hosts, uint32_t, i), error))
            return false;
    for (unsigned i = 0; i < planner->configs->len; i++)
        if (!planner->used[i])
            scenario_note(
                scenario,
                "The EthernetClusterConfig \"%s\" had no effect: it selects no device, or "
                "only those that another has taken.",
                g_array_index(planner->configs, ClusterConfig, i).name);
    return take_turns(planner, place, error);
}

bool
rollout_plan(Scenario *scenario, Doc *entry, const RolloutKeys *keys, const GArray *hosts,
             SimTime at, GError **error)
{
    Planner planner = {scenario, keys, .start = at};

    if (keys->packages != NULL && !doc_require(keys->packages, DOC_MAP, "packages", error))
        return false;
    if (keys->compatibility != NULL &&
        (planner.compatibility = compatibility_read(scenario, keys->compatibility, error)) == NULL)
        return false;

    g_autoptr(GArray) configs = cluster_configs_read(scenario, entry, keys->file, error);
    if (configs == NULL)
        return false;

    g_autofree bool *used = g_new0(bool, configs->len);
    g_autofree const Device **devices = g_new0(const Device *, scenario->graph->node_count);
    g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(UpdateStep));
    planner.configs = configs;
    planner.used = used;
    planner.devices = devices;
    planner.turns = turns;
    return plan(&planner, hosts, entry->place, error);
}
