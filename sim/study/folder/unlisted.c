#include "sim/study/folder/unlisted.h"

#include "sim/document/doc_yaml.h"
#include "sim/document/json_writer.h"
#include "sim/report/report.h"
#include "sim/results/files/single_file.h"
#include "sim/study/folder/folder.h"

#include <string.h>
#include <sys/stat.h>

enum {
    HEAD_BYTES = 512,
    /* A copy that does not keep the files' times gives them new ones, in any order. */
    COPYING_SECONDS = 10,
    /* The most by which a file with no heading of ours may be older than its summary. */
    WRITING_SECONDS = 600,
};

typedef struct {
    const char *file;
    const char *head;   /* a regular expression */
    const char *wanted; /* one that the saved scenario must match, or NULL */
    bool dates_a_copy;  /* always written, and hardly ever edited */
    bool is_foreign;    /* in another program's format */
} Sign;

#define LISTS(key) "[\\s{]" key ":(?! \\[\\])"

static const Sign result_signs[] = {
    {FLOWS_FILE, "^name,src,dst,priority,bytes,start_ns,fct_ns,ideal_ns,"},
    {"ports.csv", "^node,port,peer,rx_frames,", .dates_a_copy = true},
    {"queues.csv", "^node,port,priority,tx_frames,tx_bytes,peak_bytes,", .dates_a_copy = true},
    {"pauses.csv", "^root_node,root_port,priority,start_ns,", .dates_a_copy = true},
    {"series.csv", "^time_ns,node,port,priority,queue_bytes,", .dates_a_copy = true},
    {"events.csv", "^time_ns,node,port,priority,event,detail,flow", .dates_a_copy = true},
    {OVERVIEW_FILE, "^\\{\"format\":1,", .dates_a_copy = true},
    {DETAIL_FILE, "^\\{\"format\":1,", .dates_a_copy = true},
    {JOBS_FILE, "^name,collective,algorithm,ranks,", LISTS("jobs")},
    {"trace.csv", "^time_ns,flow,src,dst,qp,rate_bps,", LISTS("flows")},
    {"capture.pcapng", "^\\n\\r\\r\\n.{24}hicain-sim", LISTS("pcap")},
    {"subnet.csv", "^sweep,cause,phase,start_ns,", "(?i)fabric: infiniband"},
    {"rules.csv", "^node,port,rule,pod,priority,", "rule|pod"},
    {"functions.csv", "^node,port,function,interface,", "rule|pod"},
    {"updates.csv", "^time_ns,node,config,phase,", "update"},
    {"fct.txt", "^((0b[0-9a-f]{6} ){2}(\\d+ ){5}\\d+\\n|$)", .is_foreign = true},
    {"pfc.txt", "^((\\d+ ){4}[01]\\n|$)", .is_foreign = true},
};

/* The others count only if the first is ours. No real device has its identifiers. */
static const Sign dump_signs[] = {
    {"opensm-subnet.lst", "^\\{ [^{]* VenID:000000 DevID:0000 Rev:00000000 \\{"},
    {"opensm.fdbs", "^dump_ucast_routes: Switch "},
    {"opensm.mcfdbs", "^$"},
    {"opensm-lfts.dump", "^Unicast lids \\["},
};

typedef struct {
    Ownership *ownership;
    const char *label;
    double finished; /* when the last file was written */
    double slack;
} Inquiry;

static char *
path_of(const Inquiry *inquiry, const char *file)
{
    g_autofree char *name = g_build_filename(inquiry->label, file, NULL);
    return ownership_path(inquiry->ownership, name);
}

/* In seconds; 0 unless it is a regular file. */
static double
written_at(const Inquiry *inquiry, const char *file)
{
    g_autofree char *path = path_of(inquiry, file);
    struct stat status;

    return lstat(path, &status) == 0 && S_ISREG(status.st_mode)
               ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9
               : 0;
}

static void
claim(const Inquiry *inquiry, const char *file, Claim how)
{
    g_autofree char *name = g_build_filename(inquiry->label, file, NULL);

    if (written_at(inquiry, file) <= inquiry->finished + inquiry->slack)
        ownership_claim(inquiry->ownership, name, how);
}

