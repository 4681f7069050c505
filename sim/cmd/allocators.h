/* No allocation returns NULL: one that fails ends the program through memory_exhausted().
 *
 * GLib aborts when it gets none, Jansson drops values in silence, and the C library and libyaml
 * report it as some other fault. So the programs define malloc() and its kin themselves, around the
 * next definition, and every library gets those. A sanitizer's own allocator is left alone. */
#pragma once

/* For the start of `main`. Readies the stack and the threads' heaps for a limit on addresses. */
void allocators_prepare(void);
