// Preloaded into a program, this kills it just before its Nth change to a file or folder.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/types.h>

static atomic_int remaining;

__attribute__((constructor)) static void start(void) {
    remaining = atoi(getenv("KILL_AT_STEP"));
    unsetenv("LD_PRELOAD");  // Child processes are left alone.
}

#define STEP(name, parameters, arguments)                          \
    int name parameters {                                          \
        if (--remaining == 0) raise(SIGKILL);                      \
        return ((int(*) parameters)dlsym(RTLD_NEXT, #name))arguments; \
    }

STEP(mkdir, (const char *path, mode_t mode), (path, mode))
STEP(rmdir, (const char *path), (path))
STEP(unlink, (const char *path), (path))
STEP(fsync, (int file), (file))
STEP(rename, (const char *from, const char *to), (from, to))
STEP(renameat, (int a, const char *from, int b, const char *to), (a, from, b, to))
