// Reads again, as the user, the files that a ready task was imported from, and sends what has changed.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "dispatch/dispatcher/script_hooks.hpp"
#include "wire/connection.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::dispatch {

class SourceReader {
 public:
  /// `scheduler` gives null while the dispatcher is not attached.
  SourceReader(wire::EventLoop& loop, std::function<wire::Connection*()> scheduler)
      : loop_(loop), scheduler_(std::move(scheduler)) {}

  /// As a `ScriptHooks::ReadSource`. Never calls back from within.
  void read(const Order& order, const std::string& source, ScriptHooks::AfterReading then);
  /// Sends the requests that a lost connection has held up.
  void send_all();

 private:
  struct Reading {
    ScriptHooks::AfterReading then;
    std::string text;  ///< the new tasks; empty until they are read, or if nothing has changed
    std::vector<std::string> replaces;
    std::string warnings;
    std::string fault;
    int times_sent = 0;
    bool awaits_answer = false;
  };

  static Reading read_files(const Order& order, const std::string& source);
  void take(const std::string& stem, Reading result);
  void send(const std::string& stem);
  void finish(const std::string& stem, std::optional<Status> status);

  wire::EventLoop& loop_;
  std::function<wire::Connection*()> scheduler_;
  std::map<std::string, Reading> readings_;  ///< by stem
  std::shared_ptr<bool> alive_ = std::make_shared<bool>(true);
  Worker workers_{4, SIZE_MAX};
};

}  // namespace blomers::dispatch
