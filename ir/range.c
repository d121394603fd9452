#include "ir/range.h"

#include <string.h>

bool range_equal(Range a, Range b)
{
    return a.line == b.line && a.column == b.column && a.end_line == b.end_line && a.end_column == b.end_column &&
           a.file && b.file && !strcmp(a.file, b.file);
}
