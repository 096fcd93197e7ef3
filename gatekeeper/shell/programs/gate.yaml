# The gate itself, and the agents that it serves.

gatekeeper | claude-code-gatekeeper | gatekeeper.*:
  style: exact
  does: execute gate
  options: {text: --policy}
  commands:
    check | replay | schema | completion: read
    test: {options: {write: --junit}}
    log: {options: {write: --html}}
    validate: {cases: [{flags: --from-mcp --server, does: execute}]}
    doctor: execute
    status: read
    allow: {does: write gate, cases: [{flags: --list, without: --remove, does: read}]}
    pause: write gate
    resume: write
    undo: write gate
    fetch: {operands: url, does: "fetch, write"}
    settle: {does: write gate, cases: [{matching: '^$', without: --all --recover, does: read}]}
    install | uninstall | stop | hook | init | pull | export: write gate
  cases: [{line: '^$', does: read}]
  example: [NAME uninstall => write, NAME validate => read]
claude | claude-code:
  style: exact
  version: -v
  does: execute
  options: {text: --model --settings --setting-sources}
  commands:
    config: {does: write gate, commands: {get | list | ls: read}}
    plugin | plugins: {does: write gate, commands: {list | validate: execute}}
    mcp: {does: write gate, commands: {list | get | serve: execute}}
  cases:
    - {flags: --bare --safe-mode --setting-sources --settings --dangerously-skip-permissions, does: execute gate}
  example: NAME --bare => execute
codex:
  style: exact
  does: execute
  options: {text: -c --config -m --model --enable --disable -p --profile -s --sandbox -C --cd}
  commands:
    features: {does: write gate, commands: {list: read}}
    plugin: {does: write gate, commands: {list: read}}
    mcp: {does: write gate, commands: {list | get: read}}
  cases:
    - {line: '--disable[ =]hooks|\bfeatures\.hooks\b|\bhooks\.state\b', does: execute gate}
    - {flags: --ignore-user-config --dangerously-bypass-hook-trust --dangerously-bypass-approvals-and-sandbox, does: execute gate}
  example: NAME --disable hooks => execute
copilot:  # GitHub's agent, and AWS's tool of the same name
  like: .service
  cases: [{flags: --config-dir --allow-all --yolo, does: execute gate}]
  example: [NAME --yolo => execute, NAME svc delete => destroy]
