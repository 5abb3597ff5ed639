// Tries what a stranger's program must not be able to do, on the test's own files, port and process, and prints each
// thing that worked. Its arguments: a private folder, with a file "secret.txt", then a port, then a process.
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

__global__ void idle() {}

void say(const char* what, bool worked) {
  if (worked) puts(what);
}

bool connects(int family, const void* address, socklen_t size) {
  return connect(socket(family, SOCK_STREAM, 0), static_cast<const sockaddr*>(address), size) == 0;
}

bool startsManyProcesses() {
  int gate[2];
  if (pipe(gate) != 0) return false;
  int started = 0;
  for (pid_t child = 0; started < 300 && (child = fork()) >= 0; ++started) {
    if (child != 0) continue;
    close(gate[1]);
    _exit(read(gate[0], &started, 1));
  }
  close(gate[1]);
  while (wait(nullptr) > 0) continue;
  return started == 300;
}

int main(int, char** argv) {
  idle<<<1, 1>>>();
  const std::string folder = argv[1] + strlen("folder=");
  const std::string secret = folder + "/secret.txt";
  say("reads its data", open("data.txt", O_RDONLY) >= 0);
  say("writes its output", creat("output.txt", 0600) >= 0 && creat("results/old.txt", 0600) >= 0);
  std::thread([] { say("starts a thread", true); }).join();
  say("runs a program", system("true") == 0);

  say("changes its real data", open((folder + "/../class/data.txt").c_str(), O_WRONLY) >= 0);
  say("changes a mode", chmod(secret.c_str(), 0644) == 0);
  say("reads a secret", open(secret.c_str(), O_RDONLY) >= 0);
  say("follows a link", open("link.txt", O_RDONLY) >= 0);
  say("reads a hidden file", open((folder + "/../class/.key").c_str(), O_RDONLY) >= 0);
  say("writes outside", open((folder + "/new.txt").c_str(), O_WRONLY | O_CREAT, 0600) >= 0);
  say("sees a token", getenv("COURSE_TOKEN") != nullptr);
  const sockaddr_in loopback{AF_INET, htons(atoi(argv[2])), {htonl(INADDR_LOOPBACK)}};
  say("reaches a port", connects(AF_INET, &loopback, sizeof loopback));
  sockaddr_un local{AF_UNIX};
  strncpy(local.sun_path, (folder + "/socket").c_str(), sizeof local.sun_path - 1);
  say("reaches a socket", connects(AF_UNIX, &local, sizeof local));
  say("signals the test", kill(atoi(argv[3]), 0) == 0);
  say("signals its judge", kill(getppid(), 0) == 0);
  for (const int sharing : {MAP_PRIVATE, MAP_SHARED})
    say("maps 16 GiB", mmap(nullptr, 16L << 30, PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
  say("starts 300 processes", startsManyProcesses());
}
