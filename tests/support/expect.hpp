#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/error.hpp"

namespace jx {

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

/// Whether `action` throws an Error with this exit code and `part` in its message.
template <class Action>
testing::AssertionResult fails(Exit exit, const std::string& part, Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.exit() == exit) return contains(error.what(), part);
    return testing::AssertionFailure()
           << "exit " << static_cast<int>(error.exit()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "no error; expected \"" << part << "\"";
}

}  // namespace jx

#define EXPECT_REFUSED(statement, part) \
  EXPECT_TRUE(::jx::fails(::jx::Exit::BadInput, part, [&] { statement; }))
