// All that works on series: fitting, prediction and inspection.
#pragma once

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/series/explain/explanation.hpp"
#include "stillwood/series/explain/importances.hpp"
#include "stillwood/series/fit.hpp"
#include "stillwood/series/pattern_tree/describe_classes.hpp"
#include "stillwood/series/predict/novelty.hpp"
#include "stillwood/series/predict/predict.hpp"
#include "stillwood/series/predict/uncertainty.hpp"
#include "stillwood/series/windows/prototypes.hpp"

#include "stillwood/core/unfused_end.inc"
