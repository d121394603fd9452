- id: cuvet
  name: cuvet
  description: Find faults in the CUDA files that a commit changes. Needs cuvet on PATH.
  entry: cuvet check
  language: system
  files: \.cu$
  # Files that are named together are linked, so one process gets them all.
  require_serial: true
