version: "2"

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        everywhere:
          deny:
            - { pkg: encoding/json, desc: use github.com/go-json-experiment/json }
            - { pkg: log$, desc: use log/slog }
        product:
          files: ["!$test", "!**/internal/testdb/**", "!**/internal/apitest/**", "!**/test/**", "!**/bench/**"]
          deny:
            - { pkg: github.com/berth/berth/internal/testdb, desc: it is for tests }
            - { pkg: github.com/berth/berth/internal/apitest, desc: it is for tests }
            - { pkg: github.com/testcontainers, desc: it is for tests }
        sql:
          files: ["!$test", "!**/internal/repo/**", "!**/internal/testdb/**", "!**/test/**", "!**/bench/**"]
          deny:
            - { pkg: database, desc: only the repo has SQL }
            - { pkg: github.com/jackc, desc: only the repo has SQL }
            - { pkg: github.com/pressly, desc: only the repo has SQL }
            - { pkg: modernc.org, desc: only the repo has SQL }
        transport:
          files: ["**/internal/domain/**", "**/internal/format/**", "**/internal/engine/**", "**/internal/repo/**", "!$test"]
          deny:
            - { pkg: net/http, desc: only internal/http speaks HTTP }
            - { pkg: github.com/go-chi, desc: only internal/http speaks HTTP }
        domain:
          files: ["**/internal/domain/**", "!$test"]
          list-mode: lax
          allow: [github.com/berth/berth/internal/domain]
          deny:
            - { pkg: github.com/berth/berth, desc: the domain imports only the domain }
            - { pkg: net$, desc: the domain has no I/O }
            - { pkg: os, desc: the domain has no I/O }
            - { pkg: log, desc: the domain has no I/O }
            - { pkg: math/rand, desc: the engine hands in what is random }
            - { pkg: crypto/rand, desc: the engine hands in what is random }
            - { pkg: testing, desc: it is for tests }
        domain-tests:
          files: ["**/internal/domain/**/*_test.go"]
          list-mode: lax
          allow:
            - github.com/berth/berth/internal/domain
            - github.com/berth/berth/internal/format
          deny:
            - { pkg: github.com/berth/berth, desc: domain tests need no server or store }
        format:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/berth/berth/internal/domain
            - github.com/berth/berth/internal/format
          deny:
            - { pkg: github.com/berth/berth, desc: a format imports only formats and the domain }
        engine:
          files: ["**/internal/engine/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/berth/berth/internal/domain
            - github.com/berth/berth/internal/engine
          deny:
            - { pkg: github.com/berth/berth, desc: the engine imports only the domain }
        repo:
          files: ["**/internal/repo/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/berth/berth/internal/domain
            - github.com/berth/berth/internal/repo
            - github.com/berth/berth/migrations
          deny:
            - { pkg: github.com/berth/berth, desc: the repo imports only the domain and the migrations }
        http:
          files: ["**/internal/http/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/berth/berth/internal/domain
            - github.com/berth/berth/internal/engine
            - github.com/berth/berth/internal/format
            - github.com/berth/berth/internal/http
          deny:
            - { pkg: github.com/berth/berth, desc: "HTTP imports only the engine, formats and the domain" }
        client:
          files: ["${config-path}/client/**", "!$test"]
          deny:
            - { pkg: github.com/berth/berth/internal, desc: the SDK imports nothing internal }
        cli:
          files: ["**/cmd/berth/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/berth/berth/client
            - github.com/berth/berth/internal/format
          deny:
            - { pkg: github.com/berth/berth, desc: the command line imports only the SDK and formats }
        examples:
          files: ["**/examples/**", "!$test"]
          list-mode: lax
          allow: [github.com/berth/berth/internal/znode]
          deny:
            - { pkg: github.com/berth/berth/internal, desc: examples drive Berth from outside }
        bench:
          files: ["**/bench/**"]
          list-mode: lax
          allow: [github.com/berth/berth/internal/testdb/cluster]
          deny:
            - { pkg: github.com/berth/berth/internal, desc: benchmarks drive Berth from outside }
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: the engine hands in the time }
        - { pattern: '^uuid\.New(String|Random|V7)?$', msg: the engine hands in what is random }
    gocognit:
      min-complexity: 35
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allow-types-before: "*testing.T,testing.TB" }]
        - name: error-return
        - name: error-strings
        - name: file-length-limit
          arguments: [{ max: 499 }]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
          arguments: [[], [], [{ skip-package-name-checks: true }]]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path-except: internal/domain/
        linters: [forbidigo]
      - path: _test\.go$
        linters: [gocognit, unparam]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/berth/berth]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
