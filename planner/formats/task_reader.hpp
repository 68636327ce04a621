// Reads one task of a job file.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "planner/formats/document.hpp"
#include "planner/formats/sweeps.hpp"
#include "planner/model/job.hpp"

namespace blomers::formats {

/// In the order of `model::ChunkRule`.
constexpr std::array<std::string_view, 5> chunk_rule_names{"fixed", "self-scheduling", "guided", "trapezoid",
                                                           "factoring"};

/// In the order of `model::ServiceClass`.
constexpr std::array<std::string_view, 3> class_names{"standard", "guaranteed", "best-effort"};

/// In the order of `model::Requirement::Kind`.
constexpr std::array<std::string_view, 4> requirement_names{"software", "resource", "site", "node"};

/// In the order of `model::Dependency::On`.
constexpr std::array<std::string_view, 4> condition_names{"after", "after-failure", "after-end",
                                                          "after-no-failure"};

/// A reference to other tasks, which only the whole job can resolve: a condition, or else an input.
struct TaskReference {
  Attribute names;
  model::Dependency::On on = model::Dependency::On::success;
  std::optional<Bytes> data;
};

/// The task without its dependencies, which are added to `references`. `folder` is its job's directory.
model::Task read_task(const Document& document, const Element& element,
                      std::vector<TaskReference>& references, const FileFinder& finder,
                      const std::string& folder);

}  // namespace blomers::formats
