#include "tests/unit/cc_rig.h"

#include "sim/document/settings.h"
#include "tests/unit/unit.h"

#include <string.h>

const CcOps *
cc_rig_find(const char *algorithm)
{
    const CcOps *const *ops = cc_algorithms;

    while (*ops != NULL && strcmp((*ops)->name, algorithm) != 0)
        ops++;
    REQUIRE(*ops != NULL);
    return *ops;
}

CcState *
cc_rig_new(const char *algorithm, const char *const *changes)
{
    const CcOps *ops = cc_rig_find(algorithm);
    g_autoptr(Document) document = document_new();
    g_autoptr(GError) error = NULL;
    Doc *map = doc_new(document, DOC_MAP, (Place){0});
    CcConfig *config = g_malloc0(ops->config_size);
    CcState *state = g_malloc0(ops->state_size);

    for (; changes != NULL && *changes != NULL; changes += 2)
        doc_put(map, changes[0], doc_new_scalar(document, changes[1], (Place){0}));
    settings_read_all(map, algorithm, ops->settings, READ_AND_FILL, config, &error);
    ASSERT_NO_ERROR(&error);
    config->ops = ops;
    *state = (CcState){
        .rate_bps = 100e9,
        .line_bps = 100e9,
        .due = TIME_NEVER,
        .config = config,
        .base_rtt = US(10),
    };
    if (ops->start != NULL)
        ops->start(state, 0);
    return state;
}

void
cc_rig_free(CcState *state)
{
    g_free((CcConfig *)state->config);
    g_free(state);
}

double
cc_rig_variable(const CcState *state, const char *name)
{
    const CcVariable *variable = state->config->ops->variables;
    double value = 0;

    while (variable->name != NULL && strcmp(variable->name, name) != 0)
        variable++;
    REQUIRE(variable->name != NULL);
    memcpy(&value, (const char *)state + variable->offset, sizeof value);
    return value;
}

double
cc_rig_rate_at(CcState *state, SimTime now)
{
    if (state->due <= now)
        state->config->ops->on_timer(state, now);
    return state->rate_bps;
}
