version: 1
undeclared_tools: deny
budget: {calls: 3, retries: 0}
targets: {crm: {description: Accounts}, mail: {description: Mail}}
tools:
  mcp__c__export: {target: crm, effects: [read], purpose: required}
  mcp__c__edit:
    target: crm
    effects: [write]
    arguments: {type: object, required: [id], properties: {id: {type: integer}}}
    scope: [id]
    status: {tool: mcp__c__export, applied: {saved: true}}
  WebSearch: {purpose: required}
  mcp__m__send: {target: mail, effects: [send]}
  Bash: {reason: required, budget: {retries: 1}}
purposes:
  default: {description: Look only., permits: [{target: crm, effects: [read]}]}
  mailing: {confirm: never, prompt: [mail], permits: [{target: mail, effects: [send], arguments: {to: {pattern: '@corp\.example$'}}}]}
  editing: {confirm: never, prompt: [edit], permits: [{target: "*", effects: [read, write]}]}
  nothing: {confirm: never, prompt: [freeze], exclusive: true, permits: []}
  research: {confirm: never, prompt: [research], permits: [{target: web, effects: [fetch], arguments: {query: prices}}]}
  demo: {confirm: never, prompt: [demo], governs: [], permits: []}
rules:
  - {id: demo-mail, when: {purpose: demo, effect: send}, then: ask}
