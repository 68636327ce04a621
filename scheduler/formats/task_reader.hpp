// Reads one task of a job file.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "scheduler/formats/document.hpp"
#include "scheduler/model/job.hpp"

namespace blomers::formats {

/// In the order of `model::ChunkRule`.
constexpr std::array<std::string_view, 5> chunk_rule_names{"fixed", "self-scheduling", "guided", "trapezoid",
                                                           "factoring"};

/// In the order of `model::Requirement::Kind`.
constexpr std::array<std::string_view, 4> requirement_names{"software", "resource", "site", "node"};

/// A mention of other tasks, which only the whole job can resolve.
struct Mention {
  Attribute names;
  std::optional<Bytes> data;
};

/// The task without its dependencies, which are added to `mentions`.
model::Task read_task(const Document& document, const Element& element, std::vector<Mention>& mentions);

}  // namespace blomers::formats
