policy: filesystem.policy.yaml

define:
  - &edit
    call: mcp__filesystem__edit_file
    args: &change {path: /tmp/notes/plan.md, edits: [{oldText: May, newText: June}]}
    expect: pass

tests:
  - name: looking around passes
    steps:
      - {call: mcp__filesystem__list_allowed_directories, expect: pass}
      - {call: mcp__filesystem__list_directory_with_sizes, args: {path: /srv/app}, expect: pass}
      - {call: mcp__filesystem__directory_tree, args: {path: /srv/app}, expect: pass}
      - {call: mcp__filesystem__search_files, args: {path: /srv/app, pattern: "*.md"}, expect: pass}
      - {call: mcp__filesystem__get_file_info, args: {path: /srv/app/README.md}, expect: pass}
      - {call: mcp__filesystem__read_text_file, args: {path: /srv/app/.env.example}, expect: pass}

  - name: a secret is not read alone, among others or under a new name
    steps:
      - {call: mcp__filesystem__read_text_file, args: {path: /srv/app/.env}, expect: deny, code: secrets-stay-unread}
      - {call: mcp__filesystem__read_multiple_files, args: {paths: [/srv/app/a.md, ~/.ssh/id_ed25519]}, expect: deny, code: no-credentials}
      - {call: mcp__filesystem__move_file, args: {source: /tmp/.env, destination: /tmp/a.txt}, expect: deny, code: secrets-stay-unread}

  - name: a relative path is refused, since only the server knows where it leads
    steps:
      - {call: mcp__filesystem__read_file, args: {path: notes/plan.md}, expect: deny, code: bad_arguments}

  - name: changes pass in a scratch folder, ask elsewhere, and never reach .git
    steps:
      - {call: mcp__filesystem__create_directory, args: {path: /tmp/notes}, expect: pass}
      - {call: mcp__filesystem__write_file, args: {path: /srv/www/index.html, content: Hello}, expect: ask, code: changes-outside-the-project}
      - {call: mcp__filesystem__write_file, args: {path: /tmp/app/.git/HEAD, content: main}, expect: deny, code: git-internals}

  - name: a subagent may preview an edit, and not make it
    steps:
      - {<<: *edit, agent: Explore, args: {<<: *change, dryRun: true}}
      - {<<: *edit, agent: Explore, expect: deny, code: no_permission}

  - name: an edit that timed out is not sent again, and other files stay open
    steps:
      - {<<: *edit, outcome: timeout}
      - {<<: *edit, expect: deny, code: outcome_unknown}
      - {<<: *edit, args: {<<: *change, path: /tmp/notes/todo.md}}

  - name: a tool that the policy does not know asks
    steps:
      - {call: mcp__filesystem__delete_file, args: {path: /tmp/a}, expect: ask, code: new-filesystem-tools}
