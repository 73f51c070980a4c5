#include "offset.h"
#define SCALED(value) (SCALE * (value) + OFFSET)
