#include "plugin/lower/source_map.h"

using namespace clang;

namespace cuvet
{

constexpr size_t MAX_SPELLING_BYTES = 200;

SourceMap::SourceMap(const ASTContext &context, Arena *arena)
    : context(context), sources(context.getSourceManager()), arena(arena)
{
}

const char *SourceMap::keep(StringRef text)
{
    char *copy = static_cast<char *>(arena_alloc(arena, text.size() + 1));
    llvm::copy(text, copy);
    return copy;
}

const char *SourceMap::path(FileID file)
{
    const auto [entry, is_new] = paths.try_emplace(file);
    if (is_new) {
        const OptionalFileEntryRef found = sources.getFileEntryRefForID(file);
        SmallString<256> real;
        if (found && !llvm::sys::fs::real_path(found->getName(), real))
            entry->second = keep(real);
    }
    return entry->second;
}

bool is_header_of_torch(StringRef file)
{
    for (const StringRef folder : {"/ATen/", "/c10/", "/caffe2/", "/torch/", "/pybind11/"})
        for (size_t end = file.find(folder); end != StringRef::npos; end = file.find(folder, end + 1))
            if (llvm::sys::fs::exists(file.take_front(end) +
                                      (folder == "/pybind11/" ? "/pybind11/pybind11.h" : "/ATen/core/TensorBody.h")))
                return true;
    return false;
}

// An extension's build passes the headers of PyTorch and pybind11 with -I, as it does its own.
static bool is_in_library(const SourceManager &sources, SourceLocation at)
{
    return sources.isInSystemHeader(at) || is_header_of_torch(sources.getFilename(at));
}

bool SourceMap::is_system(const Decl *declaration) const
{
    const SourceLocation at = declaration->getLocation();
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (function && function->isImplicit() && function->getBuiltinID())
        return true;
    return at.isInvalid() || is_in_library(sources, sources.getExpansionLoc(at));
}

SourceMap::Bytes SourceMap::bytes(SourceRange tokens) const
{
    SourceLocation first = tokens.getBegin(), last = tokens.getEnd();
    if (first.isInvalid() || last.isInvalid())
        return {};
    SourceLocation first_parameter, last_parameter;
    while (sources.isMacroArgExpansion(first, &first_parameter) && sources.isMacroArgExpansion(last, &last_parameter) &&
           first_parameter == last_parameter) {
        first = sources.getImmediateSpellingLoc(first);
        last = sources.getImmediateSpellingLoc(last);
    }
    const LangOptions &language = context.getLangOpts();
    const SourceLocation begin = sources.getExpansionLoc(first);
    const CharSourceRange last_use = sources.getExpansionRange(last);
    if (is_in_library(sources, begin))
        return {};

    const auto [file, offset] = sources.getDecomposedLoc(begin);
    auto [end_file, end] = sources.getDecomposedLoc(last_use.getEnd());
    if (last_use.isTokenRange())
        end += Lexer::MeasureTokenLength(last_use.getEnd(), sources, language);
    if (end_file != file || end < offset)
        return {file, offset, offset + Lexer::MeasureTokenLength(begin, sources, language), true};
    const bool in_macro = (first.isMacroID() && last.isMacroID() && begin == last_use.getBegin()) ||
                          (first.isMacroID() && !Lexer::isAtStartOfMacroExpansion(first, sources, language)) ||
                          (last.isMacroID() && !Lexer::isAtEndOfMacroExpansion(last, sources, language));
    return {file, offset, end, in_macro};
}

Range SourceMap::range(const Bytes &bytes)
{
    const char *file = bytes.file.isValid() ? path(bytes.file) : nullptr;
    if (!file)
        return {};
    return {file,
            sources.getLineNumber(bytes.file, bytes.begin),
            sources.getColumnNumber(bytes.file, bytes.begin),
            sources.getLineNumber(bytes.file, bytes.end),
            sources.getColumnNumber(bytes.file, bytes.end),
            bytes.in_macro};
}

Range SourceMap::range(SourceRange tokens)
{
    return range(bytes(tokens));
}

Range SourceMap::statement_range(const Stmt *statement)
{
    Bytes found = bytes(statement->getSourceRange());
    if (found.file.isInvalid() || found.end == 0)
        return {};
    const StringRef text = sources.getBufferData(found.file);
    if (text[found.end - 1] != ';') {
        Lexer lexer(sources.getLocForStartOfFile(found.file), context.getLangOpts(), text.begin(),
                    text.begin() + found.end, text.end());
        Token next;
        lexer.LexFromRawLexer(next);
        if (next.is(tok::semi))
            found.end = sources.getFileOffset(next.getEndLoc());
    }
    return range(found);
}

Range SourceMap::declarator_range(const VarDecl *variable)
{
    SourceLocation last = variable->getLocation();
    if (const TypeSourceInfo *written = variable->getTypeSourceInfo())
        for (auto array = written->getTypeLoc().getAsAdjusted<ArrayTypeLoc>(); array;
             array = array.getElementLoc().getAsAdjusted<ArrayTypeLoc>())
            if (array.getRBracketLoc().isValid())
                last = array.getRBracketLoc();
    return range(SourceRange(variable->getLocation(), last));
}

const char *SourceMap::spelling(const Expr *expression)
{
    const Bytes found = bytes(expression->getSourceRange());
    if (found.file.isInvalid())
        return nullptr;
    const StringRef written = sources.getBufferData(found.file).slice(found.begin, found.end);
    if (!found.in_macro && written.size() <= MAX_SPELLING_BYTES && !written.contains('\n'))
        return keep(written);

    std::string printed;
    llvm::raw_string_ostream stream(printed);
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressImplicitBase = true;
    policy.TerseOutput = true;
    expression->printPretty(stream, nullptr, policy, 0, " ");
    return printed.size() <= MAX_SPELLING_BYTES ? keep(printed) : "...";
}

StringRef SourceMap::specifiers(const VarDecl *variable) const
{
    const auto [file, first] = sources.getDecomposedExpansionLoc(variable->getBeginLoc());
    const auto [name_file, name] = sources.getDecomposedExpansionLoc(variable->getLocation());
    if (file.isInvalid() || file != name_file)
        return {};
    const StringRef text = sources.getBufferData(file);
    return text.slice(text.take_front(first).find_last_of("\n;") + 1, name);
}

} // namespace cuvet
