// The runner's process: its start, the byte that wakes it, and its end.
#pragma once
#include <string>
#include <sys/types.h>
#include <vector>

class Process {
public:
  enum class Wait { Answered, Busy, Ended };

  ~Process() { end(); }

  // Throws std::system_error.
  void start(const std::vector<std::string> &command, const std::vector<std::string> &environment, int memoryFd);
  void wake();
  // Blocks rather than spins, since the runner may need this very core.
  Wait wait(int milliseconds);
  // Kills the process and whatever it started, and returns the signal that ended it, or 0 if it had exited.
  int end();
  pid_t id() const { return pid; }

private:
  pid_t pid = 0;
  int socket = -1;
};
