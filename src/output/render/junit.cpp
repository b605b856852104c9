#include "output/render/junit.hpp"

#include <map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/render/compare_text.hpp"
#include "output/render/xml.hpp"

namespace jx {
namespace {

struct TestCase {
  std::string name;
  std::string outcome;  ///< The element that says so; empty for a pass.
  std::string type;
  std::string message;
};

std::string outcome_of(Verdict verdict, InconclusivePolicy policy) {
  const bool undecided = verdict == Verdict::Inconclusive;
  if (fails_gate(verdict) || (undecided && policy == InconclusivePolicy::Fail)) return "failure";
  return undecided || verdict == Verdict::Skipped ? "skipped" : "";
}

std::vector<TestCase> cases_of(const CompareReport& report) {
  std::vector<std::string> phrases;
  for (const Difference& difference : report.differences) {
    phrases.push_back(difference_phrase(difference) + ".");
  }
  for (const Finding& finding : report.findings) phrases.push_back(finding.message);
  // The first case is always there, since CI systems take a suite with no tests for broken.
  std::vector<TestCase> cases = {{"the reports are comparable",
                                  report.gate == Gate::NotComparable ? "error" : "",
                                  name_of(report.gate), join(phrases, " ")}};
  for (const CompareRow& row : report.results) {
    cases.push_back({row.id, outcome_of(row.verdict, report.config.inconclusive),
                     name_of(row.verdict), row_sentence(row)});
  }
  return cases;
}

std::string suite_of(const CompareReport& report) {
  const std::string suite = xml_text("jetson-xfer." + report.config.compared);
  const std::vector<TestCase> cases = cases_of(report);
  std::map<std::string, int> counts;
  std::string body;
  for (const TestCase& test : cases) {
    ++counts[test.outcome];
    const std::string message = xml_text(test.message);
    body += strf("    <testcase classname=\"{}\" name=\"{}\" time=\"0\">\n      ", suite,
                 xml_text(test.name));
    if (test.outcome.empty()) {
      body += strf("<system-out>{}</system-out>", message);
    } else if (test.outcome == "skipped") {
      body += strf("<skipped message=\"{}\"/>", message);
    } else {
      body += strf(R"(<{0} type="{1}" message="{2}">{2}</{0}>)", test.outcome, test.type, message);
    }
    body += "\n    </testcase>\n";
  }
  return strf(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" "
      "time=\"0\">\n{}  </testsuite>\n",
      suite, cases.size(), counts["failure"], counts["error"], counts["skipped"], body);
}

}  // namespace

std::string junit_of(const std::vector<Shown>& reports) {
  std::string out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Shown& shown : reports) {
    const auto* report = std::get_if<CompareReport>(&shown.report);
    if (report == nullptr) {
      throw InputError(strf("junit is for comparisons, and '{}' is a '{}' report", shown.label,
                            kind_of(shown.report)));
    }
    out += suite_of(*report);
  }
  return out + "</testsuites>\n";
}

}  // namespace jx
