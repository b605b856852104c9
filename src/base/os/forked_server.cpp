#include "base/os/forked_server.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "base/os/process.hpp"
#include "base/os/program.hpp"

namespace jx {
namespace {

std::optional<std::string> receive_line(int socket) {
  std::string line;
  std::array<char, 4096> chunk{};
  while (line.empty() || line.back() != '\n') {
    const ssize_t count = ::recv(socket, chunk.data(), chunk.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
    if (count > 0) line.append(chunk.data(), static_cast<std::size_t>(count));
  }
  line.pop_back();
  return line;
}

void answer_all(int socket, const ForkedServer::Answer& answer) {
  while (const auto request = receive_line(socket)) write_all(socket, answer(*request) + '\n');
}

}  // namespace

ForkedServer::ForkedServer(const Answer& answer) {
  Child child = fork_with_socket();
  socket_ = std::move(child.socket);
  child_ = child.pid;
  if (child_ != 0) return;
  answer_all(socket_.get(), answer);
  ::_exit(0);
}

ForkedServer::ForkedServer(const std::vector<std::string>& command,
                           std::vector<std::string> variables) {
  Child child = fork_with_socket();
  socket_ = std::move(child.socket);
  child_ = child.pid;
  if (child_ != 0) return;
  for (std::string& variable : variables) ::putenv(variable.data());
  ::dup2(socket_.get(), STDIN_FILENO);
  // A failure reaches the parent as the fork's end, and is not for the user's terminal too.
  ::dup2(::open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  exec_command(command);
  ::_exit(127);
}

void ForkedServer::serve(const Answer& answer) {
  answer_all(STDIN_FILENO, answer);
}

ForkedServer::~ForkedServer() {
  if (child_ == 0) return;
  ::shutdown(socket_.get(), SHUT_RDWR);
  ::waitpid(child_, nullptr, 0);
}

std::string ForkedServer::ask(const std::string& request) {
  send(request);
  return receive();
}

void ForkedServer::send(const std::string& request) {
  const std::string line = request + '\n';
  ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::string ForkedServer::receive() {
  if (auto reply = receive_line(socket_.get())) return std::move(*reply);
  int status = 0;
  ::waitpid(std::exchange(child_, 0), &status, 0);
  throw WorkerCrash("the second process " + how_it_ended(status), status);
}

std::shared_ptr<std::uint8_t> shared_memory(std::size_t bytes) {
  void* data = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  return {static_cast<std::uint8_t*>(data), [bytes](void* freed) { ::munmap(freed, bytes); }};
}

}  // namespace jx
