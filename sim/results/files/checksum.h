/* Enough to tell whether a file was edited. CRC-32 keeps up with the writing of large tables, which
 * SHA-256 does not; it is no defence against a forger. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t bytes;
    uint32_t crc;
} Checksum;

Checksum checksum_of_bytes(const void *bytes, size_t size);

/* False, with errno set, unless the path leads to a regular file that can be read. */
bool checksum_of_file(const char *path, Checksum *sum);

bool checksum_matches_file(Checksum sum, const char *path);
