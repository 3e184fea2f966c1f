#pragma once
#include <boost/test/unit_test.hpp>
#include <random>
#include <string>

#include "formats/errors.h"
#include "formats/field_writer.h"
#include "formats/perf/constants.h"

// Turns bytes, lists and errors into text, so that expectations are literals and failures legible.
namespace pipex::test {
// The message of the error that `action` throws. An error of another type fails the test.
template <class Error = formats::DecodeError, class Action>
std::string thrown_by(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline std::string string_of(Bytes bytes) { return std::string(formats::as_text(bytes)); }

inline Buffer buffer_of(std::string_view text) {
  const Bytes bytes = formats::as_bytes(text);
  return {bytes.begin(), bytes.end()};
}

// "1 2 3".
template <class Numbers>
std::string spaced(const Numbers& numbers) {
  std::string text;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    text += (i == 0 ? "" : " ") + std::to_string(numbers[i]);
  return text;
}

// Bytes that do not compress, the same on every run.
inline std::string noise(std::size_t size) {
  std::mt19937 random(1);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// A whole record, made without the encoders under test.
inline Buffer framed(formats::RecordType type, u16 misc, const formats::FieldWriter& body,
                     bool foreign = false) {
  return formats::FieldWriter(foreign)
      .put(static_cast<u32>(type))
      .put(misc)
      .put(static_cast<u16>(8 + body.size()))
      .put_bytes(body.bytes())
      .take();
}
}  // namespace pipex::test
