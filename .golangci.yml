version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - nilerr
    - rowserrcheck
    - unconvert
    - usestdlibvars
  exclusions:
    # Leaves out unchecked Close of files that were only read, and printing.
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
