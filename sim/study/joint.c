#include "sim/study/joint.h"

#include "sim/document/json_writer.h"

#include <string.h>

typedef struct {
    double value;
    char *problem;
} Value;

struct Joint {
    const Study *study;
    GArray *values; /* by point, then expectation, then side */
};

static void
value_clear(void *value)
{
    g_free(((Value *)value)->problem);
}

Joint *
joint_new(const Study *study)
{
    Joint *joint = g_new(Joint, 1);
    *joint = (Joint){study, g_array_new(FALSE, FALSE, sizeof(Value))};
    g_array_set_clear_func(joint->values, value_clear);
    return joint;
}

void
joint_free(Joint *joint)
{
    g_array_unref(joint->values);
    g_free(joint);
}

json_t *
joint_values_of(const Trial *trial)
{
    g_autofree char *label = point_label(trial->point);
    json_t *values = json_array();

    for (unsigned i = 0; i < trial->joint->len; i++) {
        const Measured *measured =
            trial->joint->pdata[i] != NULL ? reading_result(trial->joint->pdata[i]) : NULL;
        if (measured == NULL)
            json_array_append_new(values, json_null());
        else if (measured->problem != NULL)
            json_array_append_new(values, json_sprintf("in %s, %s", label, measured->problem));
        else
            json_array_append_new(values, json_real(measured->value));
    }
    return values;
}

void
joint_add_values(Joint *joint, const json_t *values, const char *problem)
{
    for (unsigned i = 0; i < 2 * joint->study->joint->len; i++) {
        const json_t *item = json_array_get(values, i);
        Value value = {json_number_value(item),
                       g_strdup(values != NULL ? json_string_value(item) : problem)};
        g_array_append_val(joint->values, value);
    }
}

void
joint_add(Joint *joint, const Trial *trial)
{
    g_autoptr(json_t) values = joint_values_of(trial);
    joint_add_values(joint, values, NULL);
}

/* The term's value in the case of one point. The problem, if any, is borrowed. */
static Measured
measure(const Joint *joint, unsigned expectation, unsigned side, unsigned point)
{
    const Study *study = joint->study;
    const Term *term = &((const Expectation *)study->joint->pdata[expectation])->terms[side];
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    Measured result = {0};
    unsigned first = term->variant != NULL ? 0 : point - point % study->seed_count;

    while (term->variant != NULL && strcmp(study_point(study, first)->variant, term->variant) != 0)
        first += study->seed_count;
    for (unsigned seed = 0; seed < study->seed_count; seed++) {
        const Value *value = &g_array_index(
            joint->values, Value, ((first + seed) * study->joint->len + expectation) * 2 + side);
        if (term->over_seeds.kind == STAT_NONE && seed != point % study->seed_count)
            continue;
        result.problem = result.problem != NULL ? result.problem : value->problem;
        g_array_append_val(values, value->value);
    }

    result.value = stat_of(term->over_seeds, &g_array_index(values, double, 0), values->len);
    return result;
}

static Verdict *
judge_case(const Joint *joint, unsigned index, unsigned point)
{
    const Expectation *expectation = joint->study->joint->pdata[index];
    Measured sides[2] = {{0}};

    for (unsigned side = 0; side < expectation->term_count; side++)
        sides[side] = measure(joint, index, side, point);
    return verdict_new(expectation, &sides[0], expectation->term_count == 2 ? &sides[1] : NULL);
}

/* The first case that fails, or else the first of all. */
static Verdict *
judge(const Joint *joint, unsigned index)
{
    const Study *study = joint->study;
    const Expectation *expectation = study->joint->pdata[index];
    bool by_variant = false;
    bool by_seed = false;
    Verdict *kept = NULL;

    for (unsigned side = 0; side < expectation->term_count; side++) {
        by_variant = by_variant || expectation->terms[side].variant == NULL;
        by_seed = by_seed || expectation->terms[side].over_seeds.kind == STAT_NONE;
    }
    for (unsigned i = 0; i < (by_variant ? study->points->len : study->seed_count) &&
                         (kept == NULL || kept->passed);
         i += by_seed ? 1 : study->seed_count) {
        const Point *point = study_point(study, i);
        Verdict *verdict = judge_case(joint, index, i);
        g_autofree char *label = point_label(
            &(Point){by_variant ? point->variant : NULL, NULL, by_seed ? point->seed : -1});
        g_autofree char *actual = verdict->actual;

        verdict->actual = g_strconcat(actual, *label != '\0' ? " for " : "", label, NULL);
        Verdict *other = kept == NULL || !verdict->passed ? kept : verdict;
        kept = other == kept ? verdict : kept;
        g_clear_pointer(&other, verdict_free);
    }
    return kept;
}

GPtrArray *
joint_verdicts(const Joint *joint)
{
    GPtrArray *verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free);

    for (unsigned i = 0; i < joint->study->joint->len; i++)
        g_ptr_array_add(verdicts, judge(joint, i));
    return verdicts;
}
