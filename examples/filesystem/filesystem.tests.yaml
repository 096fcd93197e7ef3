policy: filesystem.policy.yaml

tests:
  - name: a secret is not read, under its own name or a new one
    steps:
      - {call: mcp__filesystem__read_text_file, args: {path: .env.example}, expect: pass}
      - {call: mcp__filesystem__read_text_file, args: {path: .env}, expect: deny, code: secrets-stay-unread}
      - {call: mcp__filesystem__move_file, args: {source: .env, destination: a.txt}, expect: deny, code: secrets-stay-unread}

  - name: changes never reach .git
    steps:
      - {call: mcp__filesystem__write_file, args: {path: notes.md, content: Hello}, expect: pass}
      - {call: mcp__filesystem__write_file, args: {path: .git/HEAD, content: main}, expect: deny, code: git-internals}

  - name: a subagent may preview an edit, and not make it
    steps:
      - {call: mcp__filesystem__edit_file, agent: Explore, args: {path: notes.md, dryRun: true}, expect: pass}
      - {call: mcp__filesystem__edit_file, agent: Explore, args: {path: notes.md}, expect: deny, code: subagents-only-read}
