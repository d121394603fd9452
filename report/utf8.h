// Source files may hold any bytes, and JSON only UTF-8. Each byte that is not UTF-8 counts as one U+FFFD.
#ifndef CUVET_REPORT_UTF8_H
#define CUVET_REPORT_UTF8_H

#include "ir/arena.h"

#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xFFFD, UTF16_LAST_SINGLE = 0xFFFF };

// The character at `*cursor`, which moves past it. The text has a NUL somewhere after it.
uint32_t utf8_next(const char **cursor);
// `text` itself when it is UTF-8, and else a mended copy.
const char *utf8_clean(Arena *arena, const char *text);

#endif
