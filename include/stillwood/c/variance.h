/* Bias/variance decompositions. */
#ifndef STILLWOOD_C_VARIANCE_H
#define STILLWOOD_C_VARIANCE_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

STILLWOOD_END_C

#endif
