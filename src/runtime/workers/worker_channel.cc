#include "runtime/workers/worker_channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace croupier {
namespace {

constexpr int kCancelCheckMillis = 50;

}  // namespace

Status WorkerChannel::AwaitRetry(int64_t result, int16_t events) const {
  if (result == 0 || (errno != EAGAIN && errno != EINTR))
    return Status::IOError("a worker process ended in the middle of a task");
  pollfd wanted{.fd = socket_, .events = events};
  poll(&wanted, 1, kCancelCheckMillis);
  return job_.CheckCancelled();
}

Status WorkerChannel::SendAll(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) {
      bytes.remove_prefix(sent);
    } else {
      ARROW_RETURN_NOT_OK(AwaitRetry(sent, POLLOUT));
    }
  }
  return Status::OK();
}

Status WorkerChannel::Send(Message kind, std::string_view body, uint32_t first, uint32_t second) {
  if (body.size() > INT32_MAX) return Status::Invalid("a function and the values that it uses pass 2 GiB");
  const MessageHead head{kind, first, second, static_cast<uint32_t>(body.size())};
  ARROW_RETURN_NOT_OK(SendAll({reinterpret_cast<const char*>(&head), sizeof(head)}));
  return SendAll(body);
}

Result<size_t> WorkerChannel::ReceiveSome(std::span<char> bytes) {
  while (true) {
    const ssize_t received = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (received > 0) return received;
    ARROW_RETURN_NOT_OK(AwaitRetry(received, POLLIN));
  }
}

Status WorkerChannel::Receive(std::span<char> bytes) {
  while (!bytes.empty()) {
    size_t count = std::min(bytes.size(), unread_.size());
    if (count > 0) {
      std::copy_n(unread_.begin(), count, bytes.begin());
      unread_ = unread_.subspan(count);
    } else if (bytes.size() >= buffer_.size()) {
      ARROW_ASSIGN_OR_RAISE(count, ReceiveSome(bytes));
    } else {
      ARROW_ASSIGN_OR_RAISE(const size_t buffered, ReceiveSome(buffer_));
      unread_ = {buffer_.data(), buffered};
    }
    bytes = bytes.subspan(count);
  }
  return Status::OK();
}

Result<MessageHead> WorkerChannel::ReceiveHead() {
  ARROW_RETURN_NOT_OK(job_.CheckCancelled());
  MessageHead head;
  ARROW_RETURN_NOT_OK(Receive({reinterpret_cast<char*>(&head), sizeof(head)}));
  return head;
}

}  // namespace croupier
