version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    # Each family of packages may import only the families that its rule allows. docs/architecture.md has the picture.
    # Tests are exempt, since they build their input with a whole scan.
    depguard:
      rules:
        base:
          files: ["**/pkg/internal/base/**", "!$test"]
          list-mode: lax
          deny: &internal [{pkg: codemap/pkg/internal, desc: "see the layout in docs/architecture.md"}]
          allow:
            - codemap/pkg/internal/base
        python:
          files: ["**/pkg/internal/python/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
        workspace:
          files: ["**/pkg/internal/workspace/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
        index:
          files: ["**/pkg/internal/index/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
        journal:
          files: ["**/pkg/internal/journal/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/journal
        program:
          files: ["**/pkg/internal/program/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/program
        languages:
          files: ["**/pkg/internal/languages/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/languages
        telemetry:
          files: ["**/pkg/internal/telemetry/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/telemetry
        view:
          files: ["**/pkg/internal/view/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/telemetry
            - codemap/pkg/internal/view
        analysis:
          files: ["**/pkg/internal/analysis/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/program
            - codemap/pkg/internal/telemetry
            - codemap/pkg/internal/view
            - codemap/pkg/internal/analysis
        scan:
          files: ["**/pkg/internal/scan/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/program
            - codemap/pkg/internal/languages
            - codemap/pkg/internal/analysis/coverage
            - codemap/pkg/internal/scan
        query:
          files: ["**/pkg/internal/query/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/journal
            - codemap/pkg/internal/telemetry
            - codemap/pkg/internal/view
            - codemap/pkg/internal/analysis
            - codemap/pkg/internal/query
        rename:
          files: ["**/pkg/internal/rename/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/journal
            - codemap/pkg/internal/view
            - codemap/pkg/internal/analysis
            - codemap/pkg/internal/rename
        agent:
          files: ["**/pkg/internal/agent/**", "!**/agent/mcp/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/python
            - codemap/pkg/internal/workspace
            - codemap/pkg/internal/index
            - codemap/pkg/internal/journal
            - codemap/pkg/internal/telemetry
            - codemap/pkg/internal/agent
        mcp:
          files: ["**/pkg/internal/agent/mcp/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - codemap/pkg/internal/base
            - codemap/pkg/internal/telemetry
            - codemap/pkg/internal/view
            - codemap/pkg/internal/query
            - codemap/pkg/internal/workspace
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
