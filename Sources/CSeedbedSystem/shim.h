// What Glibc declares only under _GNU_SOURCE, which Swift does not define.
#include <stddef.h>

void *memmem(const void *whole, size_t wholeCount, const void *part, size_t partCount);

#ifdef __linux__
#include <malloc.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>

int sched_getaffinity(int process, size_t size, unsigned long *cores);
int accept4(int listener, struct sockaddr *address, socklen_t *length, int flags);
int renameat2(int fromFolder, const char *from, int toFolder, const char *to, unsigned int flags);
int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int lowest);
#endif
