#include "base/json.hpp"

#include "support/expect.hpp"

namespace jx {
namespace {

struct Thing {
  int count = 0;
  std::optional<std::string> name;
  std::vector<double> times;
  std::string raw;
};

void map_json(Json& json, Thing& thing) {
  json.field("count", thing.count, 1, 9);
  json.field("name", thing.name);
  json.field("times", thing.times);
  if (!json.reading() || json.has("raw")) json.bytes_field("raw", thing.raw);
}

Thing read(const std::string& text) {
  return Json::parse(text).as<Thing>();
}

TEST(Json, OneDescriptionWritesAndReads) {
  const std::string text = to_json(Thing{5, std::nullopt, {1.23456, 2}, "\xe9"}).dump();
  EXPECT_TRUE(contains(text, "\"name\": null,\n  \"times\": [1.235,2.0]"));
  const Thing thing = read(text);
  EXPECT_EQ(thing.count, 5);
  EXPECT_FALSE(thing.name);
  EXPECT_EQ(thing.raw, "\xe9");
}

TEST(Json, FilesAsPeopleSaveThem) {
  EXPECT_EQ(read("\xef\xbb\xbf{\"times\": [],\r\n// a note\r\n\"other\": 1, \"count\": 5.0}").count,
            5);
}

TEST(Json, ErrorsNameThePlace) {
  EXPECT_REFUSED(read(R"({"count": 5.5})"), "count: expected a whole number, found 5.5");
  EXPECT_REFUSED(read(R"({"count": 10})"), "count: 10 is out of range");
  EXPECT_REFUSED(read(R"({"count": 5})"), "the key 'times' is missing");
  EXPECT_REFUSED(read(R"({"count": 5, "times": [1, -2]})"), "times[1]: expected a number");
  EXPECT_REFUSED(read(R"({"count": 5, "times": [1e999]})"), "not finite");
  EXPECT_REFUSED(read(R"({"count": 5, "count": 6})"), "appears twice");
  EXPECT_REFUSED(read(R"({"count": 5, "tim)"), "truncated");
  EXPECT_REFUSED(read("[]"), "expected an object");
  EXPECT_REFUSED(read(" \r\n"), "empty");
  EXPECT_REFUSED(read(std::string(1000000, '[')), "more than 64 levels");
}

}  // namespace
}  // namespace jx
