// Changes files through the calls that a shell does not make.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static void *create_many(void *id) {
  char name[32];
  for (int i = 0; i < 50; i++) {
    sprintf(name, "thread-%ld-%d", (long)id, i);
    close(creat(name, 0644));
  }
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, create_many, (void *)i);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);

  unsigned long long how[3] = {O_WRONLY | O_CREAT, 0644, 0};
  syscall(437, open(".", O_PATH), "by-openat2", how, sizeof how);
  renameat2(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_EXCHANGE);
  truncate("cut", 0);
  fchmod(open("a", O_RDONLY), 0600);

  char own[32];
  sprintf(own, "/proc/self/fd/%d", open(".", O_TMPFILE | O_WRONLY, 0644));
  linkat(AT_FDCWD, own, AT_FDCWD, "was-unnamed", AT_SYMLINK_FOLLOW);
  sprintf(own, "/dev/fd/%d", open("b", O_RDONLY));
  open(own, O_WRONLY);

  struct sockaddr_un address = {AF_UNIX, "socket"};
  bind(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address);

  char parameters[120] = {0};
  if (syscall(425, 1, parameters) < 0) printf("io_uring: %m\n");
  fflush(stdout);

#ifdef __x86_64__
  syscall(0x40000000 | SYS_creat, "by-x32", 0644);
  // Last, since a kernel without 32-bit calls ends the program here.
  long result;
  __asm__ volatile("int $0x80" : "=a"(result) : "a"(8), "b"("by-i386"), "c"(0644) : "memory");
#endif
  return 0;
}
