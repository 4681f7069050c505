#include "sim/cmd/cmd.h"
#include "sim/study/diff/compare.h"
#include "topo/text/notes.h"

#include <stdio.h>

static ExitStatus
report(const Changes *changes, bool strict)
{
    static const char *const headings[] = {
        [CHANGE_WORSE] = "Regressions:",
        [CHANGE_BETTER] = "Improvements:",
        [CHANGE_OTHER] = "Other changes:",
    };
    bool regressed = changes->lines[CHANGE_WORSE]->len > 0;
    bool moved = false;

    for (ChangeKind kind = 0; kind < CHANGE_KINDS; kind++) {
        const GPtrArray *lines = changes->lines[kind];
        if (lines->len > 0)
            puts(headings[kind]);
        for (unsigned i = 0; i < lines->len; i++)
            printf("  %s\n", (const char *)lines->pdata[i]);
        moved = moved || lines->len > 0;
    }

    const char *verdict = moved ? "no regression" : "nothing moved beyond its tolerance";
    if (moved && strict)
        verdict = "no regression, but --strict allows no change";
    printf("%u run%s compared: %s.\n", changes->runs, notes_plural(changes->runs),
           regressed ? "there are regressions" : verdict);
    return regressed || (moved && strict) ? EXIT_DIFFERS : EXIT_OK;
}

ExitStatus
cmd_diff(char ***arguments, GError **error)
{
    g_auto(GStrv) tolerances = NULL;
    gboolean strict = FALSE;
    gboolean all = FALSE;
    const GOptionEntry options[] = {
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tolerances,
         "What may move: 5% (by default 1%), fct=10us or ecn_marked=off; may be repeated",
         "[METRIC=]VALUE"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Exit with 1 on improvements too", NULL},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "List every single flow that moved", NULL},
        {NULL},
    };
    const Usage usage = {"OLD NEW",
                         "Compares two folders of results, and names what moved.\n"
                         "Exits with 1 on a regression.",
                         2, 2};
    g_autoptr(Changes) changes = changes_new();

    if (!cmd_parse(arguments, &usage, options, error) ||
        !tolerances_parse(&changes->tolerances, (const char *const *)tolerances, error))
        return EXIT_BAD_INPUT;
    changes->lists_all = all;

    g_autoptr(Archive) old = archive_read((*arguments)[1], error);
    g_autoptr(Archive) new = old != NULL ? archive_read((*arguments)[2], error) : NULL;
    if (new == NULL || !compare_archives(old, new, changes, error))
        return EXIT_BAD_INPUT;
    return report(changes, strict);
}