static bool
begins_as_ours(const Inquiry *inquiry, const Sign *sign)
{
    g_autofree char *path = path_of(inquiry, sign->file);
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
    char head[HEAD_BYTES];

    if (file == NULL)
        return false;
    size_t size = fread(head, 1, sizeof head, file);
    (void)fclose(file);
    g_autoptr(GRegex) regex = g_regex_new(sign->head, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return g_regex_match_full(regex, head, (gssize)size, 0, 0, NULL, NULL);
}

static void
claim_tables(const Inquiry *inquiry, const char *scenario)
{
    for (const Sign *sign = result_signs; sign < result_signs + G_N_ELEMENTS(result_signs); sign++)
        if (begins_as_ours(inquiry, sign) &&
            (sign->wanted == NULL ||
             g_regex_match_simple(sign->wanted, scenario, G_REGEX_RAW, 0)) &&
            (!sign->is_foreign ||
             written_at(inquiry, sign->file) >= inquiry->finished - WRITING_SECONDS))
            claim(inquiry, sign->file, CLAIM_WHOLLY);
}

/* A copy in inputs/ may have been written over the user's only original, so none is removed. The
 * saved scenario names them all but the netlists of its topology. */
static void
claim_inputs(const Inquiry *inquiry, const char *scenario)
{
    g_autofree char *folder = path_of(inquiry, INPUTS_FOLDER);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name = NULL; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *file = g_build_filename(INPUTS_FOLDER, name, NULL);
        if (strstr(scenario, file) != NULL || g_str_has_suffix(name, ".ibnl"))
            claim(inquiry, file, CLAIM_TO_REPLACE);
    }
}

/* A scenario that we saved comes out the same when it is read and written again. */
static bool
is_as_we_write(const char *scenario)
{
    g_autoptr(Source) source = source_from_text(SCENARIO_FILE, scenario);
    g_autoptr(Document) document = document_new();
    g_autoptr(GError) unreadable = NULL;
    const Doc *root =
        g_utf8_validate(scenario, -1, NULL) ? doc_parse(document, source, NULL, &unreadable) : NULL;
    g_autofree char *again = root != NULL ? doc_to_yaml(root) : NULL;

    return again != NULL && doc_get(root, "version") != NULL && strcmp(again, scenario) == 0;
}

/* The summary was written last, so a newer file that nobody edits shows that the folder is a copy.
 */
static bool
is_copy(const Inquiry *inquiry, const json_t *runs)
{
    bool found = false;

    for (const Sign *sign = result_signs; sign < result_signs + G_N_ELEMENTS(result_signs); sign++)
        found |= sign->dates_a_copy && written_at(inquiry, sign->file) > inquiry->finished;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const char *run = json_string_value(json_object_get(json_array_get(runs, i), "folder"));
        g_autofree char *file = g_build_filename(run != NULL ? run : "", SUMMARY_FILE, NULL);
        found |= written_at(inquiry, file) > inquiry->finished;
    }
    return found;
}

static void
claim_run(Inquiry *inquiry, const json_t *summary)
{
    const json_t *runs = json_object_get(summary, "runs");
    g_autofree char *path = path_of(inquiry, SCENARIO_FILE);
    g_autofree char *scenario = NULL;

    inquiry->finished = written_at(inquiry, SUMMARY_FILE);
    inquiry->slack = is_copy(inquiry, runs) ? COPYING_SECONDS : 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &scenario, NULL, NULL))
        scenario = g_strdup("");
    claim(inquiry, SUMMARY_FILE, CLAIM_WHOLLY);
    if (is_as_we_write(scenario))
        claim(inquiry, SCENARIO_FILE, CLAIM_WHOLLY);
    claim_inputs(inquiry, scenario);
    if (runs == NULL)
        claim_tables(inquiry, scenario);
    else if (*inquiry->label == '\0')
        ownership_add_runs(inquiry->ownership, runs);
}

void
unlisted_claim_results(Ownership *ownership, const char *label, bool has_manifest)
{
    Inquiry inquiry = {ownership, label};
    g_autofree char *folder = ownership_path(ownership, label);
    g_autofree char *page = g_build_filename(label, REPORT_FILE, NULL);
    g_autofree char *page_path = ownership_path(ownership, page);
    g_autoptr(json_t) summary = has_manifest ? NULL : folder_read_summary(folder);

    if (summary != NULL)
        claim_run(&inquiry, summary);
    /* `report` may have made it again since. */
    if ((has_manifest || summary != NULL) && !ownership_is_ours(ownership, page, NULL) &&
        single_file_is_ours(page_path, FILE_PAGE))
        ownership_claim(ownership, page, CLAIM_WHOLLY);
}

void
unlisted_claim_dumps(Ownership *ownership, const char *label, bool has_manifest)
{
    Inquiry inquiry = {ownership, label, .slack = COPYING_SECONDS};

    if (has_manifest || !begins_as_ours(&inquiry, dump_signs))
        return;
    inquiry.finished = written_at(&inquiry, dump_signs->file);
    for (const Sign *sign = dump_signs; sign < dump_signs + G_N_ELEMENTS(dump_signs); sign++)
        if (begins_as_ours(&inquiry, sign) &&
            written_at(&inquiry, sign->file) >= inquiry.finished - COPYING_SECONDS)
            claim(&inquiry, sign->file, CLAIM_WHOLLY);
}
