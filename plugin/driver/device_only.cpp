#include "plugin/driver/device_only.h"

#include "plugin/lower/library.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace cuvet
{
namespace
{

// A token, whether or not the preprocessor skipped it.
struct Word {
    StringRef text;
    StringRef directive;        // that it is part of, such as "define"; empty in code
    bool is_directive = false;  // it is that directive's name
    const Stmt *body = nullptr; // of the device function around it
};

using Words = ArrayRef<Word>;

struct Body {
    const char *first, *last;
    const Stmt *statement;
};

// A constant expression, or a type that is deduced, can carry a body's choices to the host.
bool keeps_to_device(const FunctionDecl *function)
{
    return (function->hasAttr<CUDAGlobalAttr>() || function->hasAttr<CUDADeviceAttr>()) &&
           !function->hasAttr<CUDAHostAttr>() && !function->isConstexpr() &&
           !function->getDeclaredReturnType()->getContainedAutoType();
}

void find_bodies(const SourceManager &sources, const DeclContext *scope, std::vector<Body> &found)
{
    for (const Decl *declaration : scope->noload_decls()) {
        if (const auto *pattern = dyn_cast<TemplateDecl>(declaration))
            declaration = pattern->getTemplatedDecl();
        if (isa_and_present<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration))
            find_bodies(sources, cast<DeclContext>(declaration), found);
        const auto *function = dyn_cast_if_present<FunctionDecl>(declaration);
        const Stmt *body = function && function->doesThisDeclarationHaveABody() && keeps_to_device(function)
                               ? function->getBody()
                               : nullptr;
        if (body && body->getBeginLoc().isFileID() && body->getEndLoc().isFileID() &&
            sources.isWrittenInSameFile(body->getBeginLoc(), body->getEndLoc()))
            found.push_back(
                {sources.getCharacterData(body->getBeginLoc()), sources.getCharacterData(body->getEndLoc()), body});
    }
}

std::vector<Word> words_of(const CompilerInstance &compiler, FileID file, ArrayRef<Body> bodies)
{
    const SourceManager &sources = compiler.getSourceManager();
    Lexer lexer(file, sources.getBufferOrFake(file), sources, compiler.getLangOpts());
    std::vector<Word> words;
    StringRef directive;
    Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
        Word word;
        word.text = {lexer.getBufferLocation() - token.getLength(), token.getLength()};
        word.is_directive = !token.isAtStartOfLine() && directive == "#";
        directive = word.is_directive          ? word.text
                    : !token.isAtStartOfLine() ? directive
                    : token.is(tok::hash)      ? "#"
                                               : "";
        word.directive = directive;
        const Body *next = llvm::partition_point(bodies, [&](Body body) { return body.last < word.text.data(); });
        word.body = next != bodies.end() && next->first <= word.text.data() ? next->statement : nullptr;
        words.push_back(word);
    }
    return words;
}

bool opens(const Word &word)
{
    return word.is_directive && word.text.starts_with("if");
}

bool closes(const Word &word)
{
    return word.is_directive && word.text == "endif";
}

class Search
{
  public:
    Search(Preprocessor &preprocessor, llvm::function_ref<bool(StringRef)> is_wanted)
        : preprocessor(preprocessor), is_wanted(is_wanted)
    {
    }

    bool accepts(Words words)
    {
        for (size_t i = 0; i < words.size(); i++)
            if ((is_wanted(words[i].text) || derived.contains(words[i].text)) && !accepts_use(words, i))
                return false;
        return true;
    }

    llvm::StringSet<> derived; // the macros whose meaning depends on the wanted ones

  private:
    bool accepts_use(Words words, size_t at)
    {
        const StringRef directive = words[at].directive;
        if (directive.starts_with("if") || directive.starts_with("elif"))
            return accepts_branches(branches_from(words, at));
        if (directive != "define")
            return words[at].body || directive == "undef" || directive == "error" || directive == "warning" ||
                   is_in_launch_bounds(words, at);
        while (!words[at].is_directive)
            at--;
        if (at + 1 < words.size())
            derived.insert(words[at + 1].text);
        return true;
    }

