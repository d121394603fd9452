// Prints findings as Clang's own diagnostics.
#ifndef CUVET_PLUGIN_DRIVER_DIAGNOSTICS_H
#define CUVET_PLUGIN_DRIVER_DIAGNOSTICS_H

#include "plugin/clang.h"

extern "C" {
#include "report/log.h"
}

namespace cuvet
{

// The findings and the faulty suppression comments of `log` that `earlier` does not have. Honours -w and -Werror.
void print_news(clang::DiagnosticsEngine &diagnostics, const Log &log, const Log &earlier);

} // namespace cuvet

#endif
