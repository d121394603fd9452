#include "plugin/driver/input_recorder.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>

using namespace clang;

namespace cuvet
{

InputRecorder::InputRecorder(CompilerInstance &compiler, bool respells, const Blanks &blanks)
    : compiler(compiler), sources(compiler.getSourceManager()), respells(respells), blanks(blanks)
{
    if (const OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID()))
        add_file(*main, false);
}

void InputRecorder::print(FILE *stream, DependenceKind main_kind) const
{
    for (const Input &input : inputs)
        inputs_put(stream, {&input == inputs.data() ? main_kind : input.kind, input.stamp, input.path.c_str()});
}

void InputRecorder::InclusionDirective(SourceLocation at, const Token & /*directive*/, StringRef name, bool is_angled,
                                       CharSourceRange /*range*/, OptionalFileEntryRef file, StringRef /*folder*/,
                                       StringRef /*relative*/, const Module * /*module*/, bool /*is_imported*/,
                                       SrcMgr::CharacteristicKind kind)
{
    add_places_searched(at, name, is_angled);
    if (file)
        add_file(*file, SrcMgr::isSystem(kind));
}

void InputRecorder::HasInclude(SourceLocation at, StringRef name, bool is_angled, OptionalFileEntryRef file,
                               SrcMgr::CharacteristicKind kind)
{
    add_places_searched(at, name, is_angled);
    if (file)
        add_file(*file, SrcMgr::isSystem(kind));
}

void InputRecorder::add_file(FileEntryRef file, bool is_system)
{
    if (!files.insert(&file.getFileEntry()).second)
        return;
    const std::string path = file.getName().str();
    const std::optional<llvm::MemoryBufferRef> buffer =
        is_system ? std::nullopt : sources.getMemoryBufferForFileOrNone(file);
    if (!buffer) {
        inputs.push_back({INPUT_SYSTEM, inputs_stamp_file(INPUT_SYSTEM, path.c_str()), path});
        return;
    }
    // The stamp is of the bytes that are parsed, in case the file changes meanwhile.
    const StringRef text = buffer->getBuffer();
    inputs.push_back({INPUT_USER, inputs_stamp_bytes(text.data(), text.size()), path});
    std::string mended = respells ? respell_for_clang(text) : text.str();
    for (const auto &[begin, end] : blanks.lookup(path))
        for (size_t at = begin; at < end && at < mended.size(); at++)
            if (!llvm::isSpace(mended[at]))
                mended[at] = ' ';
    if (mended != text)
        sources.overrideFileContents(file, llvm::MemoryBuffer::getMemBufferCopy(mended, path));
}

// A header that appears earlier on the search path, or one that was missing, changes the parse too.
void InputRecorder::add_places_searched(SourceLocation at, StringRef name, bool is_angled)
{
    if (sources.isInSystemHeader(at))
        return;
    SmallVector<StringRef> folders;
    const OptionalFileEntryRef includer = sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(at)));
    if (!is_angled && includer)
        folders.push_back(includer->getDir().getName());
    for (const auto group : {frontend::Quoted, frontend::Angled, frontend::System, frontend::ExternCSystem})
        for (const HeaderSearchOptions::Entry &entry : compiler.getHeaderSearchOpts().UserEntries)
            if (entry.Group == group && (!is_angled || group != frontend::Quoted))
                folders.push_back(entry.Path);
    for (const StringRef folder : folders) {
        const std::string path = name.starts_with("/") ? name.str() : (folder + "/" + name).str();
        if (compiler.getFileManager().getOptionalFileRef(path))
            return;
        if (absent.insert(path).second)
            inputs.push_back({INPUT_ABSENT, 0, path});
    }
}

} // namespace cuvet
