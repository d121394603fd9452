// The plugin's entry.
#include "plugin/module.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

extern "C" {
#include "ir/validate.h"
}

using namespace clang;

namespace cuvet
{
namespace
{
class Writer : public ASTConsumer
{
  public:
    explicit Writer(std::string path) : path(std::move(path))
    {
    }
    void HandleTranslationUnit(ASTContext &context) override
    {
        Arena arena{};
        const IrUnit *unit = ModuleLowering(context, &arena, {[](const char *) { return false; }, {}, false}).lower();
        Error error;
        if (!ir_validate(&unit->module, &error))
            llvm::errs() << error.message << "\n";
        FILE *stream = fopen(path.c_str(), "w");
        ir_print(stream, unit);
        fclose(stream);
    }
    std::string path;
};

class Action : public PluginASTAction
{
    std::string path;
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override
    {
        return std::make_unique<Writer>(path);
    }
    bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &arguments) override
    {
        for (StringRef argument : arguments)
            if (argument.consume_front("ir="))
                path = argument;
        return !path.empty();
    }
    ActionType getActionType() override
    {
        return AddAfterMainAction;
    }
};
const FrontendPluginRegistry::Add<Action> registration("cuvet", "find faults in CUDA programs");
} // namespace
} // namespace cuvet
