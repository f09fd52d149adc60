// This one only predicts.
#include <stillwood/predict/predict.hpp>

stillwood::Model learn();

int main() try {
  const float row[] = {3.5F};
  return stillwood::predict(learn(), {row, 1, 1})[0] == 20 ? 0 : 1;
} catch (...) {
  return 1;
}
