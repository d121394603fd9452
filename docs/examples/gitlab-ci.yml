# Add to .gitlab-ci.yml. CUDA_IMAGE is an image with the CUDA toolkit, CMake and cuvet.
cuvet:
  image: $CUDA_IMAGE
  script:
    # Status 1 is allowed below because it means findings, so no other command may end with it.
    - cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON || exit 2
    - cuvet check -p build --format gitlab --html cuvet.html > gl-code-quality-report.json
  allow_failure:
    exit_codes: 1
  artifacts:
    when: always
    paths: [cuvet.html]
    reports:
      codequality: gl-code-quality-report.json
