/* An LD_PRELOAD library that injects a fault at the Nth modification of a file in one directory. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum fault { NONE, KILL, DISK_FULL, INTERRUPT };

static char directory[PATH_MAX];
static int armed_fault, remaining_count;

void arm_fault(const char *path, int fault, int index) {
    snprintf(directory, sizeof directory, "%s", path);
    armed_fault = fault;
    remaining_count = index;
}

int has_fired(void) { return remaining_count < 0; }

static int count_path(const char *path) {
    if (!armed_fault || strncmp(path, directory, strlen(directory))) return NONE;
    int remaining = __sync_fetch_and_sub(&remaining_count, 1);
    if (remaining == 0 && armed_fault == INTERRUPT) kill(getpid(), SIGINT);
    return remaining <= 0 ? armed_fault : NONE;
}

static int count_descriptor(int descriptor) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return armed_fault && readlink(link, path, sizeof path - 1) > 0 ? count_path(path) : NONE;
}

/* A block is cut after one page; a header after its checksum and first field. */
static size_t get_torn_size(size_t size) { return size > 4096 ? 4096 : size > 32 ? 16 : size / 2; }

#define WRITE(name, ...)                                                                    \
    int fault = count_descriptor(descriptor);                                               \
    if (fault == DISK_FULL) return errno = ENOSPC, -1;                                      \
    if (fault == KILL) size = get_torn_size(size);                                          \
    ssize_t written = NEXT(name)(descriptor, __VA_ARGS__);                                  \
    if (fault == KILL) raise(SIGKILL);                                                      \
    return written

ssize_t write(int descriptor, const void *data, size_t size) { WRITE(write, data, size); }

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    WRITE(pwrite, data, size, offset);
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset) {
    WRITE(pwrite64, data, size, offset);
}

int unlink(const char *path) {
    if (armed_fault == KILL && count_path(path)) raise(SIGKILL);
    return NEXT(unlink)(path);
}

int rename(const char *source, const char *target) {
    if (armed_fault == KILL && count_path(source)) raise(SIGKILL);
    int result = NEXT(rename)(source, target);
    if (armed_fault == KILL && count_path(source)) raise(SIGKILL);
    return result;
}
