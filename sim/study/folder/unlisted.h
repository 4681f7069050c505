/* Recognises our files in a folder that has no manifest, such as one that 0.1.0 wrote.
 *
 * A run's summary.json must be there. A table counts if the saved scenario asks for it, it begins
 * as ours do, and it has not been written to since the summary was. */
#pragma once

#include "sim/results/files/ownership.h"

/* Each serves as FolderKind.recognise. */
void unlisted_claim_results(Ownership *ownership, const char *label, bool has_manifest);
void unlisted_claim_dumps(Ownership *ownership, const char *label, bool has_manifest);
