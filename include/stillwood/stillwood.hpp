// Stillwood's C++ library. A program that only predicts can include predict/predict.hpp instead.
#pragma once

#include "stillwood/learn/describe_classes.hpp"
#include "stillwood/learn/feature_curve.hpp"
#include "stillwood/learn/fit.hpp"
#include "stillwood/learn/fit_series.hpp"
#include "stillwood/learn/out_of_bag.hpp"
#include "stillwood/learn/prototypes.hpp"
#include "stillwood/model/export_text.hpp"
#include "stillwood/model/format.hpp"
#include "stillwood/model/importances.hpp"
#include "stillwood/predict/predict.hpp"
#include "stillwood/predict/series.hpp"
#include "stillwood/predict/series_importances.hpp"
#include "stillwood/predict/series_stream.hpp"
#include "stillwood/series/piecewise.hpp"
#include "stillwood/variance/study.hpp"
#include "stillwood/version.h"
