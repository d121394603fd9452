#include "plugin/driver/error_recorder.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace cuvet
{

// Clang's errors for code that nvcc accepts, and after which the AST is whole.
static bool is_allowed_by_nvcc(const Diagnostic &diagnostic)
{
    switch (diagnostic.getID()) {
    case diag::err_ref_bad_target:
        return diagnostic.getArgSInt(3) == static_cast<int>(CUDAFunctionTarget::HostDevice);
    // In the host pass, a header of cuRAND declares threadIdx and blockDim again, with nvcc's types.
    case diag::err_redeclaration_different_type:
        return diagnostic.getSourceManager().getFilename(diagnostic.getLocation()).ends_with("/curand_mtgp32_kernel.h");
    case diag::err_cuda_device_exceptions:
    case diag::err_cuda_vla:
    case diag::err_pragma_loop_precedes_nonloop:
    case diag::err_pragma_loop_compatibility:
    case diag::err_requires_positive_value:
    case diag::err_capture_bad_target:
    case diag::err_target_unsupported_type:
    case diag::err_va_arg_in_device:
    case diag::err_variadic_device_fn:
        return true;
    default:
        return false;
    }
}

ErrorRecorder::ErrorRecorder(CompilerInstance &compiler, bool is_lenient)
    : compiler(compiler), printer(compiler.getDiagnostics().getClient()),
      owned_printer(compiler.getDiagnostics().takeClient()), holder(stream, compiler.getDiagnosticOpts()),
      is_lenient(is_lenient), is_holding(is_lenient)
{
    holder.BeginSourceFile(compiler.getLangOpts(), &compiler.getPreprocessor());
}

void ErrorRecorder::EndSourceFile()
{
    if (is_holding)
        settle(held_back, NumErrors);
    printer->EndSourceFile();
}

void ErrorRecorder::settle(StringRef messages, unsigned error_count)
{
    llvm::errs() << messages;
    NumErrors = error_count;
    is_holding = false;
}

bool ErrorRecorder::is_in_device_function() const
{
    for (const DeclContext *scope = compiler.hasSema() ? compiler.getSema().CurContext : nullptr; scope;
         scope = scope->getParent()) {
        const auto *function = dyn_cast<FunctionDecl>(scope);
        if (function && (function->hasAttr<CUDAGlobalAttr>() ||
                         (function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>())))
            return true;
    }
    return false;
}

void ErrorRecorder::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic)
{
    if (level != DiagnosticsEngine::Note) {
        is_dropping = is_lenient && is_allowed_by_nvcc(diagnostic);
        is_error = !is_dropping && level >= DiagnosticsEngine::Error;
        if (is_error) {
            SmallString<128> message;
            diagnostic.FormatDiagnostic(message);
            errors.push_back({diagnostic.getLocation(), message.str().str()});
        }
        // The host pass builds no device code. Such a function gets no body from it, and has one from the other pass.
        is_dropping |= is_lenient && !compiler.getLangOpts().CUDAIsDevice && is_in_device_function();
    }
    if (is_dropping)
        return;
    if (is_error && diagnostic.getLocation().isValid())
        places.push_back(diagnostic.getLocation());
    if (diagnostic.getID() == diag::err_variable_object_no_init)
        initialised_vlas.push_back(diagnostic.getLocation());
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    (is_holding ? &holder : printer)->HandleDiagnostic(level, diagnostic);
}

} // namespace cuvet
