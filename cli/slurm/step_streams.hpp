// The standard streams of a step's tasks: srun's own, files, or pipes that share input and label output.
#pragma once

#include <array>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "core/file.hpp"
#include "planner/slurm/identity.hpp"
#include "planner/slurm/options.hpp"

namespace blomers::slurm {

class StepStreams {
 public:
  using Descriptors = std::array<FileDescriptor, 3>;

  StepStreams(const Options& options, int tasks);

  /// A task's ends. It reads `preamble` before its input. Throws an Error.
  Descriptors open(const PatternValues& task, const std::string& preamble);
  /// Starts the threads that copy, so call it after the last fork.
  void start();
  /// Waits until what the tasks have written is copied.
  void finish();

 private:
  struct Input {
    FileDescriptor pipe;
    std::string preamble;
    FileDescriptor source;  ///< a file of its own, if any
    bool shared = false;    ///< it gets a copy of srun's input
  };
  struct Output {
    FileDescriptor pipe;
    FileDescriptor sink;
    std::string label;
  };

  FileDescriptor open_input(const PatternValues& task, const std::string& preamble);
  FileDescriptor open_output(const std::string& mode, int own, const PatternValues& task);

  std::string input_;
  std::string output_;
  std::string errors_;
  bool append_ = false;
  bool label_ = false;
  int tasks_;
  std::map<std::string, FileDescriptor> files_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  std::vector<std::jthread> copiers_;
};

}  // namespace blomers::slurm
