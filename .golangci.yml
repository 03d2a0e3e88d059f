version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gochecksumtype
    - gocritic
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gochecksumtype:
      default-signifies-exhaustive: false
    lll:
      line-length: 120
      tab-width: 4
    errcheck:
      exclude-functions:
        # Tables and buffers report a failed write when they are flushed.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
  exclusions:
    rules:
      # A struct tag cannot span lines.
      - linters: [lll]
        source: '`[^`]*help:"[^`]*`$'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
