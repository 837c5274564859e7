// Runs another program, on POSIX: with no shell, in a folder of its own, and for a limited time.
#pragma once

#include <qkern/advisor/files.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): not every libc declares it.

namespace qkern::inline QKERN_ISA::advisor::detail {

/// A new folder that only this user can enter. It goes, with its contents, when this does.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code error;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
    if (error) return;
    std::string pattern = (std::filesystem::absolute(parent, error) / "qkern-advise-XXXXXX").string();
    if (mkdtemp(pattern.data()) != nullptr) path_ = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    if (exists()) std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] bool exists() const { return !path_.empty(); }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string file(std::string_view name) const { return join({path_, "/", name}); }

 private:
  std::string path_;
};

/// The absolute path of a program, or "". A name with no slash is looked for on PATH.
inline std::string find_program(const std::string& name) {
  const char* search = std::getenv("PATH");
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string_view folder : split(is_path ? "." : search != nullptr ? search : "", ':')) {
    std::error_code error;
    const std::filesystem::path path = std::filesystem::absolute(std::filesystem::path(folder) / name, error);
    if (!folder.empty() && std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) {
      return path.string();
    }
  }
  return "";
}

struct Outcome {
  std::string failure;        // Such as "exited with status 1", or "".
  std::string output;         // Both its streams.
  bool has_given_up = false;  // It failed by itself: nothing stopped it from outside.
};

/// Starts it as the leader of a new process group, so that its children can be stopped with it. Returns an errno.
inline int spawn(pid_t& pid, std::vector<std::string> command, const std::string& folder, const std::string& log) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// `command` starts with an absolute path. `stop` may be null.
inline Outcome run_program(const std::vector<std::string>& command, const TemporaryFolder& folder, double seconds,
                           const std::atomic<bool>* stop) {
  using Clock = std::chrono::steady_clock;
  const std::string log = folder.file("output.log");
  pid_t pid = 0;
  if (const int error = spawn(pid, command, folder.path(), log); error != 0) {
    return {"could not be started: " + std::generic_category().message(error), ""};
  }

  const Clock::time_point start = Clock::now();
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(pid, &status, WNOHANG)) == 0) {
    const bool is_stopped = stop != nullptr && *stop;
    if (is_stopped || !(std::chrono::duration<double>(Clock::now() - start).count() < seconds)) {
      kill(-pid, SIGKILL);
      while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
      return {is_stopped ? "was stopped" : join({"ran past the time limit of ", static_cast<float>(seconds), " s"}),
              ""};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (ended < 0) return {"could not be waited for: " + last_error(), ""};
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    const bool is_fault =
        signal == SIGSEGV || signal == SIGABRT || signal == SIGFPE || signal == SIGBUS || signal == SIGILL;
    return {join({is_fault ? "crashed with signal " : "was ended by signal ", signal}), read_text(log), is_fault};
  }
  if (WEXITSTATUS(status) == 0) return {"", read_text(log)};
  return {join({"exited with status ", WEXITSTATUS(status)}), read_text(log), true};
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
