#include "sim/results/files/moves.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum {
    FROM,
    TO,
    BLAMED,
    PATHS_PER_MOVE
};

void
moves_init(Moves *moves)
{
    *moves = (Moves){g_ptr_array_new_with_free_func(g_free)};
}

void
moves_clear(Moves *moves)
{
    g_ptr_array_unref(moves->paths);
}

void
moves_add(Moves *moves, const char *from, const char *to, const char *blamed)
{
    for (const char *const *path = WORDS(from, to, blamed); *path != NULL; path++)
        g_ptr_array_add(moves->paths, g_strdup(*path));
}

static const char *
path_of(const Moves *moves, unsigned move, unsigned which)
{
    return moves->paths->pdata[move * PATHS_PER_MOVE + which];
}

const char *
moves_make(Moves *moves)
{
    const unsigned count = moves->paths->len / PATHS_PER_MOVE;
    unsigned made = 0;
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (made < count && rename(path_of(moves, made, FROM), path_of(moves, made, TO)) == 0)
        made++;

    int failure = errno;
    const char *blamed = made < count ? path_of(moves, made, BLAMED) : NULL;
    while (blamed != NULL && made > 0 &&
           rename(path_of(moves, made - 1, TO), path_of(moves, made - 1, FROM)) == 0)
        made--;
    moves->made = blamed != NULL ? made : 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return blamed;
}
