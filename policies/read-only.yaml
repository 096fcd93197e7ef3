# builtin:read-only is for review and research: the agent may look, and change nothing.
version: 1
extends: [builtin:coding]
rules:
  - id: read-only
    when: {effect: [write, delete, destroy, send, execute, unknown]}
    then: deny
    message: >-
      This conversation is read-only, and this call changes something or runs code that the gate
      cannot see.
    advice: Use commands that only read, and describe the change for the user to make.
    examples:
      match:
        - {call: Write, args: {file_path: notes.md, content: x}}
        - {call: Bash, args: {command: sort -o names.txt names.txt}}
        - {call: Bash, args: {command: ./ls}}
      no_match:
        - {call: Read, args: {file_path: notes.md}}
        - {call: Bash, args: {command: git log --oneline | sort | head}}

  - id: read-only-network
    when: {effect: fetch, declared: false}
    unless: {tool: [WebFetch, WebSearch]}
    then: ask
    remember: command
    message: >-
      The conversation is read-only, and the gate cannot tell what a host does when it is contacted.
    advice: Use WebFetch to read a page.
    examples:
      match: [{call: Bash, args: {command: "curl https://example.com"}}]
      no_match: [{call: WebSearch, args: {query: example}}]

  - id: read-only-no-contract
    when: {contract: false}
    then: ask
    remember: true
    message: The conversation is read-only, and no contract says what this tool does.
    advice: Use a tool that has a contract, or ask the user to declare this one under `tools`.
    examples:
      match: [{call: mcp__notes__append, args: {}}]
      no_match: [{call: Grep, args: {pattern: x}}]
