policy: builtin:filesystem

tests:
  - name: work in the project passes
    steps:
      - {call: mcp__filesystem__read_text_file, args: {path: README.md}, expect: pass}
      - {call: mcp__filesystem__write_file, args: {path: notes.md, content: x}, expect: pass}
      - {call: mcp__filesystem__move_file, args: {source: notes.md, destination: old.md}, expect: pass}

  - name: names may be listed where contents may not be read
    steps:
      - {call: mcp__filesystem__list_directory, args: {path: ~/.ssh}, expect: pass}
      - {call: mcp__filesystem__read_multiple_files, args: {paths: [a.md, ~/.ssh/id_rsa]}, expect: deny}
      - {call: mcp__filesystem__move_file, args: {source: .env, destination: a.txt}, expect: ask, code: secrets}

  - name: a change outside the project asks, as it does through Write
    steps:
      - {call: mcp__filesystem__write_file, args: {path: /srv/a, content: x}, expect: ask, code: outside-project}
      - {call: mcp__filesystem__edit_file, args: {path: /srv/a, edits: [], dryRun: true}, expect: pass}
      - {call: mcp__filesystem__create_directory, args: {path: /srv/b}, expect: ask}
      - {call: mcp__filesystem__write_file, args: {path: .mcp.json, content: x}, expect: ask, code: protect_gate}
