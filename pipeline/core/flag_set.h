#pragma once

#include <concepts>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A set of the values of one enum, whose values are below 32.
template <class Enum>
class FlagSet {
 public:
  constexpr FlagSet() = default;
  template <std::same_as<Enum>... More>
  constexpr FlagSet(Enum first, More... more) : bits_((bit_of(first) | ... | bit_of(more))) {}

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool has(Enum flag) const { return (bits_ & bit_of(flag)) != 0; }
  constexpr bool has_any(FlagSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr FlagSet with(FlagSet other) const { return of_bits(bits_ | other.bits_); }
  constexpr FlagSet without(FlagSet other) const { return of_bits(bits_ & ~other.bits_); }
  constexpr FlagSet& operator|=(FlagSet other) { return *this = with(other); }
  // A template, so that comparing with a number is not ambiguous.
  constexpr bool operator==(std::same_as<FlagSet> auto other) const { return bits_ == other.bits_; }

 private:
  static constexpr u32 bit_of(Enum flag) { return u32{1} << static_cast<unsigned>(flag); }
  static constexpr FlagSet of_bits(u32 bits) {
    FlagSet set;
    set.bits_ = bits;
    return set;
  }

  u32 bits_ = 0;
};

}  // namespace pipex::pipeline
