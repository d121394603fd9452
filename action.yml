name: cuvet
description: Find faults in CUDA programs, annotate them in the pull request and write a SARIF log.
branding:
  icon: cpu
  color: green

inputs:
  build:
    description: A folder that holds compile_commands.json. Give this, or files, or both.
  files:
    description: The files to check, one path or pattern (such as src/**/*.cu) on each line.
  arguments:
    description: More arguments for `cuvet check`, separated by white space. Compiler flags follow `--`.
  baseline:
    description: An earlier SARIF log. Only findings that it lacks are annotated and fail the step.
  sarif:
    description: Where to write the log.
    default: cuvet.sarif
  html:
    description: Where to write a report to read in a browser.
  annotate:
    description: With false, findings go to the log only.
    default: "true"
  fail-on-findings:
    description: With false, only a file that cannot be analysed fails the step.
    default: "true"
  working-directory:
    description: The folder to run in. The other paths start from it.
    default: .

outputs:
  sarif:
    description: The absolute path of the log; empty when none was written.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    # Inputs travel in the environment, so that the shell never reads them as code.
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        CUVET_INPUT_BUILD: ${{ inputs.build }}
        CUVET_INPUT_FILES: ${{ inputs.files }}
        CUVET_INPUT_ARGUMENTS: ${{ inputs.arguments }}
        CUVET_INPUT_BASELINE: ${{ inputs.baseline }}
        CUVET_INPUT_SARIF: ${{ inputs.sarif }}
        CUVET_INPUT_HTML: ${{ inputs.html }}
        CUVET_INPUT_ANNOTATE: ${{ inputs.annotate }}
        CUVET_INPUT_FAIL: ${{ inputs.fail-on-findings }}
