policy: sales.policy.yaml

tests:
  - name: no reroute to a tool that would be refused
    steps:
      - {prompt: hi}
      - {call: mcp__c__export, args: {}, expect: deny, code: no_purpose}
      - {call: mcp__c__edit, args: {id: 1}, expect: deny, code: side_effect}

  - name: several purposes share the policy's budget
    steps:
      - {prompt: edit and mail}
      - {call: mcp__c__edit, args: {id: x}, expect: deny, code: bad_arguments}
      - {call: mcp__m__send, args: {to: [a@corp.example, b@x.example]}, expect: deny, code: argument_mismatch}
      - {call: mcp__m__send, args: {to: [a@corp.example]}, expect: pass, error: boom}
      - {call: mcp__m__send, args: {to: [a@corp.example]}, expect: deny, code: budget_spent}
      - {call: mcp__x__y, args: {}, expect: deny, code: undeclared_tool}
      - {call: Bash, args: {command: ls}, expect: deny, code: no_reason}
      - {call: Bash, args: {command: ls}, reason: list, expect: pass}
      - {call: StructuredOutput, args: {answer: 1}, expect: pass}
      - {call: TodoWrite, args: {todos: []}, expect: pass}
      - {call: Read, args: {file_path: a}, expect: pass}
      - {call: Read, args: {file_path: a}, expect: deny, code: budget_spent}
      - {prompt: freeze and edit}
      - {call: mcp__c__edit, args: {id: 1}, expect: deny, code: wrong_target}

  - name: a permit that names a built-in target covers a tool that needs a purpose
    steps:
      - {prompt: hi}
      - {call: WebSearch, args: {query: prices}, expect: deny, code: no_purpose, says: [research]}
      - {prompt: edit}
      - {call: WebSearch, args: {query: prices}, expect: deny, code: no_purpose}
      - {prompt: research}
      - {call: WebSearch, args: {query: other}, expect: deny, code: argument_mismatch}
      - {call: WebSearch, args: {query: prices}, expect: pass}

  - name: the status of another thing settles no hold, even without status arguments
    steps:
      - {prompt: edit}
      - {call: mcp__c__edit, args: {id: 1}, expect: pass, outcome: timeout}
      - {call: mcp__c__export, args: {id: 2}, expect: pass, result: {saved: true}, hides: [settled]}
      - {call: mcp__c__export, args: {id: 1}, expect: pass, result: {saved: true}, shows: [settled]}

  - name: a purpose may govern nothing and serve only rules
    steps:
      - {prompt: demo}
      - {call: mcp__m__send, args: {}, expect: ask, code: demo-mail}
      - {call: mcp__c__edit, args: {id: 1}, expect: deny, code: no_purpose}
