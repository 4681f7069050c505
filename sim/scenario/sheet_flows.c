#include "sim/scenario/sheet_flows.h"

#include "sim/document/values.h"
#include "sim/import/flow_file.h"
#include "sim/scenario/selector.h"
#include "sim/scenario/sheet_columns.h"
#include "topo/text/notes.h"

#include <string.h>

/* A sheet over its own copy of the text, which it cuts up. */
typedef struct {
    char *text;
    Sheet *sheet;
} Pass;

static Pass
pass_begin(const Source *source)
{
    char *text = g_strdup(source->text);
    return (Pass){text, sheet_find(source->path, text, sheet_columns_are_of_flows, NULL)};
}

static void
pass_clear(Pass *pass)
{
    sheet_free(pass->sheet);
    g_free(pass->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

typedef struct {
    const TrafficEntry *entry;
    Sheet *sheet;
    GArray *columns;
    DecimalMarks marks;
    GHashTable *kinds;  /* TrafficEntry, by the cells that are settings; most rows share theirs */
    GHashTable *groups; /* their indices, by name */
    GPtrArray *notes;
} Reading;

/* ns-3's list may have such a heading too. */
bool
sheet_flows_recognise(const Source *source)
{
    if (flow_file_is_counted(source))
        return false;
    g_auto(Pass) pass = pass_begin(source);
    return pass.sheet != NULL;
}

/* Checks that each cell has a heading, and learns how the sheet writes its numbers. */
static bool
survey(Reading *reading, const Source *source, GError **error)
{
    g_auto(Pass) pass = pass_begin(source);
    const Sheet *heading = reading->sheet;
    Sheet *sheet = pass.sheet;

    while (!sheet_at_end(sheet)) {
        if (!sheet_next_row(sheet, error))
            return false;
        if (sheet->divider == ',' && sheet->cells->len > heading->cells->len)
            return fail_at(error, sheet_place(sheet, heading->cells->len),
                           "this row has %u cells, and the heading %u; put quotes around a number "
                           "that has a comma in it",
                           sheet->cells->len, heading->cells->len);
        /* Data frames number their rows in a first column that has no heading. */
        for (unsigned i = 1; i < sheet->cells->len; i++)
            if (*sheet_cell(sheet, i) != '\0' && *sheet_cell(heading, i) == '\0')
                return fail_at(error, sheet_place(sheet, i),
                               "\"%s\" is under no heading; give its column one, or remove it",
                               sheet_cell(sheet, i));
        for (unsigned i = 0; i < reading->columns->len; i++) {
            const SheetColumn *column = &g_array_index(reading->columns, SheetColumn, i);
            if (sheet_column_has_numbers(column))
                decimal_marks_learn(&reading->marks, sheet_cell(sheet, column->index));
        }
    }
    return true;
}

/* A cell as a scenario would have it. */
static char *
plain_text(const Reading *reading, const SheetColumn *column, GError **error)
{
    const char *cell = sheet_cell(reading->sheet, column->index);
    DecimalMarks marks = reading->marks;

    /* Results guard a name such as =x with a quote, so that no spreadsheet works it out. */
    if (!sheet_column_has_numbers(column))
        return g_strdup(cell + (cell[0] == '\'' && cell[1] != '\0' && strchr("=+-@", cell[1])));

    /* Where commas divide cells the point is decimal, but nobody means 10 bytes by 10.000. */
    if (reading->sheet->divider == ',' && strchr(cell, ',') == NULL && !marks.comma &&
        g_strcmp0(column->unit, "B") != 0)
        marks.point = true;
    g_autofree char *number = decimal_marks_apply(marks, column->key->name, cell, error);
    if (number == NULL) {
        error_locate(error, sheet_place(reading->sheet, column->index));
        return NULL;
    }
    bool bare = g_ascii_isdigit(number[strlen(number) - 1]);
    return g_strconcat(number, bare ? column->unit : NULL, NULL);
}

static const char *
cell_of(const Reading *reading, const char *key)
{
    const SheetColumn *column = sheet_columns_find(reading->columns, key);
    return column != NULL ? sheet_cell(reading->sheet, column->index) : "";
}

static Place
place_of(const Reading *reading, const char *key)
{
    const SheetColumn *column = sheet_columns_find(reading->columns, key);
    return column != NULL ? sheet_place(reading->sheet, column->index) : reading->sheet->place;
}

static bool
is_setting(const SheetColumn *column)
{
    return settings_find(traffic_keys, column->key->name) == NULL;
}

static bool
is_marking(const char *key)
{
    return g_strv_contains(WORDS("priority", "tos", "sl"), key);
}

/* flows.csv has both the ToS and the priority that followed from it. */
static void
prefer_tos(Reading *reading, Doc *cells)
{
    const Doc *priority = doc_get(cells, "priority");
    const Doc *tos = doc_get(cells, "tos");

    if (priority == NULL || tos == NULL)
        return;
    if (g_ascii_strtoll(tos->text, NULL, 0) >> 5 != g_ascii_strtoll(priority->text, NULL, 0))
        notes_add(reading->notes, "from line %u, priority %s is left unread, as tos %s decides it",
                  priority->place.line, priority->text, tos->text);
    doc_remove(cells, priority);
}

/* The present row's settings, and those of the entry that it leaves empty. */
static Doc *
settings_of_row(Reading *reading, GError **error)
{
    Doc *common = reading->entry->map;
    Doc *map = doc_new(common->owner, DOC_MAP, reading->sheet->place);
    bool marks = false;

    for (unsigned i = 0; i < reading->columns->len; i++) {
        const SheetColumn *column = &g_array_index(reading->columns, SheetColumn, i);
        if (!is_setting(column) || *sheet_cell(reading->sheet, column->index) == '\0')
            continue;
        g_autofree char *text = plain_text(reading, column, error);
        if (text == NULL)
            return NULL;
        doc_put(map, column->key->name,
                doc_new_scalar(map->owner, text, sheet_place(reading->sheet, column->index)));
        marks |= is_marking(column->key->name);
    }
    prefer_tos(reading, map);
    for (unsigned i = 0; i < common->count; i++) {
        const char *key = common->items[i]->key->text;
        if (doc_get(map, key) == NULL && !(marks && is_marking(key)))
            doc_put(map, key, doc_copy(map->owner, common->items[i]));
    }
    return map;
}

static void
kind_free(void *kind)
{
    g_hash_table_unref(((TrafficEntry *)kind)->cache);
    g_free(kind);
}

static TrafficEntry *
kind_of_row(Reading *reading, GError **error)
{
    g_autoptr(GString) cells = g_string_new(NULL);

    for (unsigned i = 0; i < reading->columns->len; i++) {
        const SheetColumn *column = &g_array_index(reading->columns, SheetColumn, i);
        if (is_setting(column))
            g_string_append_printf(cells, "%s\r", sheet_cell(reading->sheet, column->index));
    }
    TrafficEntry *kind = g_hash_table_lookup(reading->kinds, cells->str);
    Doc *map = kind == NULL ? settings_of_row(reading, error) : NULL;
    if (map == NULL)
        return kind;

    kind = g_memdup2(reading->entry, sizeof *kind);
    kind->map = map;
    kind->cache = stage_cache_new();
    g_hash_table_insert(reading->kinds, g_strdup(cells->str), kind);
    return kind;
}

/* Sets the key's field of `row`, unless its cell is empty. A name lasts as long as the scenario. */
static bool
read_field(const Reading *reading, const char *key, TrafficEntry *row, GError **error)
{
    if (*cell_of(reading, key) == '\0')
        return true;

    const SheetColumn *column = sheet_columns_find(reading->columns, key);
    g_autofree char *text = plain_text(reading, column, error);
    Doc value = {DOC_SCALAR, sheet_place(reading->sheet, column->index), text};
    if (text != NULL && column->key->type == SETTING_TEXT)
        value.text = scenario_keep(row->scenario, text);
    return text != NULL &&
           value_read(&value, column->key, (char *)row + column->key->offset, error);
}

/* A bare number is the N of hN, as in other tools' lists. */
static bool
read_host(const Reading *reading, const char *key, uint32_t *host, GError **error)
{
    const Scenario *scenario = reading->entry->scenario;
    g_autofree char *name = plain_text(reading, sheet_columns_find(reading->columns, key), error);
    bool is_number =
        name[strspn(name, "0123456789")] == '\0' && graph_find(scenario->graph, name) == GRAPH_NONE;
    g_autofree char *full = g_strconcat(is_number ? "h" : "", name, NULL);

    *host = selector_find_node(scenario->graph, full, place_of(reading, key), error);
    return *host != GRAPH_NONE &&
           (scenario->hosts[*host] != NULL ||
            fail_at(error, place_of(reading, key), "%s is a switch; name a host", full));
}

static bool
read_transfer(const Reading *reading, TrafficEntry *row, Transfer *transfer, GError **error)
{
    for (const char *const *key = WORDS("from", "to", "size"); *key != NULL; key++)
        if (*cell_of(reading, *key) == '\0')
            return fail_at(error, place_of(reading, *key),
                           "this row has no \"%s\"; every row below the heading must be a flow",
                           *key);
    row->start = 0;
    row->stop = TIME_NEVER;
    for (const char *const *key = WORDS("name", "size", "start", "stop"); *key != NULL; key++)
        if (!read_field(reading, *key, row, error))
            return false;

    row->start += reading->entry->start;
    row->stop = MIN(MIN(row->stop, TIME_NEVER - reading->entry->start) + reading->entry->start,
                    reading->entry->stop);
    *transfer = (Transfer){.bytes = row->bytes, .start = row->start};
    return read_host(reading, "from", &transfer->src, error) &&
           read_host(reading, "to", &transfer->dst, error);
}

static bool
check_transfer(const Reading *reading, const TrafficEntry *row, Transfer transfer, GError **error)
{
    if (transfer.src == transfer.dst)
        return fail_at(error, place_of(reading, "to"), "%s would send to itself",
                       scenario_node_name(row->scenario, transfer.src));
    if (*cell_of(reading, "stop") != '\0' && row->stop <= row->start)
        return fail_at(error, place_of(reading, "stop"), "stop must be later than start");
    return entry_check_end(row, place_of(reading, "size"), error);
}

static uint32_t
group_named(Reading *reading, const char *name)
{
    Scenario *scenario = reading->entry->scenario;
    void *index = NULL;

    if (g_hash_table_lookup_extended(reading->groups, name, NULL, &index))
        return GPOINTER_TO_UINT(index);
    g_hash_table_insert(reading->groups, (char *)name, GUINT_TO_POINTER(scenario->groups.count));
    *vector_add(&scenario->groups) = (Group){name, reading->sheet->place, NO_JOB};
    return scenario->groups.count - 1;
}

static bool
add_row(Reading *reading, GError **error)
{
    const TrafficEntry *kind = kind_of_row(reading, error);
    if (kind == NULL)
        return false;

    TrafficEntry row = *kind;
    Transfer transfer;
    if (!read_transfer(reading, &row, &transfer, error) ||
        !check_transfer(reading, &row, transfer, error))
        return false;

    Flow *flow = entry_add_flow(&row, transfer, row.stop, -1, error);
    if (flow == NULL)
        return false;
    flow->line = reading->sheet->place.line;
    flow->group = group_named(reading, row.name);
    return true;
}

bool
sheet_flows_read(TrafficEntry *entry, const Source *source, GPtrArray *notes, GError **error)
{
    g_auto(Pass) pass = pass_begin(source);
    g_autoptr(GArray) columns = sheet_columns_read(pass.sheet, notes, error);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kind_free);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    Reading reading = {entry, pass.sheet, columns, {0}, kinds, groups, notes};

    if (columns == NULL || !survey(&reading, source, error))
        return false;
    /* The entry's own group comes back with the first row that has no name. */
    entry->scenario->groups.count -= !sheet_at_end(pass.sheet);
    while (!sheet_at_end(pass.sheet))
        if (!sheet_next_row(pass.sheet, error) || !add_row(&reading, error))
            return false;
    return true;
}
