#include "base/redaction.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"

namespace jx {
namespace {

using BeforeAndAfter = std::vector<std::pair<std::string, std::string>>;

std::string redacted_words(const std::string& command) {
  return join(redacted_command(split(command, ' ')), " ");
}

TEST(Redaction, ACommandLosesItsSecretsAndHosts) {
  for (const auto& command :
       BeforeAndAfter{{"--token=a --password b -v", "--token=SECRET --password SECRET -v"},
                      {"env HF_TOKEN=a AWS_SECRET_ACCESS_KEY=b",
                       "env HF_TOKEN=SECRET AWS_SECRET_ACCESS_KEY=SECRET"},
                      {"--api-key a --apiKey=b", "--api-key SECRET --apiKey=SECRET"},
                      {"--passwd a --access-key-id b", "--passwd SECRET --access-key-id SECRET"},
                      {"--token_value=a --url b/c", "--token_value=SECRET --url ADDRESS"},
                      {"-p db_password:=a", "-p db_password:=SECRET"},
                      {"-u kim:a", "-u SECRET"},
                      {"--opts=fps=30,token=a", "--opts=fps=30,token=SECRET"},
                      {"hf_abcdefghijklmnopqrstuvwxyz", "SECRET"},
                      {"kim@robot kim@robot:/data kim:a@robot.example", "ADDRESS ADDRESS ADDRESS"},
                      {"--host robot --to=robot:5000", "--host ADDRESS --to=ADDRESS"},
                      {"fe80::1%eth0 [2001:db8::1]:554 --to=::1", "ADDRESS ADDRESS --to=ADDRESS"},
                      {"camera.example.com 00:1a:2b:3c:4d:5e", "ADDRESS ADDRESS"}}) {
    EXPECT_EQ(redacted_words(command.first), command.second);
    EXPECT_EQ(redacted_words(command.second), command.second);
  }
}

TEST(Redaction, AValueWithSpacesGoesWhole) {
  EXPECT_EQ(join(redacted_command({"--password", "a b", "--secret=c d", "sh", "-c",
                                   "TOKEN='e f' ./app --key g --fps 30"}),
                 "|"),
            "--password|SECRET|--secret=SECRET|sh|-c|TOKEN='SECRET' ./app --key SECRET --fps 30");
}

TEST(Redaction, AWorkloadsArgumentsStay) {
  for (const char* command :
       {"python3 app.py --max-tokens 5 --key-frames 3 --no-auth in.mp4 --pin 1",
        "--device cuda:0 --size=1920:1080 --start 00:01:30 model.engine camera.py:1234"}) {
    EXPECT_EQ(redacted_words(command), command);
  }
}

TEST(Redaction, ASourceLineLosesWhatIsInItsStringsAndComments) {
  for (const auto& line : BeforeAndAfter{
           {R"(send(x.cpu(), token="a b"))", R"(send(x.cpu(), token="SECRET"))"},
           {R"(post({'api_key': 'a'}))", R"(post({'api_key': 'SECRET'}))"},
           {R"(os.environ["HF_TOKEN"] = "a")", R"(os.environ["HF_TOKEN"] = "SECRET")"},
           {R"(const char password[] = "a";)", R"(const char password[] = "SECRET";)"},
           {R"(run(["app", "--token", "a"]))", R"(run(["app", "--token", "SECRET"]))"},
           {R"(h = "Authorization: Bearer a")", R"(h = "Authorization: SECRET")"},
           {R"(s.sendto(x, ("2001:db8::1", 9)))", R"(s.sendto(x, ("ADDRESS", 9)))"},
           {"copy();  // password=a, on kim@robot", "copy();  // password=SECRET on ADDRESS"}}) {
    EXPECT_EQ(redacted_source(line.first), line.second);
    EXPECT_EQ(redacted_source(line.second), line.second);
  }
}

TEST(Redaction, CodeStays) {
  for (const char* line :
       {"token = logits.argmax().item()", "y = x[::2, 1::2] + a@b", "cv::cuda::add(a, b, c);",
        "cudaMemcpy(host, device, n, cudaMemcpyDeviceToHost);", "x = x.to('cuda:0')"}) {
    EXPECT_EQ(redacted_source(line), line);
  }
}

}  // namespace
}  // namespace jx
