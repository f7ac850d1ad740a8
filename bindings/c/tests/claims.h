/* What the tests claim of each call. */

#include <dps.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOLDS(claim) ((claim) ? (void)0 : (fprintf(stderr, "line %d: %s\n%s\n", __LINE__, #claim, dps_last_error()), exit(1)))
#define OK(call) HOLDS((call) == DPS_OK)
#define FAILS(call, status, text) HOLDS((call) == (status) && strstr(dps_last_error(), text))
