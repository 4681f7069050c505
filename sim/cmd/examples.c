/* Copies keep the layout of the source tree, so the lessons' commands and links work in both. */
#include "sim/cmd/cmd.h"
#include "sim/cmd/example_files.h"
#include "sim/cmd/scenario_files.h"
#include "sim/study/sweep/store.h"
#include "topo/text/notes.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SCENARIOS "scenarios/"
#define TEXTS "docs/"
#define INDEX TEXTS "lessons/README.md"
#define DEFAULT_FOLDER "examples"

#define PLACE ((Place){"hicain-sim examples"})

enum {
    LONGEST_TITLE = 100
};

typedef struct {
    unsigned copied;
    unsigned same;
} Tally;

static bool
is_scenario(const ExampleFile *file)
{
    return g_str_has_prefix(file->path, SCENARIOS) && is_scenario_name(file->path);
}

/* Such as "lessons/01-delay", for the scenario and for its text. */
static char *
name_of(const ExampleFile *file)
{
    const char *name = strchr(file->path, '/') + 1;
    const char *dot = strrchr(name, '.');
    return dot != NULL ? g_strndup(name, dot - name) : g_strdup(name);
}

/* The first sentence of the comment that the file opens with. */
static char *
title_of(const ExampleFile *file)
{
    g_auto(GStrv) lines = g_strsplit(file->bytes, "\n", -1);
    GString *title = g_string_new(NULL);

    for (char **line = lines; *line != NULL && g_str_has_prefix(*line, "# "); line++)
        g_string_append_printf(title, "%s ", *line + 2);

    const char *end = strstr(title->str, ". ");
    if (end != NULL)
        g_string_truncate(title, end + 1 - title->str);
    if (title->len > LONGEST_TITLE + 1 && (end = g_strrstr_len(title->str, LONGEST_TITLE, " ")))
        g_string_append(g_string_truncate(title, end - title->str), " ...");
    return g_strchomp(g_string_free(title, FALSE));
}

static void
list_examples(void)
{
    int width = 0;

    for (const ExampleFile *file = example_files; file->path != NULL; file++) {
        g_autofree char *name = name_of(file);
        width = MAX(width, is_scenario(file) ? (int)strlen(name) : 0);
    }
    for (const ExampleFile *file = example_files; file->path != NULL; file++) {
        if (!is_scenario(file))
            continue;
        g_autofree char *name = name_of(file);
        g_autofree char *title = title_of(file);
        printf("%-*s  %s\n", width, name, title);
    }
    puts("\nTo copy some, give their names or a group's, as in: hicain-sim examples lessons\n"
         "To copy all: hicain-sim examples -o DIR");
}

/* A scenario goes by "lessons/incast", by "incast", by "lessons", or by its path. */
static void
add_aliases(GPtrArray *aliases, const ExampleFile *scenario)
{
    char *name = name_of(scenario);

    g_ptr_array_add(aliases, name);
    g_ptr_array_add(aliases, g_path_get_basename(name));
    for (const char *slash = strchr(name, '/'); slash != NULL; slash = strchr(slash + 1, '/'))
        g_ptr_array_add(aliases, g_strndup(name, slash - name));
}

static char *
tidy_name(const char *word)
{
    char *name = g_strdup(word + (g_str_has_prefix(word, SCENARIOS) ? strlen(SCENARIOS) : 0));

    if (is_scenario_name(name))
        *strrchr(name, '.') = '\0';
    else if (g_str_has_suffix(name, "/"))
        name[strlen(name) - 1] = '\0';
    return name;
}

/* With a scenario come the other kinds of file in its folder, which it may need, and its text. */
static void
choose_scenario(GHashTable *chosen, const ExampleFile *scenario, const char *word)
{
    g_autofree char *name = name_of(scenario);
    g_autofree char *text = g_strconcat(TEXTS, name, ".md", NULL);
    g_autofree char *group_texts = g_strconcat(TEXTS, word, "/", NULL);
    size_t folder_length = strrchr(scenario->path, '/') + 1 - scenario->path;

    for (const ExampleFile *file = example_files; file->path != NULL; file++)
        if (file == scenario || strcmp(file->path, text) == 0 ||
            g_str_has_prefix(file->path, group_texts) ||
            (!is_scenario(file) && strncmp(file->path, scenario->path, folder_length) == 0))
            g_hash_table_add(chosen, (void *)file);
}

