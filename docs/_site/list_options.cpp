// Prints what the option descriptors say, for the manual: a line for each option of each learner
// and task, with tabs between its fields.
#include <iostream>

#include "stillwood/options/option_table.hpp"

using namespace stillwood;

/// Not every learner has both tasks.
static bool exists(const Options& options) {
  try {
    validate(options);
    return true;
  } catch (const Error&) {
    return false;
  }
}

int main() {
  std::cout << "name\tlearner\ttask\tdefault\taccepted\tcondition\n";
  Options::for_each_descriptor([](const auto& option) {
    for (std::size_t i = 0; i < detail::names_of<Learner>().size(); ++i) {
      for (const Task task : {Task::classification, Task::regression}) {
        const Options options(static_cast<Learner>(i), task);
        if (!option.learners.has(options) || !exists(options)) continue;
        std::cout << option.name << '\t' << detail::option_text(options.learner) << '\t'
                  << detail::option_text(task) << '\t' << option.write(options) << '\t'
                  << option.range(options, options).accepted << '\t'
                  << (option.condition == nullptr ? "" : option.condition) << '\n';
      }
    }
  });
}
