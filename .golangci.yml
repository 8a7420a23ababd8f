version: "2"
run:
  build-tags: [webkit2_41, window, agents, bench]
linters:
  enable: [bodyclose, depguard, errorlint, exhaustive, forbidigo, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    exhaustive:
      default-signifies-exhaustive: true
    misspell:
      ignore-rules: [cancelled, labelled]
    depguard:
      rules:
        agents-door:
          files: ["**/backend/socket/**", "**/backend/gateway/**", "!$test"]
          deny:
            - { pkg: byleave/backend/service, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/rules, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/org, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/store, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/account, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/settings, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/desktop, desc: "the agents' side may only ask and tighten" }
            - { pkg: byleave/backend/terminal, desc: "the agents' side may only ask and tighten" }
        small-client:
          files: ["**/backend/cmd/byleave/**", "**/backend/agent/**", "**/backend/client/**", "**/backend/action/**", "!$test"]
          list-mode: lax
          allow: [byleave/backend/action, byleave/backend/client, byleave/backend/agent]
          deny:
            - { pkg: byleave/, desc: "the client starts for every tool call, and holds no policy" }
        one-wails-package:
          files: ["**/backend/**"]
          deny:
            - { pkg: github.com/wailsapp, desc: "only main.go and app.go import Wails" }
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^gate\.(Desk|New)\b', msg: "only the person's side may answer and loosen" }
        - { pattern: '^rules\.(Book|Open)\b', msg: "only the person's side may change rules, choices and modes" }
        - { pattern: '^rewind\.Rewinder\b', msg: "the agents' side may only propose an undo" }
        - { pattern: '^audit\.(Log|Open)\b', msg: "the agents' side reads the log through audit.Reader" }
        - { pattern: '^store\.Tx\.(SaveRoutine|SetChatMode|UpdateConnector|AddChoice|RemoveRule)$', msg: "only the person's side may loosen" }
        - { pattern: '^connector\.(Manager|NewManager)\b', msg: "the agents' side gets connectors through its own narrow interface" }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - { linters: [forbidigo], path-except: "backend/(socket|gateway|assistant)/" }
      - { linters: [forbidigo], path: _test\.go }
      # Agents still set log levels, and a gateway carries what they send.
      - { linters: [staticcheck], text: "MetaKeyLogLevel is deprecated" }
formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]