static bool
choose(GHashTable *chosen, const char *word, GError **error)
{
    g_autofree char *name = tidy_name(word);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    bool found = false;

    for (const ExampleFile *file = example_files; file->path != NULL; file++) {
        unsigned alias = known->len;
        if (is_scenario(file))
            add_aliases(known, file);
        while (alias < known->len && strcmp(known->pdata[alias], name) != 0)
            alias++;
        if (alias < known->len) {
            choose_scenario(chosen, file, name);
            found = true;
        }
    }
    if (found)
        return true;

    g_ptr_array_add(known, NULL);
    const char *closest = error_closest(name, (const char *const *)known->pdata);
    if (closest != NULL)
        return fail_at(error, PLACE, "there is no example \"%s\"; did you mean \"%s\"?", word,
                       closest);
    return fail_at(error, PLACE,
                   "there is no example \"%s\"; give no name to list them, or -o DIR to copy all",
                   word);
}

static bool
is_same(const char *path, const ExampleFile *file)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(path, &bytes, &size, NULL) && size == file->size &&
           memcmp(bytes, file->bytes, size) == 0;
}

static void
write_example(Output *output, const void *data)
{
    const ExampleFile *file = data;
    struct stat status;

    /* Whoever may read it may run it. */
    if (file->executable && output->file != NULL && fstat(fileno(output->file), &status) == 0)
        (void)fchmod(fileno(output->file), status.st_mode | (status.st_mode & 0444) >> 2);
    output_bytes(output, file->bytes, file->size);
}

/* Half a file would later pass for one that the user had changed, so each appears whole. */
static bool
copy_file(const ExampleFile *file, const char *folder, Tally *tally, GError **error)
{
    g_autofree char *path = g_build_filename(folder, file->path, NULL);
    struct stat status;

    if (lstat(path, &status) != 0) {
        tally->copied++;
        return store_file(path, write_example, file, STORE_IF_ABSENT, error);
    }
    if (is_same(path, file))
        tally->same++;
    else
        printf("Kept %s, which differs; remove it to get the original.\n", path);
    return true;
}

/* `chosen` is NULL for all. */
static void
copy_examples(GHashTable *chosen, const char *folder, GError **error)
{
    const char *start = "";
    Tally tally = {0};

    for (const ExampleFile *file = example_files; file->path != NULL; file++) {
        if (chosen != NULL && !g_hash_table_contains(chosen, file))
            continue;
        if (!copy_file(file, folder, &tally, error))
            return;
        if (strcmp(file->path, INDEX) == 0 || (*start == '\0' && is_scenario(file)))
            start = file->path;
    }
    printf("Copied %u file%s", tally.copied, notes_plural(tally.copied));
    if (tally.same > 0)
        printf(", and found %u there already", tally.same);
    printf(". Start with %s/%s\n", folder, start);
}

ExitStatus
cmd_examples(char ***arguments, GError **error)
{
    g_autofree char *folder = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
         "Copy into this folder, not into " DEFAULT_FOLDER "; with no NAME, copy all", "DIR"},
        {NULL},
    };
    const Usage usage = {"[NAME...]",
                         "Lists the example scenarios, or copies those named, with their lessons "
                         "and input files.\nA NAME may be a group, such as lessons. No file is "
                         "ever replaced.",
                         0, G_MAXUINT};
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);

    if (!cmd_parse(arguments, &usage, options, error))
        return EXIT_BAD_INPUT;
    for (char **word = *arguments + 1; *word != NULL; word++)
        if (!choose(chosen, *word, error))
            return EXIT_BAD_INPUT;

    bool named = (*arguments)[1] != NULL;
    if (named || folder != NULL)
        copy_examples(named ? chosen : NULL, folder != NULL ? folder : DEFAULT_FOLDER, error);
    else
        list_examples();
    return EXIT_OK;
}
