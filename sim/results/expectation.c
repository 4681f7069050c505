#include "sim/results/expectation.h"

#include "sim/results/term.h"

#include <math.h>
#include <string.h>

static const Place nowhere = {0};

static bool
parse_outcome(const char *text, double *value, GError **error)
{
    for (unsigned i = 0; outcome_names[i] != NULL; i++) {
        *value = i;
        if (g_ascii_strcasecmp(text, outcome_names[i]) == 0)
            return true;
    }
    g_autofree char *hint = error_suggest(text, outcome_names);
    return fail_at(error, nowhere, "unknown outcome \"%s\"; %s", text, hint);
}

static bool
parse_value(const Term *term, char *text, double *value, GError **error)
{
    const Metric *metric = term->metric;
    int64_t whole = 0;
    int64_t factor = 1;

    if (metric->shape == SHAPE_OUTCOME)
        return parse_outcome(text, value, error);
    if (metric->unit == UNIT_COUNT && strchr(text, '%') != NULL)
        return fail_at(error, nowhere, "%s is no share of anything; give a plain number",
                       metric->name);
    if (metric->unit == UNIT_COUNT)
        return units_parse_ratio(metric->name, text, value, error);
    if (metric->is_bandwidth && g_str_has_suffix(text, "B/s")) {
        text[strlen(text) - 3] = 'b';
        factor = 8;
    }
    if (!units_parse(metric->unit, metric->name, text, &whole, error))
        return false;
    *value = (double)whole * (double)factor;
    return true;
}

static bool
parse_right(char *text, Expectation *expectation, GError **error)
{
    const Metric *left = expectation->terms[0].metric;
    char *term = cut_at(text, "*");

    g_strstrip(text);
    if (term == NULL && (!g_ascii_isalpha(*text) || left->shape == SHAPE_OUTCOME))
        return parse_value(&expectation->terms[0], text, &expectation->value, error);

    /* The factor may stand on either side of the term. */
    const char *factor = term == NULL ? "1" : text;
    if (term == NULL || g_ascii_isalpha(*text)) {
        factor = term != NULL ? term : factor;
        term = text;
    }
    expectation->term_count = 2;
    if (!units_parse_ratio("the factor", factor, &expectation->value, error) ||
        !term_parse(term, &expectation->terms[1], error))
        return false;
    const Metric *right = expectation->terms[1].metric;
    return (left->unit == right->unit && left->shape != SHAPE_OUTCOME &&
            right->shape != SHAPE_OUTCOME) ||
           fail_at(error, nowhere, "%s cannot be compared with %s", left->name, right->name);
}

static bool
parse_tolerance(char *text, Expectation *expectation, GError **error)
{
    Operator op = expectation->op;

    if (expectation->terms[0].metric->shape == SHAPE_OUTCOME)
        return (text == NULL && (op == OP_EQUAL || op == OP_UNEQUAL)) ||
               fail_at(error, nowhere, "an outcome is compared with == or != only");
    if (text == NULL)
        return op != OP_NEAR || fail_at(error, nowhere, "~= needs a tolerance, such as +- 2%%");
    if (op != OP_NEAR && op != OP_EQUAL)
        return fail_at(error, nowhere, "a tolerance goes with ~= only");
    expectation->tolerance_is_share = g_str_has_suffix(text, "%");
    if (expectation->tolerance_is_share)
        return units_parse_ratio("the tolerance", text, &expectation->tolerance, error);
    return parse_value(&expectation->terms[0], text, &expectation->tolerance, error);
}

static bool
parse_during(char *text, Expectation *expectation, GError **error)
{
    const char *until = cut_at(text, "..");

    if (until == NULL)
        return fail_at(error, nowhere, "during needs two times, such as 1ms..4ms");
    if (!units_parse(UNIT_TIME, "the time", g_strstrip(text), &expectation->from, error) ||
        !units_parse(UNIT_TIME, "the time", until, &expectation->until, error))
        return false;
    if (expectation->from >= expectation->until)
        return fail_at(error, nowhere, "during must end after it starts");
    for (unsigned i = 0; i < expectation->term_count; i++) {
        const Metric *metric = expectation->terms[i].metric;
        if (metric->shape != SHAPE_COUNTER && metric->shape != SHAPE_RATE &&
            metric->shape != SHAPE_PEAK)
            return fail_at(error, nowhere,
                           "%s is for the whole run; during is for counters, rates and peak_bytes",
                           metric->name);
    }
    return true;
}

static bool
parse(char *text, Expectation *expectation, GError **error)
{
    char *during = cut_at(text, " during ");
    char *right = cut_at_operator(text, &expectation->op);
    char *tolerance = NULL;

    if (right == NULL)
        return fail_at(error, nowhere, "\"%s\" compares nothing; write one such as drops == 0",
                       expectation->text);
    for (const char *const *sign = WORDS("+-", "+/-", "\u00b1"); *sign != NULL && tolerance == NULL;
         sign++)
        tolerance = cut_at(right, *sign);
    return term_parse(text, &expectation->terms[0], error) &&
           parse_right(right, expectation, error) &&
           parse_tolerance(tolerance, expectation, error) &&
           (during == NULL || parse_during(during, expectation, error));
}

Expectation *
expectation_parse(const char *text, Place place, GError **error)
{
    g_autoptr(Expectation) expectation = g_new0(Expectation, 1);

    expectation->text = g_strdelimit(g_strdup(text), "\t\n", ' ');
    expectation->place = place;
    expectation->term_count = 1;

    g_autofree char *scratch = g_strdup(expectation->text);
    if (parse(scratch, expectation, error))
        return g_steal_pointer(&expectation);
    error_locate(error, place);
    return NULL;
}

void
expectation_free(Expectation *expectation)
{
    if (expectation == NULL)
        return;
    for (Term *term = expectation->terms; term < expectation->terms + 2; term++) {
        g_free(term->variant);
        g_free(term->selector);
        g_clear_pointer(&term->filters, g_array_unref);
    }
    g_free(expectation->text);
    g_free(expectation);
}

bool
operator_holds(Operator op, double left, double right, double tolerance)
{
    switch (op) {
    case OP_UNEQUAL:
        return left < right || left > right;
    case OP_AT_MOST:
        return left <= right;
    case OP_AT_LEAST:
        return left >= right;
    case OP_BELOW:
        return left < right;
    case OP_ABOVE:
        return left > right;
    default:
        return fabs(left - right) <= tolerance;
    }
}
