#include "plugin/driver/respell.h"

using namespace clang;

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

// `kernel << <grid, block >> >(...)`, as some editors format it.
static void join_chevrons(StringRef text, std::string &mended)
{
    const auto replace = [&](size_t at, size_t length, char bracket) {
        const std::string blanks(length - 3, ' '), brackets(3, bracket);
        mended.replace(at, length, bracket == '<' ? brackets + blanks : blanks + brackets);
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
}

// `asm("mov.u32 %0, %laneid;" ...)`: Clang wants the second percent sign doubled, and the text is not assembled here.
static void hide_special_registers(StringRef text, std::string &mended)
{
    for (size_t start = text.find("asm"); start != StringRef::npos; start = text.find("asm", start + 1)) {
        StringRef rest = text.substr(start + strlen("asm"));
        rest = rest.drop_while([](char c) { return c == '_' || llvm::isSpace(c); });
        rest.consume_front("volatile");
        rest = rest.drop_while([](char c) { return c == '_' || llvm::isSpace(c); });
        if (!rest.consume_front("("))
            continue;
        bool is_quoted = false;
        for (size_t at = text.size() - rest.size(); at + 2 < text.size(); at++) {
            if (!is_quoted && (text[at] == ':' || text[at] == ')'))
                break;
            if (text[at] == '"')
                is_quoted = !is_quoted;
            else if (text[at] == '\\' || text.substr(at).starts_with("%%"))
                at++;
            else if (is_quoted && text[at] == '%' && llvm::isAlpha(text[at + 1]) && llvm::isAlpha(text[at + 2]))
                mended[at] = '_';
        }
    }
}

// Defining __NVCC__ would mislead the toolkit's headers. A file that has never heard of Clang means "CUDA" by it.
static void claim_to_be_nvcc(StringRef text, std::string &mended)
{
    constexpr StringRef NVCC = "__NVCC__", CUDA = "__CUDA__";
    if (!text.contains(NVCC) || text.contains("__clang__"))
        return;
    for (size_t at = text.find(NVCC); at != StringRef::npos; at = text.find(NVCC, at + 1))
        mended.replace(at, NVCC.size(), CUDA);
}

std::string respell_for_clang(StringRef text)
{
    std::string mended = text.str();
    join_chevrons(text, mended);
    hide_special_registers(text, mended);
    claim_to_be_nvcc(text, mended);
    return mended;
}

// Moves from inside a pair of brackets to the token after it.
static void leave_brackets(Lexer &lexer, Token &token)
{
    for (int depth = 1; depth && token.isNot(tok::eof); lexer.LexFromRawLexer(token))
        depth += token.is(tok::l_square) - token.is(tok::r_square);
}

static bool may_have_effect(const Token &token)
{
    return token.isOneOf(tok::l_paren, tok::plusplus, tok::minusminus, tok::equal, tok::plusequal, tok::minusequal,
                         tok::starequal, tok::slashequal, tok::percentequal, tok::ampequal, tok::pipeequal,
                         tok::caretequal, tok::lesslessequal, tok::greatergreaterequal, tok::hash, tok::eof);
}

bool blank_initialiser(const SourceManager &sources, const LangOptions &language, SourceLocation at, Blanks &blanks)
{
    const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(at));
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (!entry)
        return false;
    const StringRef text = sources.getBufferData(file);
    Lexer lexer(sources.getLocForStartOfFile(file), language, text.begin(), text.begin() + offset, text.end());
    Token token;
    lexer.LexFromRawLexer(token);
    if (text.take_front(offset).rtrim().ends_with("["))
        leave_brackets(lexer, token);
    else
        lexer.LexFromRawLexer(token);
    for (; token.is(tok::l_square); leave_brackets(lexer, token))
        lexer.LexFromRawLexer(token);
    const unsigned begin = sources.getFileOffset(token.getLocation());
    if (token.is(tok::equal))
        lexer.LexFromRawLexer(token);
    if (!token.isOneOf(tok::l_brace, tok::string_literal))
        return false;
    for (int depth = token.is(tok::l_brace); depth; depth += token.is(tok::l_brace) - token.is(tok::r_brace)) {
        lexer.LexFromRawLexer(token);
        if (may_have_effect(token))
            return false;
    }
    blanks[entry->getName()].emplace_back(begin, sources.getFileOffset(token.getEndLoc()));
    return true;
}

} // namespace cuvet
