#include "bridge.hpp"
#include "stillwood/options/option_table.hpp"

using namespace stillwood;
using namespace stillwood::c;

namespace {

void set(stillwood_options* options, const char* name, const std::string& text) {
  set_option(non_null(options, "options")->options, non_null(name, "name"), text);
}

}  // namespace

stillwood_status stillwood_options_create(const char* learner, const char* task,
                                          stillwood_options** options) {
  return create(options, "options",
                [&] { return make_options(non_null(learner, "learner"), non_null(task, "task")); });
}

void stillwood_options_free(stillwood_options* options) { delete options; }

stillwood_status stillwood_options_set(stillwood_options* options, const char* name,
                                       const char* value) {
  return guard([&] { set(options, name, non_null(value, "value")); });
}

stillwood_status stillwood_options_set_int(stillwood_options* options, const char* name,
                                           int64_t value) {
  return guard([&] { set(options, name, detail::concat(value)); });
}

stillwood_status stillwood_options_set_double(stillwood_options* options, const char* name,
                                              double value) {
  return guard([&] { set(options, name, detail::option_text(Amount(value))); });
}
