/* cgo cannot write const in an export. Without it, the compiler checks each export against
 * its declaration in bayesreg.h. */
#include <stdint.h>
#define const
#include "../bindings/bayesreg.h"
#undef const
