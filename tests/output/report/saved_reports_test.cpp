#include <gtest/gtest.h>

#include "base/os/files.hpp"
#include "output/report/any_report.hpp"

namespace jx {
namespace {

void expect_all_of(const Json& saved, const Json& opened) {
  if (saved.is_object()) {
    for (const std::string& key : saved.keys()) {
      if (!saved.has(key)) continue;
      ASSERT_TRUE(opened.has(key)) << saved.path() << "." << key << " was lost";
      expect_all_of(saved.member(key), opened.member(key));
    }
  } else if (saved.is_list()) {
    ASSERT_EQ(saved.list(), opened.list()) << saved.path();
    for (std::size_t i = 0; i < saved.list(); ++i)
      expect_all_of(saved.element(i), opened.element(i));
  } else {
    EXPECT_EQ(saved.dump_line(), opened.dump_line()) << saved.path();
  }
}

TEST(SavedReports, EveryValueOfVersion1IsStillRead) {
  const std::string folder = JX_SOURCE_FOLDER "/tests/output/report/v1/";
  ASSERT_GE(list_directory(folder).size(), 3U);
  for (const std::string& name : list_directory(folder)) {
    SCOPED_TRACE(name);
    const Json saved = Json::parse(read_input(folder + name, kMaxJsonBytes));
    expect_all_of(saved, Json::parse(document_of(read_any_report(saved)).dump_line()));
  }
}

}  // namespace
}  // namespace jx
