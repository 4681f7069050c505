/* Shares out the `expect` section among a study and its runs. */
#include "sim/study/study_parts.h"

static bool
is_joint(const Expectation *expectation)
{
    const Term *terms = expectation->terms;
    if (terms[0].over_seeds.kind != STAT_NONE || terms[1].over_seeds.kind != STAT_NONE)
        return true;
    return expectation->term_count == 2 && g_strcmp0(terms[0].variant, terms[1].variant) != 0;
}

static bool
check_terms(const Study *study, const Expectation *expectation, GError **error)
{
    for (const Term *term = expectation->terms; term < expectation->terms + expectation->term_count;
         term++)
        if (term->variant != NULL && !study_has_variant(study, term->variant))
            return fail_at(error, expectation->place, "there is no variant \"%s\"", term->variant);
    return true;
}

static Expectation *
parse_item(const Doc *item, GError **error)
{
    if (item->kind == DOC_MAP) {
        error_set_at(error, item->place,
                     "an expectation is one line such as drops == 0, with no \": \"");
        return NULL;
    }
    return doc_require(item, DOC_SCALAR, "an expectation", error)
               ? expectation_parse(item->text, item->place, error)
               : NULL;
}

bool
study_read_expectations(Study *study, GError **error)
{
    Doc *list = doc_get(study->document->root, "expect");

    study->expectation_count = doc_length(list);
    for (unsigned i = 0; i < doc_length(list); i++) {
        g_autoptr(Expectation) expectation = parse_item(doc_item(list, i), error);
        if (expectation == NULL || !check_terms(study, expectation, error))
            return false;
        if (is_joint(expectation) && !study->is_plural)
            return fail_at(
                error, expectation->place,
                "a statistic around a whole term runs over seeds; add seeds: 1..10, or write "
                "it after the metric, as in flow(a).fct.mean");
        if (is_joint(expectation))
            g_ptr_array_add(study->joint, g_steal_pointer(&expectation));
    }
    for (unsigned i = 0; i < study->points->len; i += study->seed_count)
        study->expectation_count += doc_length(doc_get(study_point(study, i)->changes, "expect"));
    return true;
}

/* Adds those that are for this point, as a scenario with no variants would have them. */
static bool
keep_own_expectations(Doc *kept, Doc *list, const Point *point, bool all, GError **error)
{
    for (unsigned i = 0; i < doc_length(list); i++) {
        const Doc *item = doc_item(list, i);
        g_autoptr(Expectation) expectation = parse_item(item, error);
        if (expectation == NULL)
            return false;

        const char *variant = expectation->terms[0].variant;
        bool own =
            !is_joint(expectation) && (variant == NULL || g_strcmp0(variant, point->variant) == 0);
        if (all && !own)
            return fail_at(error, item->place,
                           "this is about other runs too; put it in the top-level expect");
        g_autoptr(GRegex) prefix =
            variant != NULL ? g_regex_new("variant\\s*\\([^)]*\\)\\s*\\.", 0, 0, NULL) : NULL;
        g_autofree char *text =
            prefix != NULL ? g_regex_replace_literal(prefix, item->text, -1, 0, "", 0, NULL)
                           : g_strdup(item->text);
        if (own)
            doc_append(kept, doc_new_scalar(kept->owner, text, item->place));
    }
    return true;
}

bool
point_keep_expectations(const Point *point, Doc *root, GError **error)
{
    Doc *kept = doc_new(root->owner, DOC_LIST, root->place);

    if (!keep_own_expectations(kept, doc_get(root, "expect"), point, false, error) ||
        !keep_own_expectations(kept, doc_get(point->changes, "expect"), point, true, error))
        return false;
    doc_put(root, "expect", kept);
    return true;
}
