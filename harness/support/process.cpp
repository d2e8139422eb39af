#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <future>
#include <lacuna/support/descriptor.hpp>
#include <lacuna/support/process.hpp>

namespace lacuna {

namespace {

constexpr int kCannotStart = 127;

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe() {
  std::array<int, 2> ends{-1, -1};
  ::pipe2(ends.data(), O_CLOEXEC);
  return {Descriptor(ends[0], "cannot make a pipe"), Descriptor(ends[1], "cannot make a pipe")};
}

/// Kills and reaps our children. As a subreaper we inherit theirs, even those that left the group.
void kill_descendants() {
  for (bool found = true; found;) {
    found = false;
    std::ifstream children("/proc/thread-self/children");
    for (pid_t child = 0; children >> child;) {
      ::kill(child, SIGKILL);
      found = ::waitpid(child, nullptr, 0) > 0 || found;
    }
  }
}

/// Stands between us and the child, to clean up when the child ends, when we send SIGTERM, or when we die.
[[noreturn]] void supervise(pid_t parent, const std::function<void()>& start_child) {
  sigset_t awaited;
  sigset_t previous;
  ::sigemptyset(&awaited);
  ::sigaddset(&awaited, SIGTERM);
  ::sigaddset(&awaited, SIGCHLD);
  ::pthread_sigmask(SIG_BLOCK, &awaited, &previous);
  std::signal(SIGTERM, SIG_DFL);
  ::setpgid(0, 0);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  const pid_t child = ::getppid() == parent ? ::fork() : -1;
  if (child < 0) ::_exit(kCannotStart);
  ::setpgid(child, child);
  if (child == 0) {
    ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    start_child();
    ::_exit(kCannotStart);
  }
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (::sigwaitinfo(&awaited, nullptr) == SIGTERM) ::kill(-child, SIGKILL);
  }
  ::kill(-child, SIGKILL);
  kill_descendants();
  // A shell reports a signal in the same way.
  ::_exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/// Appends what the pipe holds to `text`, and stops watching it at its end.
void drain(pollfd& pipe, std::string& text) {
  constexpr std::size_t kKept = 16 << 20;
  if (pipe.revents == 0) return;
  std::array<char, 1 << 14> buffer{};
  const ssize_t count = ::read(pipe.fd, buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (count == 0) pipe.fd = -1;
  if (text.size() > 2 * kKept) text.erase(0, text.size() - kKept);
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

ProcessResult await(pid_t supervisor, int output, int errors, const ProcessOptions& options) {
  constexpr int kPollMilliseconds = 20;
  const auto start = std::chrono::steady_clock::now();
  ProcessResult result;
  std::array<pollfd, 2> pipes{{{.fd = output, .events = POLLIN}, {.fd = errors, .events = POLLIN}}};
  int status = 0;
  rusage usage{};
  for (bool ended = false; !ended;) {
    const int ready = ::poll(pipes.data(), pipes.size(), kPollMilliseconds);
    if (ready > 0) {
      drain(pipes[0], result.output);
      drain(pipes[1], result.errors);
    }
    const bool closed = pipes[0].fd < 0 && pipes[1].fd < 0;
    ended = closed && ::wait4(supervisor, &status, 0, &usage) != 0;
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (!ended && !result.timed_out && !result.cancelled) {
      result.timed_out = result.seconds > options.time_limit;
      result.cancelled = options.cancelled && options.cancelled();
      if (result.timed_out || result.cancelled) ::kill(supervisor, SIGTERM);
    }
  }
  const int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  (code > 128 && code < 128 + NSIG ? result.signal : result.exit_code) = code;
  if (result.signal != 0) result.signal -= 128;
  result.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  return result;
}

ProcessResult run_child(const std::function<void()>& start_child, const ProcessOptions& options) {
  const Descriptor input(::memfd_create("input", MFD_CLOEXEC), "cannot start a process");
  input.write(options.input);
  ::lseek(input.get(), 0, SEEK_SET);
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  const pid_t parent = ::getpid();
  const pid_t supervisor = ::fork();
  if (supervisor < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (supervisor == 0) {
    ::dup2(input.get(), STDIN_FILENO);
    ::dup2(output.writer.get(), STDOUT_FILENO);
    ::dup2(errors.writer.get(), STDERR_FILENO);
    // Our locks, and the pipes of other threads' children, must not stay open here.
    for (const int open : open_descriptors()) {
      if (open > STDERR_FILENO) ::close(open);
    }
    if (!options.directory.empty() && ::chdir(options.directory.c_str()) != 0) ::_exit(kCannotStart);
    supervise(parent, start_child);
  }
  output.writer.close();
  errors.writer.close();
  return await(supervisor, output.reader.get(), errors.reader.get(), options);
}

}  // namespace

std::string ProcessResult::ending() const {
  if (cancelled) return "was interrupted";
  if (timed_out) return "ran past its time limit";
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
  return fmt::format("exited with code {}", exit_code);
}

ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  return run_child(
      [&] {
        for (const auto& [name, value] : options.environment) ::setenv(name.c_str(), value.c_str(), 1);
        std::vector<std::string> words = arguments;
        std::vector<char*> pointers(words.size() + 1, nullptr);
        std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
        ::execvp(pointers[0], pointers.data());
        ::dprintf(STDERR_FILENO, "cannot run %s: %s\n", pointers[0], std::strerror(errno));
      },
      options);
}

ProcessResult run_isolated(const std::function<std::string()>& body, const ProcessOptions& options) {
  const auto start_child = [&] {
    const Descriptor answer(::dup(STDOUT_FILENO), "cannot answer");
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    try {
      answer.write(body());
      std::fflush(stdout);
      ::_exit(0);
    } catch (const std::exception& error) {
      ::dprintf(STDERR_FILENO, "%s\n", error.what());
      ::_exit(1);
    }
  };
  // OpenMP would wait for the forking thread's team, which the copy lacks. A new thread has no team.
  return std::async(std::launch::async, [&] { return run_child(start_child, options); }).get();
}

std::string shell_quoted(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=.,/:@%").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

}  // namespace lacuna
