#include "base/os/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <new>
#include <optional>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/process.hpp"
#include "base/os/program.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

// The channel is a socket, since drivers and sanitizers write to standard output. Each line starts
// with a tag; an error's tag is followed by its exit code.
constexpr int kChannel = 3;
constexpr char kActivity = 'A';
constexpr char kResult = 'R';
constexpr char kFailure = 'E';

constexpr double kInterruptGraceUs = 5e6;
constexpr int kPollMs = 20;

[[noreturn]] void exec_worker(const std::vector<std::string>& command, int channel) {
  ::dup2(channel, kChannel);
  ::fcntl(kChannel, F_SETFD, 0);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  exec_command(command);
  write_all(kChannel, strf("{}{}cannot start the worker process: {}\n", kFailure,
                           static_cast<int>(Exit::RunFailed), last_error()));
  ::_exit(127);
}

/// The parent's side of the channel.
class WorkerChannel {
 public:
  WorkerChannel(Descriptor socket, std::string request, const ActivityListener& listener)
      : socket_(std::move(socket)), unsent_(std::move(request)), listener_(listener) {}

  /// Waits briefly, and returns whether the worker said anything.
  bool exchange() {
    if (!request_sent_) send_some();
    pollfd watched{closed_ ? -1 : socket_.get(), POLLIN, 0};
    if (!request_sent_) watched.events |= POLLOUT;
    if (::poll(&watched, 1, closed_ ? 1 : kPollMs) <= 0) return false;
    std::array<char, 65536> chunk{};
    const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    closed_ = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    for (ssize_t i = 0; i < count; ++i) take(chunk[static_cast<std::size_t>(i)]);
    return count > 0;
  }

  const std::optional<std::string>& result() const { return result_; }
  const std::optional<Error>& failure() const { return failure_; }
  const std::string& activity() const { return activity_; }

 private:
  void send_some() {
    const ssize_t sent =
        ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) unsent_.erase(0, static_cast<std::size_t>(sent));
    request_sent_ = unsent_.empty();
    if (request_sent_) ::shutdown(socket_.get(), SHUT_WR);
  }

  void take(char c) {
    if (c != '\n') {
      line_ += c;
      return;
    }
    const std::string line = std::exchange(line_, {});
    if (line.empty()) return;
    if (line[0] == kActivity) {
      activity_ = line.substr(1);
      listener_(activity_);
    } else if (line[0] == kResult) {
      result_ = line.substr(1);
    } else if (line[0] == kFailure && line.size() >= 2) {
      failure_ = Error(static_cast<Exit>(line[1] - '0'), line.substr(2));
    }
  }

  Descriptor socket_;
  std::string unsent_;
  const ActivityListener& listener_;
  bool request_sent_ = false;
  bool closed_ = false;
  std::string line_;
  std::string activity_ = "starting";
  std::optional<std::string> result_;
  std::optional<Error> failure_;
};

void tell_parent(char tag, std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  write_all(kChannel, tag + text + '\n');
}

}  // namespace

std::string run_worker(const std::vector<std::string>& command, const std::string& request,
                       double silence_limit_us, const ActivityListener& listener) {
  Child forked = fork_with_socket();
  const pid_t child = forked.pid;
  if (child == 0) exec_worker(command, forked.socket.get());
  WorkerChannel channel(std::move(forked.socket), request, listener);

  double deadline_us = now_us() + silence_limit_us;
  bool passed_on = false;
  bool killed = false;
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (channel.exchange() && !passed_on) deadline_us = now_us() + silence_limit_us;
    if (interrupted() && !passed_on) {
      ::kill(child, SIGINT);
      passed_on = true;
      deadline_us = std::min(deadline_us, now_us() + kInterruptGraceUs);
    }
    if (now_us() > deadline_us) {
      if (killed) break;  // The worker is stuck in the driver, where not even SIGKILL reaches it.
      ::kill(child, SIGKILL);
      killed = true;
      deadline_us = now_us() + kInterruptGraceUs;
    }
  }
  while (channel.exchange()) {
  }

  if (channel.result()) return *channel.result();
  if (channel.failure()) throw Error(*channel.failure());
  if (interrupted()) throw Error(Exit::NoVerdict, "interrupted");
  const std::string what =
      killed ? strf("was silent for {} and was killed", format_duration(silence_limit_us))
             : how_it_ended(status);
  throw WorkerCrash(strf("the worker process {} while {}", what, channel.activity()), status);
}

std::vector<std::string> worker_command(const std::string& job) {
  return {own_path(), "--worker", job};
}

Json ask_worker(const std::string& job, const Json& request, double silence_limit_us,
                const ActivityListener& listener) {
  return Json::parse(
      run_worker(worker_command(job), request.dump_line(), silence_limit_us, listener));
}

Exit serve_parent(const WorkerJob& job) {
  struct stat channel {};
  if (::fstat(kChannel, &channel) != 0 || !S_ISSOCK(channel.st_mode)) {
    throw InputError("--worker is for jetson-xfer's own use");
  }
  catch_interrupts();
  const auto fail = [](Exit exit, const std::string& message) {
    tell_parent(kFailure, std::to_string(static_cast<int>(exit)) + message);
    return exit;
  };
  try {
    tell_parent(kResult, job(read_all(kChannel, kGiB),
                             [](const std::string& text) { tell_parent(kActivity, text); }));
    return Exit::Ok;
  } catch (const Error& error) {
    return fail(error.exit(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(Exit::RunFailed, "out of memory");
  } catch (const std::exception& error) {
    return fail(Exit::RunFailed, error.what());
  }
}

}  // namespace jx
