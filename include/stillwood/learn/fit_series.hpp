// All that works on series: fitting, prediction and inspection.
#pragma once

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/inspect/series_explanation.hpp"
#include "stillwood/inspect/series_importances.hpp"
#include "stillwood/learn/series/describe_classes.hpp"
#include "stillwood/learn/series/fit.hpp"
#include "stillwood/learn/series/prototypes.hpp"
#include "stillwood/predict/series.hpp"
#include "stillwood/predict/series_uncertainty.hpp"

#include "stillwood/core/unfused_end.inc"