    static bool is_in_launch_bounds(Words words, size_t at)
    {
        for (int closed = 0; at && !is_one_of(words[at].text, {";", "{", "}"}); at--) {
            closed += (words[at].text == ")") - (words[at].text == "(");
            if (closed < 0 && words[at - 1].text == "__launch_bounds__")
                return true;
            closed = std::max(closed, 0);
        }
        return false;
    }

    // From a word of a test to its #endif.
    static Words branches_from(Words words, size_t at)
    {
        size_t end = at;
        for (int depth = 1; depth && end + 1 < words.size();) {
            end++;
            depth += opens(words[end]) - closes(words[end]);
        }
        return words.slice(at, end + 1 - at);
    }

    bool accepts_branches(Words words)
    {
        const bool is_in_body = words.front().body && words.front().body == words.back().body;
        for (size_t i = 0; i < words.size(); i++) {
            const Word &word = words[i];
            if (word.is_directive && is_one_of(word.text, {"define", "undef"}) && i + 1 < words.size())
                derived.insert(words[i + 1].text);
            const bool brings_code =
                word.is_directive && (word.text.starts_with("include") || (!is_in_body && word.text == "pragma"));
            if (brings_code || (word.directive.empty() && !is_in_body && !pass_device_function(words, i)))
                return false;
        }
        return true;
    }

    // By its text, since it may have been skipped. Leaves `at` on the closing brace.
    bool pass_device_function(Words words, size_t &at) const
    {
        bool is_device = false;
        for (; at < words.size() && words[at].text != "{"; at++) {
            const StringRef text = words[at].text;
            const bool is_own_macro = !text.starts_with("__") && preprocessor.isMacroDefined(text);
            if (is_own_macro || !words[at].directive.empty() ||
                is_one_of(text, {";", "=", "}", "~", "__host__", "__global__", "constexpr", "auto", "virtual"}))
                return false;
            is_device |= text == "__device__";
        }
        if (!is_device || words[at - 1].text != ")")
            return false;
        for (int depth = 0; at < words.size() && (words[at].directive.empty() || is_harmless(words[at])); at++) {
            depth += (words[at].text == "{") - (words[at].text == "}");
            if (!depth)
                return true;
        }
        return false;
    }

    static bool is_harmless(const Word &word)
    {
        return word.directive == "#" || word.directive == "pragma";
    }

    Preprocessor &preprocessor;
    const llvm::function_ref<bool(StringRef)> is_wanted;
};

// Whether ## could make the name from two or more of the words.
bool can_be_pasted(StringRef name, const llvm::DenseSet<StringRef> &words)
{
    SmallVector<size_t> ends{0};
    for (size_t end = 1; end <= name.size(); end++)
        if (llvm::any_of(ends, [&](size_t start) {
                return end - start < name.size() && words.contains(name.slice(start, end));
            }))
            ends.push_back(end);
    return ends.back() == name.size();
}

} // namespace

bool shape_only_device_code(CompilerInstance &compiler, ArrayRef<FileID> files, ArrayRef<StringRef> other_texts,
                            llvm::function_ref<bool(StringRef)> is_wanted)
{
    std::vector<Body> bodies;
    find_bodies(compiler.getSourceManager(), compiler.getASTContext().getTranslationUnitDecl(), bodies);
    llvm::sort(bodies, [](Body left, Body right) { return left.first < right.first; });
    std::vector<std::vector<Word>> texts;
    Search search(compiler.getPreprocessor(), is_wanted);
    for (const FileID file : files)
        if (!search.accepts(texts.emplace_back(words_of(compiler, file, bodies))))
            return false;
    for (size_t known = 0; known != search.derived.size();) {
        known = search.derived.size();
        if (!llvm::all_of(texts, [&](Words words) { return search.accepts(words); }))
            return false;
    }
    llvm::DenseSet<StringRef> pieces;
    for (const Words words : texts)
        for (const Word &word : words)
            pieces.insert(word.text);
    return llvm::none_of(search.derived.keys(), [&](StringRef name) {
        return can_be_pasted(name, pieces) ||
               llvm::any_of(other_texts, [&](StringRef text) { return text.contains(name); });
    });
}

} // namespace cuvet
