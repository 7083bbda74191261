// The socket to a process that runs a user's functions, and the messages on it. The other end is
// python/croupier/keyed/channel.py, which always comes from the same build.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/job.h"
#include "base/pool_array.h"

namespace croupier {

enum class Message : uint32_t {
  // To the worker.
  kStage,  // the program of the tasks that follow
  kTask,   // partition, memory in KiB
  kData,   // answers kNext and kUnspill; empty at the end of a stream
  // From the worker.
  kOpen,     // input, split; a task's streams are numbered in the order of opening
  kNext,     // stream
  kSpill,    // a chunk; a task's spilled chunks are numbered in order
  kUnspill,  // chunk
  kRows,     // partition, number of rows; a chunk
  kDone,
  kFailed,  // what the user's function raised
};

// Followed by `size` bytes.
struct MessageHead {
  Message kind = Message::kDone;
  uint32_t first = 0;
  uint32_t second = 0;
  uint32_t size = 0;
};

// Borrows the socket. Every wait ends when the job is cancelled. Used by one thread at a time.
class WorkerChannel {
 public:
  WorkerChannel(const Job& job, int socket) : job_(job), socket_(socket) {}

  Status Send(Message kind, std::string_view body, uint32_t first = 0, uint32_t second = 0);
  Result<MessageHead> ReceiveHead();
  Status Receive(std::span<char> bytes);

 private:
  Status SendAll(std::string_view bytes);
  Result<size_t> ReceiveSome(std::span<char> bytes);
  // After a call that moved no bytes: waits until it is worth repeating, or fails if the worker is gone.
  Status AwaitRetry(int64_t result, int16_t events) const;

  const Job& job_;
  const int socket_;
  PoolArray<char> buffer_{64 * kKiB};
  std::span<const char> unread_;  // of buffer_
};

}  // namespace croupier
