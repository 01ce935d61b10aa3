#include "process.h"

#include "../protocol.h"
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

static std::vector<char *> pointersTo(const std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  for (const std::string &text : strings) pointers.push_back(const_cast<char *>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void Process::start(const std::vector<std::string> &command, const std::vector<std::string> &environment,
                    int memoryFd) {
  end();
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  socket = ends[0];

  // Copied upwards first, in case one already has the number that the other is to take.
  const int theirSocket = fcntl(ends[1], F_DUPFD_CLOEXEC, kMemoryFd + 1);
  const int theirMemory = fcntl(memoryFd, F_DUPFD_CLOEXEC, kMemoryFd + 1);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirSocket, kSocketFd);
  posix_spawn_file_actions_adddup2(&files, theirMemory, kMemoryFd);
  for (int standard = 0; standard < 3; standard++)
    posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);

  // Its own process group keeps Ctrl-C from it, so that the driver can still measure what was found.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t started;
  const int error = posix_spawnp(&started, command[0].c_str(), &files, &attributes, pointersTo(command).data(),
                                 pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  for (int fd : {ends[1], theirSocket, theirMemory}) close(fd);
  if (error) throw std::system_error(error, std::generic_category(), command[0]);
  pid = started;
}

void Process::wake() {
  const char go = 0;
  send(socket, &go, 1, MSG_NOSIGNAL);
}

Process::Wait Process::wait(int milliseconds) {
  if (!pid) return Wait::Ended;
  pollfd answer{socket, POLLIN, 0};
  if (poll(&answer, 1, milliseconds) <= 0) return Wait::Busy;
  char done;
  return recv(socket, &done, 1, 0) == 1 ? Wait::Answered : Wait::Ended;
}

int Process::end() {
  int status = 0;
  if (pid) {
    kill(-pid, SIGKILL);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  }
  if (socket >= 0) close(socket);
  pid = 0;
  socket = -1;
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
