#include "plugin/driver/diagnostics.h"

extern "C" {
#include "report/source.h"
#include "report/text.h"
}

using namespace clang;

namespace cuvet
{
namespace
{

class Printer
{
  public:
    explicit Printer(DiagnosticsEngine &diagnostics)
        : diagnostics(diagnostics), manager(diagnostics.getSourceManager()),
          level(diagnostics.getWarningsAsErrors() ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning)
    {
        sources.arena = &arena;
    }
    Printer(const Printer &) = delete;
    Printer &operator=(const Printer &) = delete;
    ~Printer()
    {
        arena_release(&arena);
    }

    void print(const Finding &finding)
    {
        SmallVector<FixItHint> hints;
        for (const Edit &edit : ArrayRef(finding.fix.items, finding.fix.count))
            if (const SourceFile *file = sources_file(&sources, edit.at.file))
                hints.push_back(FixItHint::CreateReplacement(
                    locate(edit.at), source_spell_endings(&arena, file, edit.at.line, edit.text)));
        emit(level, finding.at, std::string(finding.message) + " [" + finding.rule + "]", hints);
        for (const ArrayRef<Note> notes :
             {ArrayRef<Note>(finding.flow.items, finding.flow.count),
              ArrayRef<Note>(finding.related.items, finding.related.count).take_front(TEXT_CONSEQUENCES)})
            for (const Note &note : notes)
                emit(DiagnosticsEngine::Note, note.at, note.text);
        if (const char *more = text_more_consequences(&arena, &finding))
            emit(DiagnosticsEngine::Note, finding.at, more);
        if (finding.advice)
            emit(DiagnosticsEngine::Note, finding.at, std::string("fix: ") + finding.advice);
    }

    void print(const Note &comment)
    {
        emit(level, comment.at, comment.text);
    }

  private:
    CharSourceRange locate(const Range &at)
    {
        const OptionalFileEntryRef file =
            at.file && at.line ? manager.getFileManager().getOptionalFileRef(at.file) : std::nullopt;
        FileID id = file ? manager.translateFile(*file) : FileID();
        // Only the host pass may have read it, or the job that preprocessed this one's input.
        if (file && id.isInvalid())
            id = manager.createFileID(*file, {}, SrcMgr::C_User);
        if (id.isInvalid())
            return {};
        const SourceLocation begin = manager.translateLineCol(id, at.line, std::max(at.column, 1U));
        return CharSourceRange::getCharRange(
            begin, at.end_line ? manager.translateLineCol(id, at.end_line, std::max(at.end_column, 1U)) : begin);
    }

    void emit(DiagnosticsEngine::Level kind, const Range &at, StringRef text, ArrayRef<FixItHint> hints = {})
    {
        const CharSourceRange range = locate(at);
        diagnostics.Report(range.getBegin(), diagnostics.getCustomDiagID(kind, "%0")) << text << range << hints;
    }

    DiagnosticsEngine &diagnostics;
    SourceManager &manager;
    const DiagnosticsEngine::Level level;
    Arena arena{};
    Sources sources{};
};

} // namespace

void print_news(DiagnosticsEngine &diagnostics, const Log &log, const Log &earlier)
{
    if (diagnostics.getIgnoreAllWarnings())
        return;
    Printer printer(diagnostics);
    for (const Finding &finding : ArrayRef(log.results.findings.items, log.results.findings.count))
        if (llvm::none_of(ArrayRef(earlier.results.findings.items, earlier.results.findings.count),
                          [&](const Finding &old) {
                              return range_order(old.at, finding.at) == 0 && text_order(old.rule, finding.rule) == 0;
                          }))
            printer.print(finding);
    for (const Note &comment : ArrayRef(log.comments.items, log.comments.count))
        if (llvm::none_of(ArrayRef(earlier.comments.items, earlier.comments.count),
                          [&](const Note &old) { return range_order(old.at, comment.at) == 0; }))
            printer.print(comment);
}

} // namespace cuvet
