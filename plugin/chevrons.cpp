#include "plugin/chevrons.h"

using llvm::StringRef;

namespace cuvet
{

// The length of three `bracket`s at the start of `text`, with any blanks between them; 0 when they are not there.
static size_t triple_bytes(StringRef text, char bracket)
{
    StringRef rest = text;
    for (int i = 0; i < 3; i++) {
        if (i)
            rest = rest.ltrim(" \t");
        if (!rest.consume_front(StringRef(&bracket, 1)))
            return 0;
    }
    return text.size() - rest.size();
}

std::optional<std::string> join_chevrons(StringRef text)
{
    std::optional<std::string> joined;
    const auto replace = [&](size_t at, size_t length, char bracket) {
        if (length == 3)
            return;
        if (!joined)
            joined = text.str();
        const std::string blanks(length - 3, ' '), brackets(3, bracket);
        joined->replace(at, length, bracket == '<' ? brackets + blanks : blanks + brackets);
    };
    for (size_t open = text.find('<'); open != StringRef::npos; open = text.find('<', open + 1)) {
        const size_t open_bytes = triple_bytes(text.substr(open), '<');
        if (!open_bytes || text.take_front(open).rtrim().ends_with("operator"))
            continue;
        for (size_t close = open + open_bytes; close < text.size() && text[close] != ';'; close++) {
            const size_t close_bytes = triple_bytes(text.substr(close), '>');
            if (close_bytes && text.substr(close + close_bytes).ltrim(" \t\r\n\\").starts_with("(")) {
                replace(open, open_bytes, '<');
                replace(close, close_bytes, '>');
                open = close;
                break;
            }
        }
    }
    return joined;
}

} // namespace cuvet
