// Small directory trees to build, compare and kill processes over.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "base/job.h"

namespace croupier::testing {

// Relative path to content. An empty directory is a path that ends in a slash.
using FileTree = std::map<std::string, std::string>;

// A fresh directory, removed on destruction. It is in memory where possible, so that syncs cost nothing.
class TreeRoot {
 public:
  explicit TreeRoot(const FileTree& files = {});
  TreeRoot(const TreeRoot&) = delete;
  TreeRoot& operator=(const TreeRoot&) = delete;
  ~TreeRoot();

  std::string operator/(const std::string& relative) const { return path_ / relative; }
  void Write(const FileTree& files) const;
  // Hidden files too.
  FileTree Read() const;

 private:
  std::filesystem::path path_;
};

// Makes the file system seem to lack one operation, such as "exchange", and passes the others to `next`.
IoHook Lacking(std::string operation, IoHook next = {});

// Runs `work` in a child process, which gets SIGKILL just before its I/O operation number `point`, counted
// from 0. Returns false if the work ended first.
bool KillAt(int point, const std::function<void(IoHook)>& work);

}  // namespace croupier::testing
