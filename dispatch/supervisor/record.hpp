// The file that says whether a local attempt has been started, and how it stands.
#pragma once

#include <optional>
#include <string>

#include "core/file.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

/// Two lines: the ID of the boot in which the attempt began, and its status. The supervisor that runs the
/// attempt holds a lock on it, which the kernel lets go however the supervisor ends.
class Record {
 public:
  /// Throws an Error.
  explicit Record(const std::string& stem);

  /// False while another supervisor has it.
  bool try_lock();
  bool blank() const;
  /// False, with errno set, if it cannot.
  bool write(const orders::Status& status);
  std::optional<orders::Status> read() const;
  /// Once it is taken and is not blank: how the attempt ended, as far as can be known.
  orders::Status final_status() const;

 private:
  std::string text() const;

  FileDescriptor file_;
};

}  // namespace blomers::dispatch
