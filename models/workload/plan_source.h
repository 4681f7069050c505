/* The work source that follows a Workload. It makes each of its host's messages as that becomes
 * due, and keeps a count only for the gates that have had some of their firings. */
#pragma once

#include "models/nic/host.h"
#include "models/workload/workload.h"

/* The host takes it over. */
WorkSource *plan_source_new(const Workload *workload);

/* Posts the first receive of every connection. */
void plan_source_post_receives(const Workload *workload, const QpTable *qp_table);
