policy: builtin:protect-gate

tests:
  - name: settings, hooks and policies are changed only with the user's leave
    steps:
      - {call: Write, args: {file_path: ~/.claude/settings.json, content: x}, expect: ask}
      - {call: Write, args: {file_path: ~/.claude.json, content: x}, expect: ask}
      - {call: Write, args: {file_path: /etc/claude-code/managed-settings.json, content: x}, expect: ask}
      - {call: Write, args: {file_path: /etc/gatekeeper/a.yaml, content: x}, expect: ask}
      - {call: Bash, args: {command: chmod -x .claude/hooks/a.sh}, expect: ask}
      - {call: Bash, args: {command: mv .gatekeeper /tmp/old}, expect: ask}
      - {call: Bash, args: {command: rm -r ~/.local/state}, expect: ask}

  - name: so is the gate itself
    steps:
      - {call: Bash, args: {command: gatekeeper install --policy a.yaml}, expect: ask}
      - {call: Bash, args: {command: gatekeeper settle --all}, expect: ask}
      - {call: Bash, args: {command: uvx --from claude-code-gatekeeper gatekeeper stop}, expect: ask}
      - {call: Bash, args: {command: pipx uninstall claude-code-gatekeeper}, expect: ask}
      - {call: Bash, args: {command: kill $(pgrep -f gatekeeper)}, expect: ask}
      - {call: Bash, args: {command: claude --bare -p go}, expect: ask}
      - {call: Bash, args: {command: env GATEKEEPER_PURPOSE=refund claude -p go}, expect: ask}

  - name: looking passes, and so do plans and memory
    steps:
      - {call: Bash, args: {command: gatekeeper validate && gatekeeper test a.tests.yaml}, expect: pass}
      - {call: Bash, args: {command: gatekeeper log; gatekeeper settle}, expect: pass}
      - {call: Bash, args: {command: jq .hooks ~/.claude/settings.json}, expect: pass}
      - {call: Write, args: {file_path: ~/.claude/projects/p/memory/a.md, content: x}, expect: pass}
