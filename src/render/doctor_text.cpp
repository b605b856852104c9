#include "render/doctor_text.hpp"

#include "render/envelope_text.hpp"

namespace jx {

void write_doctor(Page& page, const Json& document) {
  page.paragraph(machine_phrase(document.member("machine").as<Machine>()));
}

}  // namespace jx
