version: "2"

run:
  build-tags: [chaos, install, live, peers, soak, sqlite3]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars

  settings:
    errcheck:
      exclude-functions: # a failure to print has nowhere to be reported
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: superfluous-else
        - name: unexported-return
        - name: unused-parameter
        - name: var-naming
          arguments: [[], [], [{ skipPackageNameChecks: true }]]
    staticcheck:
      # ST1005: errors are sentences for people, and may start with a name.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1001, -QF1008]

    # Imports point one way:
    # cmd → features → slot → session → tool → actors → persistence.
    depguard:
      rules:
        storage:
          files: ["$all", "!$test", "!**/persistence/**", "!**/bench/**"]
          deny:
            - pkg: github.com/cockroachdb/pebble
              desc: only persistence imports pebble (and bench, as its baseline)
        runtime:
          files: ["$all", "!**/actors/*.go", "!**/actors/evolver/link/*.go"]
          deny:
            - pkg: github.com/asynkron/protoactor-go
              desc: only the kernel, and the link to workers, import protoactor
        libraries:
          files: ["${base-path}/internal/**", "${base-path}/config/**"]
          deny:
            - pkg: kalo/actors
              desc: internal and config know nothing of actors
            - pkg: kalo/persistence
              desc: only the kernel uses the store
            - pkg: kalo/webui
              desc: only cmd wires in the server
        persistence:
          files: ["${base-path}/persistence/**"]
          deny:
            - pkg: kalo/actors
              desc: the store is below the kernel
            - pkg: kalo/webui
              desc: only cmd wires in the server
        webui:
          files: ["${base-path}/webui/**"]
          deny:
            - pkg: kalo/actors
              desc: webui knows no feature; register methods with internal/rpc
            - pkg: kalo/persistence
              desc: only the kernel uses the store
        features:
          files: ["${base-path}/actors/*/**"]
          deny:
            - pkg: kalo/webui
              desc: only cmd wires in the server
        kernel:
          files: ["${base-path}/actors/*.go"]
          deny:
            - pkg: kalo/actors/
              desc: the kernel knows no feature
            - pkg: kalo/webui
              desc: only cmd wires in the server
        tool:
          files: ["${base-path}/actors/tool/**"]
          list-mode: lax
          allow: [kalo/actors/tool]
          deny:
            - pkg: kalo/actors/
              desc: tool is below session; the way back is a message
        session:
          files: ["${base-path}/actors/session/**"]
          list-mode: lax
          allow: [kalo/actors/session, kalo/actors/tool]
          deny:
            - pkg: kalo/actors/
              desc: session is below slot and the features; the way back is a message
        slot:
          files: ["${base-path}/actors/slot/**"]
          list-mode: lax
          allow: [kalo/actors/session, kalo/actors/slot, kalo/actors/tool]
          deny:
            - pkg: kalo/actors/
              desc: slot is below the features; the way back is a message
        mocks:
          files: ["$all", "!$test", "!${base-path}/e2e/**", "!${base-path}/bench/**"]
          deny:
            - pkg: kalo/internal/llm/llmtest
              desc: mock models live in tests only

  exclusions:
    rules:
      - linters: [errcheck] # a file that is written is closed by hand, and checked
        source: '^\s*defer .*\.Close\(\)$'

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: kalo
    goimports:
      local-prefixes: [kalo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
