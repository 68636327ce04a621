// Moments and spans of time, as DRMAA's attributes write them. Bad text throws an InputError.
#pragma once

#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::drmaa {

/// Reads "[[[[CC]YY/]MM/]DD] hh:mm[:ss] [{-|+}UU:uu]". With part of the date left out, it is the first such
/// moment that has not passed at `now`. With no offset, it is in the local zone.
Timestamp parse_moment(std::string_view text, Timestamp now);

/// Reads "[[h:]m:]s".
Seconds parse_span(std::string_view text);
/// "1:02:03", rounded up.
std::string format_span(Seconds span);

}  // namespace blomers::drmaa
