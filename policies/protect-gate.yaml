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
    when: {effect: write, path: ["{claude}", "{project}/.claude"]}
    unless: {tag: creates}
    then: ask
    message: It may replace Claude Code's settings along with the rest of their folder.
    advice: Copy only the files that you need, by name.
    examples:
      match: [{call: Bash, args: {command: cp -r /tmp/template/.claude .}}]
      no_match: [{call: Bash, args: {command: mkdir -p .claude}}]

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
      no_match:
        - {call: Bash, args: {command: "gatekeeper check Bash command='gatekeeper uninstall'"}}
        - {call: Bash, args: {command: grep -rn GATEKEEPER_PURPOSE docs}}
