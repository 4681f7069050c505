#include "sim/study/diff/measures.h"

#include <math.h>
#include <string.h>

#define DEFAULT_SHARE 0.01
#define UNSET (-1.0)

const MeasureInfo measures[MEASURES] = {
    [MEASURE_DROPS] = {"drops", UNIT_COUNT},
    [MEASURE_PAUSES] = {"pfc_pause_sent", UNIT_COUNT},
    [MEASURE_MARKS] = {"ecn_marked", UNIT_COUNT},
    [MEASURE_RETRANSMITS] = {"retransmits", UNIT_COUNT},
    [MEASURE_FINISHED] = {"flows_finished", UNIT_COUNT, true},
    [MEASURE_DELIVERED] = {"delivered_bytes", UNIT_BYTES, true},
    [MEASURE_FCT] = {"fct", UNIT_TIME},
    [MEASURE_SLOWDOWN] = {"slowdown", UNIT_COUNT},
    [MEASURE_FLOW_FCT] = {"flow_fct", UNIT_TIME},
    [MEASURE_FLOW_SLOWDOWN] = {"flow_slowdown", UNIT_COUNT},
    [MEASURE_JOB_TIME] = {"job_time", UNIT_TIME},
};

static bool
parse_own(Tolerances *tolerances, Measure measure, const char *text, GError **error)
{
    const MeasureInfo *info = &measures[measure];
    int64_t amount = 0;

    if (g_ascii_strcasecmp(text, "off") == 0) {
        tolerances->amounts[measure] = INFINITY;
        return true;
    }
    if (g_str_has_suffix(text, "%"))
        return units_parse_ratio(info->name, text, &tolerances->shares[measure], error);
    if (info->unit == UNIT_COUNT)
        return units_parse_ratio(info->name, text, &tolerances->amounts[measure], error);
    if (!units_parse(info->unit, info->name, text, &amount, error))
        return false;
    tolerances->amounts[measure] = (double)amount;
    return true;
}

static bool
parse_one(Tolerances *tolerances, double *general, char *text, GError **error)
{
    const char *names[MEASURES + 1] = {NULL};
    char *equals = strchr(text, '=');

    if (equals == NULL && !g_str_has_suffix(text, "%") && strcmp(text, "0") != 0)
        return fail_at(error, (Place){0}, "write a share such as 5%%, or one such as fct=10us");
    if (equals == NULL)
        return units_parse_ratio("the share", text, general, error);

    *equals = '\0';
    g_strstrip(text);
    for (Measure measure = 0; measure < MEASURES; measure++) {
        names[measure] = measures[measure].name;
        if (strcmp(text, names[measure]) == 0)
            return parse_own(tolerances, measure, g_strstrip(equals + 1), error);
    }
    g_autofree char *hint = error_suggest(text, names);
    return fail_at(error, (Place){0}, "unknown metric \"%s\"; %s", text, hint);
}

bool
tolerances_parse(Tolerances *tolerances, const char *const *texts, GError **error)
{
    double general = DEFAULT_SHARE;

    for (Measure measure = 0; measure < MEASURES; measure++)
        tolerances->shares[measure] = tolerances->amounts[measure] = UNSET;
    for (; texts != NULL && *texts != NULL; texts++) {
        g_autofree char *text = g_utf8_make_valid(*texts, -1);
        g_autofree char *label = g_strconcat("--tolerance ", text, NULL);
        if (!parse_one(tolerances, &general, g_strstrip(text), error))
            return error_locate(error, (Place){label});
    }
    /* A lost flow is never noise, so the general tolerance does not apply to it. */
    for (Measure measure = 0; measure < MEASURES; measure++)
        if (tolerances->shares[measure] == UNSET && tolerances->amounts[measure] == UNSET)
            tolerances->shares[measure] = measure == MEASURE_FINISHED ? 0 : general;
    return true;
}

bool
tolerances_exceeded(const Tolerances *tolerances, Measure measure, double old, double new)
{
    double allowed = MAX(tolerances->shares[measure] * old, tolerances->amounts[measure]);
    return fabs(new - old) > MAX(allowed, 0);
}
