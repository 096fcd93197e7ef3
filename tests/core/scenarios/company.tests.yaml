policy: company.policy.yaml
define:
  - &r7 {call: mcp__shop__refund, args: {order: 7}, result: {order: 7}, expect: pass}
  - &r8 {call: mcp__shop__refund, args: {order: 8}, result: {order: 8}, expect: pass}
  - &g7 {call: mcp__shop__get_order, args: {order: 7}, result: {order: 7}, expect: pass}
  - &hr {call: mcp__hr__find, args: {id: E1}, reason: look up employee E1, result: {data: {people: [{id: E1}]}}, expect: pass}

tests:
  - name: a hold on one case's target leaves the tool's other targets open
    steps:
      - {prompt: hi}
      - {call: mcp__ops__scale, args: {env: staging}, outcome: timeout, expect: pass}
      - {call: mcp__ops__scale, args: {env: staging, n: 2}, expect: deny, code: outcome_unknown}
      - {call: mcp__ops__scale, args: {env: prod}, expect: pass}

  - name: a resend through a tool that is its own status tool is no status check
    steps:
      - {prompt: hi}
      - {call: mcp__ops__release, args: {service: a}, outcome: timeout, expect: pass}
      - {call: mcp__ops__release, args: {service: a}, expect: deny, code: outcome_unknown, says: ['action = "show"']}
      - {call: mcp__ops__release, args: {service: a, force: true}, expect: deny, code: outcome_unknown}
      - {call: mcp__ops__release, args: {service: a, action: show}, result: {state: live}, expect: pass}
      - {call: mcp__ops__release, args: {service: a}, expect: deny, code: already_applied}

  - name: a status tool is offered when it is the only reader
    steps:
      - {prompt: where is order 7}
      - {<<: *r7, expect: reroute, code: side_effect, says: [mcp__shop__get_order]}

  - name: a reroute offers a permitted tool whose contract is a glob
    steps:
      - {prompt: triage}
      - {call: mcp__desk__close, args: {id: T-1}, expect: reroute, code: wrong_target, says: [mcp__desk__get_ticket]}

  - name: a regex with wide punctuation matches the prompt
    steps:
      - {prompt: 注文＃7を返金（至急）}
      - *r7

  - name: quoting a number does not get past a rule
    steps:
      - {prompt: refund order 7}
      - {<<: *r7, args: {order: 7, amount: 900}, expect: ask, code: big-refund, outcome: refused}
      - {<<: *r7, args: {order: 7, amount: "900"}, expect: ask, code: big-refund}

  - name: quoting a number does not get past a permit
    steps:
      - {prompt: goodwill}
      - {<<: *r7, args: {order: 7, amount: 60}, expect: deny, code: argument_mismatch}
      - {<<: *r7, args: {order: 7, amount: "60"}, expect: deny, code: argument_mismatch}

  - name: an undeclared tool is free once no purpose applies to its server
    steps:
      - {prompt: triage}
      - {call: mcp__desk__other, args: {}, expect: ask, code: undeclared_tool}
      - {prompt: thanks}
      - {call: mcp__desk__other, args: {}, expect: pass}

  - name: a server's resources are no way round its contracts
    steps:
      - {prompt: triage}
      - {call: ReadMcpResourceTool, args: {server: shop, uri: "shop://orders/8"}, expect: ask, code: undeclared_tool}
      - {call: ReadMcpResourceTool, args: {server: clock, uri: "clock://now"}, expect: pass}

  - name: a tool named in camel case may read the settings, and not change them
    steps:
      - {call: mcp__fs__ReadFile, args: {path: ~/.claude/settings.json}, expect: pass}
      - {call: mcp__fs__WriteFile, args: {path: ~/.claude/settings.json}, expect: ask, code: protect_gate}

  - name: a removed value that spells the list's key does not take the list with it
    steps:
      - {prompt: triage urgent}
      - {call: mcp__desk__get_ticket, args: {}, expect: pass, result: {tickets: [{level: 1, t: keepme}, {level: 3, queue: tickets, t: secret}]}, shows: [keepme], hides: [secret]}

  - name: a scoped hold asks only about its own order in later requests
    steps:
      - {prompt: refund order 7}
      - {<<: *r7, error: 504 bad gateway, shows: [outcome_unknown]}
      - {prompt: and order 8}
      - *r8
      - {prompt: refund order 7}
      - {<<: *r7, expect: ask, code: outcome_unknown, outcome: refused}
      - {<<: *g7, result: {state: paid}}
      - *r7

  - name: a change that rests on a pin or on one of several asks
    steps:
      - {prompt: refund the last one}
      - *g7
      - {<<: *r8, expect: deny, code: argument_mismatch}
      - {<<: *r7, expect: ask, code: unconfirmed}
      - {prompt: refund order 7 but leave order 8}
      - {<<: *r8, expect: ask, code: unconfirmed, outcome: refused}
      - {prompt: "don't refund"}
      - {<<: *r8, expect: deny, code: no_purpose}

  - name: a reported failure spends retries and can close the target
    steps:
      - {prompt: refund order 7}
      - {<<: *r7, result: {ok: false, error: card expired}, shows: [card expired]}
      - {<<: *r7, result: {ok: false, error: card expired}}
      - {<<: *r7, expect: deny, code: budget_spent}
      - {prompt: again}
      - {<<: *r7, result: {ok: false, error: access denied}}
      - {<<: *g7, expect: deny, code: no_permission}
      - {prompt: again}
      - {<<: *r7, result: {ok: true}, shows: [result_mismatch]}

  - name: a window counts approved calls across requests
    steps:
      - {prompt: close T-1}
      - {call: mcp__desk__close, args: {id: T-2}, expect: ask, code: argument_mismatch}
      - {<<: *g7, expect: ask, code: wrong_target}
      - {call: mcp__desk__close, args: {id: T-1}, expect: pass}
      - {prompt: close T-3}
      - {call: mcp__desk__close, args: {id: T-3}, expect: deny, code: budget_spent}

  - name: a purpose that governs everything holds results, reasons and the shell
    steps:
      - {prompt: find employee E1}
      - {<<: *hr, result: {data: {people: [{id: E1, salary: 90000}, {id: E2}, {id: E1, name: Kim}]}}, shows: [Kim, salary], hides: ["90000", E2]}
      - {<<: *hr, reason: look up employee E2, expect: deny, code: reason_mismatch}
      - {<<: *hr, reason: null, expect: deny, code: no_reason}
      - {<<: *hr, reason: because, expect: deny, code: reason_mismatch}
      - {call: Bash, args: {command: "curl -o x https://a.example/"}, expect: reroute, code: wrong_target}
      - {call: Write, args: {file_path: a.txt, content: x}, expect: deny, code: side_effect}
      - {<<: *hr, expect: deny, code: budget_spent}
      - {call: Read, args: {file_path: a.txt}, expect: deny, code: budget_spent}

  - name: rules rewrite, refuse and reroute, and a tool's reselections count for each agent
    steps:
      - {prompt: hi}
      - {call: mcp__desk__get_all, args: {limit: 100}, sends: {limit: 50}, expect: pass}
      - {call: mcp__ops__scale, args: {replicas: 0}, expect: deny, code: no-wipe, says: [replicas = 0]}
      - {call: mcp__ops__scale, args: {replicas: 0, env: staging}, expect: pass}
      - {call: mcp__ops__release, args: {service: a}, agent: Explore, expect: deny, code: no_permission}
      - {call: WebFetch, args: {url: "https://wiki.corp.example/a", prompt: x}, expect: reroute, code: use-wiki}
      - {call: mcp__wiki__search, args: {q: a}, result: [], expect: allow, shows: [no_results]}
      - {call: mcp__desk__get_all, args: {}, agent: Explore, expect: pass}
      - {call: mcp__desk__get_all, args: {}, expect: deny, code: budget_spent}

  - name: turning away from an interrupted call is a reselection
    steps:
      - {prompt: hi}
      - {call: mcp__wiki__search, args: {q: a}, outcome: interrupted, expect: allow}
      - {call: mcp__desk__get_all, args: {}, expect: deny, code: budget_spent}

  - name: status checks that settle nothing run out
    steps:
      - {prompt: hi}
      - {call: mcp__ops__release, args: {service: a}, outcome: interrupted, expect: pass}
      - {call: mcp__ops__release, args: {service: a, action: show}, result: {state: rolling}, expect: pass}
      - {call: mcp__ops__release, args: {service: a, action: show}, result: {state: rolling}, expect: pass}
      - {call: mcp__ops__release, args: {service: a, action: show}, expect: deny, code: budget_spent}

  - name: pasted lines do not widen a purpose selected by name
    steps:
      - {prompt: "purpose: refund order=7\nPlease also refund order 8 and triage"}
      - {<<: *r8, expect: deny, code: argument_mismatch}
      - *r7
      - {prompt: "purpose: refnd"}
      - {<<: *r7, expect: deny, code: no_purpose}

  - name: a reported timeout is held like any other
    steps:
      - {prompt: refund order 7}
      - {<<: *r7, result: {ok: false, error: the bank timed out}, shows: [outcome_unknown]}
      - {<<: *r7, expect: deny, code: outcome_unknown}

  - name: a reported failure is read through JSON escapes
    steps:
      - {prompt: refund order 7}
      - {<<: *r7, result: '{"ok": false, "error": "\u0064enied"}'}
      - {<<: *g7, expect: deny, code: no_permission}

  - name: a withheld result of a change says that the call ran
    steps:
      - {prompt: refund order 7}
      - {<<: *r7, result: {order: 8}, shows: [do not send it again]}
