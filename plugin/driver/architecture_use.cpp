#include "plugin/driver/architecture_use.h"

#include "plugin/driver/device_only.h"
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

ArchitectureUse architecture_use_of(CompilerInstance &compiler)
{
    if (!compiler.getLangOpts().CUDA)
        return ArchitectureUse::NONE;
    SmallVector<StringRef> others;
    for (const auto &[definition, is_removed] : compiler.getPreprocessorOpts().Macros)
        if (mentions_architecture(others.emplace_back(StringRef(definition).split('=').second)))
            return ArchitectureUse::ANYWHERE;
    const SourceManager &sources = compiler.getSourceManager();
    SmallVector<FileID> own;
    bool is_asked = false;
    for (unsigned i = 0; i < sources.local_sloc_entry_size(); i++) {
        const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(i);
        if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry)
            continue;
        const bool is_system = SrcMgr::isSystem(entry.getFile().getFileCharacteristic());
        const StringRef text = entry.getFile().getContentCache().getBufferDataIfLoaded().value_or("");
        const bool asks = mentions_architecture(text) && !is_of_toolchain(entry.getFile().getName()) &&
                          mentions_in_code(text, compiler.getLangOpts());
        if (asks && is_system)
            return ArchitectureUse::ANYWHERE;
        is_asked |= asks;
        if (is_system)
            others.push_back(text);
        else
            own.push_back(sources.getFileID(SourceLocation::getFromRawEncoding(entry.getOffset())));
    }
    if (!is_asked)
        return ArchitectureUse::NONE;
    return compiler.getLangOpts().CUDAIsDevice && shape_only_device_code(compiler, own, others, mentions_architecture)
               ? ArchitectureUse::IN_DEVICE_CODE
               : ArchitectureUse::ANYWHERE;
}

} // namespace cuvet
