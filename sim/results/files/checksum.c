#include "sim/results/files/checksum.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

Checksum
checksum_of_bytes(const void *bytes, size_t size)
{
    return (Checksum){size, (uint32_t)crc32_z(0, bytes, size)};
}

bool
checksum_of_file(const char *path, Checksum *sum)
{
    struct stat status;
    Bytef block[1 << 16];
    ssize_t got = 0;

    errno = EINVAL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    *sum = (Checksum){0};
    while ((got = read(fd, block, sizeof block)) > 0)
        *sum =
            (Checksum){sum->bytes + (size_t)got, (uint32_t)crc32_z(sum->crc, block, (size_t)got)};
    close(fd);
    return got == 0;
}

bool
checksum_matches_file(Checksum sum, const char *path)
{
    struct stat status;
    Checksum found;

    return stat(path, &status) == 0 && (uint64_t)status.st_size == sum.bytes &&
           checksum_of_file(path, &found) && found.crc == sum.crc;
}
