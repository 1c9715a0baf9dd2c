version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - nilerr
    - unconvert
    - wastedassign
  exclusions:
    rules:
      # X is the name of a matrix, even at the start of a message.
      - linters: [staticcheck]
        text: ST1005
        source: '"X '
      # avo's generators are written with dot imports.
      - linters: [staticcheck]
        text: ST1001
        source: mmcloughlin/avo

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
