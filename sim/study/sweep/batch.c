#include "sim/study/sweep/batch.h"

#include "sim/document/json_writer.h"
#include "sim/study/sweep/attempt.h"
#include "topo/memory.h"

static void
count(Batch *batch, const Record *record)
{
    batch->done++;
    batch->grades[record->grade]++;
}

Batch *
batch_plan(const Sweep *sweep, const Share *share)
{
    Batch *batch = g_new(Batch, 1);

    *batch = (Batch){sweep, g_array_new(FALSE, FALSE, sizeof(unsigned))};
    for (unsigned point = 0; point < sweep->grid->point_count; point++) {
        if (!share_has(share, point))
            continue;
        g_autoptr(Record) record = record_load(sweep, point);
        batch->total++;
        if (record != NULL && record->grade != GRADE_CRASHED) {
            count(batch, record);
        } else {
            g_array_append_val(batch->points, point);
            /* Otherwise another shard might take the sweep for finished. */
            if (record != NULL)
                record_forget(sweep, point);
        }
    }
    return batch;
}

void
batch_free(Batch *batch)
{
    if (batch == NULL)
        return;
    g_array_unref(batch->points);
    g_free(batch);
}

static bool
next_point(void *data, unsigned *point)
{
    Batch *batch = data;

    if (batch->started == batch->queue->len)
        return false;
    *point = g_array_index(batch->queue, unsigned, batch->started++);
    return true;
}

static json_t *
run_point(void *batch, unsigned point, GError **error)
{
    return attempt_run(((Batch *)batch)->sweep, point, error);
}

static bool
save_point(void *data, unsigned point, json_t *answer, const char *crash, GError **error)
{
    Batch *batch = data;

    if (batch->crowded_out != NULL && g_strcmp0(crash, POOL_OUT_OF_MEMORY) == 0) {
        g_array_append_val(batch->crowded_out, point);
        return true;
    }

    g_autoptr(json_t) json =
        answer != NULL ? json_incref(answer) : record_of_failure(RECORD_CRASHED, crash);
    g_autoptr(Record) record = record_from_json(batch->sweep, point, json);

    count(batch, record);
    return record_save(batch->sweep, point, json, error);
}

bool
batch_run(Batch *batch, const Watcher *watcher, GError **error)
{
    static const PoolOps ops = {next_point, run_point, save_point};
    g_autoptr(GArray) crowded_out = g_array_new(FALSE, FALSE, sizeof(unsigned));
    /* An address-space limit is per process, so running alone would not help. */
    bool is_crowded =
        batch->sweep->most_workers > 1 && batch->points->len > 1 && !memory_addresses_are_limited();

    batch->queue = batch->points;
    batch->crowded_out = is_crowded ? crowded_out : NULL;
    bool going = pool_run(batch->sweep->most_workers, &ops, batch, watcher, error);

    batch->queue = crowded_out;
    batch->started = 0;
    batch->crowded_out = NULL;
    going = going && pool_run(1, &ops, batch, watcher, error);
    batch->queue = NULL;
    return going;
}
