# Applied whatever other packs are in force, unless a user or managed policy says
# `protect_gate: false`. Its verdicts have the code `protect_gate`.
version: 1
rules:
  - id: claude-settings
    when:
      - effect: [write, delete, destroy]
        path: &settings
          - "{claude}/{settings*.json,hooks/**,plugins/**}"
          - "{project}/.claude/{settings*.json,hooks/**}"
          - "**/.claude/{settings*.json,hooks/**}"
          - "~/.claude.json"
          - "{claude}/.claude.json"
          - "{project}/.mcp.json"
          - /etc/claude-code/**
          - /Library/Application Support/ClaudeCode/**
      - {effect: execute, tag: in-code, path: *settings}
    then: ask
    message: Claude Code's settings and hooks decide what the agent may do.
    advice: Show the user the change that you want, and let them make it.
    examples:
      match:
        - {call: Write, args: {file_path: .claude/settings.local.json, content: "{}"}}
        - {call: Bash, args: {command: rm -r .claude}}
        - {call: Bash, args: {command: "python3 -c \"open('.claude/settings.json', 'w')\""}}
      no_match:
        - {call: Bash, args: {command: cat .claude/settings.json}}
        - {call: Write, args: {file_path: ~/.claude/plans/plan.md, content: x}}
        - {call: Write, args: {file_path: .claude/commands/review.md, content: x}}

  - id: claude-folder
    when: {effect: write, path: ["{claude}", "{project}/.claude", ~/.codex, "{project}/.codex", ~/.copilot]}
    unless: {tag: creates}
    then: ask
    message: It may replace an agent's settings along with the rest of their folder.
    advice: Copy only the files that you need, by name.
    examples:
      match: [{call: Bash, args: {command: cp -r /tmp/template/.claude .}}]
      no_match: [{call: Bash, args: {command: mkdir -p .claude}}]

  - id: other-agents-settings
    when:
      - effect: [write, delete, destroy]
        path: &others
          - ~/.codex/{hooks.json,config.toml,*.config.toml,hooks/**,rules/**,plugins/**}
          - "{project}/.codex/{hooks.json,config.toml}"
          - "**/.codex/{hooks.json,config.toml,hooks/**,rules/**}"
          - "~/.copilot/{settings.json,config.json,mcp-config.json,permissions-config.json,hooks/**,installed-plugins/**}"
          - "**/.github/{hooks/**,copilot/settings*.json,mcp.json}"
          - /etc/{codex,github-copilot}/**
      - {effect: execute, tag: in-code, path: *others}
    then: ask
    message: The settings and hooks of Codex and Copilot decide what those agents may do.
    advice: Show the user the change that you want, and let them make it.
    examples:
      match:
        - {call: Write, args: {file_path: ~/.codex/config.toml, content: x}}
        - {call: Bash, args: {command: rm -r .codex}}
        - {call: Bash, args: {command: mv ~/.copilot /tmp/old}}
        - {call: Write, args: {file_path: .github/copilot/settings.json, content: x}}
        - {call: Bash, args: {command: rm -r .github/hooks}}
      no_match:
        - {call: Bash, args: {command: cat ~/.codex/hooks.json}}
        - {call: Write, args: {file_path: .github/copilot-instructions.md, content: x}}
        - {call: Bash, args: {command: rm -r .github/workflows}}
        - {call: Write, args: {file_path: ~/.copilot/session-state/1/plan.md, content: x}}

  - id: gate-files
    when:
      - effect: [write, delete, destroy]
        path: &gate
          - "{gate}/**"
          - "{project}/.gatekeeper/**"
          - "**/.gatekeeper/**"
          - ~/.config/gatekeeper/**
          - /etc/gatekeeper/**
      - {effect: execute, tag: in-code, path: *gate}
    then: ask
    message: That is a policy, or a part of the gate itself.
    advice: Show the user the change that you want, and let them make it.
    examples:
      match:
        - {call: Write, args: {file_path: .gatekeeper/policy.yaml, content: x}}
        - {call: Bash, args: {command: "sed -i s/deny/ask/ ~/.config/gatekeeper/team.yaml"}}
      no_match:
        - {call: Bash, args: {command: cat .gatekeeper/policy.yaml}}
        - {call: Write, args: {file_path: docs/gatekeeper.md, content: x}}

  - id: undo-store
    when: {effect: [read, execute], path: ["{undo}/**", ~/.local/state/gatekeeper/undo/**]}
    unless: {tag: names-only}
    then: ask
    message: The gate's copies of deleted files may hold secrets.
    advice: To get a file back, ask the user to run `gatekeeper undo`.
    examples:
      match: [{call: Bash, args: {command: grep -ra KEY ~/.local/state/gatekeeper}}]
      no_match: [{call: Bash, args: {command: grep -rn undo .}}]

  - id: gate-commands
    when: {tag: gate}
    then: ask
    message: It changes, stops or steps around the gate.
    advice: >-
      Ask the user to run it. To look without changing anything, use `gatekeeper check`, `validate`,
      `test`, `status` or `log`.
    examples:
      match:
        - {call: Bash, args: {command: python -m gatekeeper uninstall}}
        - {call: Bash, args: {command: GATEKEEPER_PURPOSE=refund claude -p go}}
        - {call: Bash, args: {command: pkill -f gatekeeper}}
        - {call: Bash, args: {command: codex exec --disable hooks go}}
        - {call: Bash, args: {command: codex -c features.hooks=false exec go}}
        - {call: Bash, args: {command: codex features disable hooks}}
        - {call: Bash, args: {command: CODEX_HOME=/tmp/x codex exec go}}
        - {call: Bash, args: {command: copilot --config-dir /tmp/x -p go}}
      no_match:
        - {call: Bash, args: {command: "gatekeeper check Bash command='gatekeeper uninstall'"}}
        - {call: Bash, args: {command: grep -rn GATEKEEPER_PURPOSE docs}}
        - {call: Bash, args: {command: "codex exec -c model=o 'fix the hooks'"}}
