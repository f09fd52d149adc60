// An entry point. Quantiles, intervals, sets and novelty on series.
#pragma once

#include "stillwood/series/predict/novelty.hpp"
#include "stillwood/series/predict/uncertainty.hpp"
