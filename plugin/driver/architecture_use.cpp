#include "plugin/driver/architecture_use.h"

#include "plugin/lower/library.h"
#include "plugin/lower/source_map.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace cuvet
{

static bool mentions_architecture(StringRef text)
{
    return mentions_any(text, {"__CUDA_ARCH", "NV_IF_", "NV_DISPATCH_TARGET", "PTX_ARCH", "_IS_DEVICE_CODE",
                               "_IS_HOST_CODE", "_CCCL_DEVICE_COMPILATION", "_CCCL_HOST_COMPILATION"});
}

// The toolkit, Clang and PyTorch ask only in device code, and in code that models stand for.
static bool is_of_toolchain(StringRef path)
{
    for (StringRef folder = path; !(folder = llvm::sys::path::parent_path(folder)).empty();)
        if (llvm::sys::fs::exists(folder + "/crt/host_defines.h") ||
            llvm::sys::fs::exists(folder + "/__clang_cuda_runtime_wrapper.h"))
            return true;
    return is_header_of_torch(path);
}

static bool mentions_in_code(StringRef text, const LangOptions &language)
{
    Lexer lexer(SourceLocation(), language, text.begin(), text.begin(), text.end());
    Token token;
    do {
        lexer.LexFromRawLexer(token);
        if (token.is(tok::raw_identifier) && mentions_architecture(token.getRawIdentifier()))
            return true;
    } while (token.isNot(tok::eof));
    return false;
}

bool asks_for_architecture(CompilerInstance &compiler)
{
    if (!compiler.getLangOpts().CUDA)
        return false;
    for (const auto &[definition, is_removed] : compiler.getPreprocessorOpts().Macros)
        if (mentions_architecture(StringRef(definition).split('=').second))
            return true;
    const SourceManager &sources = compiler.getSourceManager();
    for (unsigned i = 0; i < sources.local_sloc_entry_size(); i++) {
        const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(i);
        if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry)
            continue;
        const StringRef text = entry.getFile().getContentCache().getBufferDataIfLoaded().value_or("");
        if (mentions_architecture(text) && !is_of_toolchain(entry.getFile().getName()) &&
            mentions_in_code(text, compiler.getLangOpts()))
            return true;
    }
    return false;
}

} // namespace cuvet
