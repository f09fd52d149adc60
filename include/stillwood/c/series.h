/* Time series. */
#ifndef STILLWOOD_C_SERIES_H
#define STILLWOOD_C_SERIES_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

STILLWOOD_END_C

#endif
