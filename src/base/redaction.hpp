#pragma once

#include <string>
#include <vector>

namespace jx {

// These take out of a user's text what should not be posted. The value of a secret-looking name,
// and a well-known kind of token, becomes "SECRET". A URL, a login, a host or an address becomes
// "ADDRESS". Each text is cut to 1,000 bytes. They ask nothing of this machine, and a second pass
// changes nothing, so texts from any two machines and releases can be matched after one.

/// Code is left as it is, as in `token = logits.argmax()`. Strings and comments are searched.
std::string redacted_source(const std::string& line);

/// All of it is searched, as a string's content would be.
std::string redacted_label(const std::string& label);

std::vector<std::string> redacted_command(const std::vector<std::string>& words);

/// The folders of any user, under /home and /media, become "~".
std::string without_home_folders(const std::string& text);

}  // namespace jx
