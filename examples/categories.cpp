// Fits an auto forest to text categories, and classifies new rows by name.
// categories.c does the same in C.
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "stillwood/stillwood.hpp"

namespace {

/// A parcel is late if it leaves depot 031, or goes far by bike.
stillwood::Model fit() {
  const std::vector<std::string> depots = {"007", "012", "031", "048"};
  const std::vector<std::string> vehicles = {"van", "lorry", "bike"};
  std::vector<std::string> depot;
  std::vector<std::string> vehicle;
  std::vector<double> distance;
  std::vector<std::int32_t> late;
  for (std::size_t i = 0; i < 120; ++i) {
    depot.push_back(depots[i % 4]);
    vehicle.push_back(vehicles[i % 3]);
    distance.push_back(static_cast<double>(i * 7 % 23));
    late.push_back(depot[i] == "031" || (vehicle[i] == "bike" && distance[i] > 10) ? 1 : 0);
  }

  using stillwood::Column;
  const auto [encoder, x] =
      stillwood::Encoder::learn({Column::text("depot", depot), Column::text("vehicle", vehicle),
                                 Column::numbers("distance", distance.data(), distance.size())});
  stillwood::Dataset data(x, encoder.description());
  data.labels = late;
  data.classes = {"on time", "late"};

  stillwood::Options options(stillwood::Learner::auto_forest, stillwood::Task::classification);
  options.random_state = 0;
  return stillwood::fit<stillwood::Learner::auto_forest>(options, data);
}

}  // namespace

int main() try {
  const stillwood::Model model = fit();

  // The model knows its categories, and finds columns by name. A new category counts as a gap.
  const stillwood::Encoder encoder(model.schema());
  const std::vector<std::string> vehicle = {"van", "bike", "drone"};
  const std::vector<std::string> depot = {"007", "007", "031"};
  const stillwood::Encoded rows = encoder.encode(
      {stillwood::Column::text("vehicle", vehicle), stillwood::Column::text("depot", depot),
       stillwood::Column::values("distance", {20, 20, 3})});

  std::vector<std::string> predicted;
  for (const std::int32_t label : stillwood::predict_classes(model, rows)) {
    const std::size_t i = predicted.size();
    predicted.push_back(model.schema().classes[static_cast<std::size_t>(label)]);
    std::cout << "By " << vehicle[i] << " from depot " << depot[i] << ": " << predicted[i] << '\n';
  }

  // One row can be given as a record.
  const auto parcel =
      encoder.encode_record({{"depot", "012"}, {"vehicle", "bike"}, {"distance", 4}});
  const double late = stillwood::predict(model, parcel)[1];
  std::cout << "A short ride from depot 012 is late with probability " << late << ".\n";
  return predicted == std::vector<std::string>{"on time", "late", "late"} && late < 0.5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
