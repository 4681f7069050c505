#include "models/nic/trace.h"

#include <string.h>

SenderWatch *
trace_watch(Sender *sender)
{
    if (sender->watch == NULL)
        sender->watch = g_new0(SenderWatch, 1);
    return sender->watch;
}

void
trace_free(SenderWatch *watch)
{
    if (watch == NULL)
        return;
    histogram_clear(&watch->rtt);
    g_free(watch->points.items);
    g_free(watch);
}

void
trace_rtt(Sender *sender, SimTime rtt)
{
    sender->watch->latest_rtt = rtt;
    histogram_add(&sender->watch->rtt, rtt, 1);
}

static void
thin(SenderWatch *watch)
{
    for (uint32_t i = 0; i < watch->points.count; i += 2)
        watch->points.items[i / 2] = watch->points.items[i];
    watch->points.count = (watch->points.count + 1) / 2;
    watch->spacing *= 2;
}

void
trace_sample(Sender *sender, SimTime now)
{
    SenderWatch *watch = sender->watch;
    const CcState *cc = sender->cc;
    const CcVariable *variables = cc->config->ops->variables;
    uint32_t count = watch->points.count;

    if (watch->point_cap == 0 ||
        (count > 0 && now - watch->points.items[count - 1].time < watch->spacing))
        return;
    if (count == watch->point_cap)
        thin(watch);

    TracePoint *point = vector_add(&watch->points);
    *point = (TracePoint){now, watch->latest_rtt, cc->rate_bps, cc_window_bytes(cc)};
    for (unsigned i = 0; i < CC_MAX_VARIABLES && variables[i].name != NULL; i++)
        memcpy(&point->variables[i], (const char *)cc + variables[i].offset, sizeof(double));
}
