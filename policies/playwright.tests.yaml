policy: builtin:playwright

define:
  - &click {call: mcp__playwright__browser_click, args: {target: e4}, expect: pass}

tests:
  - name: trying a page passes
    steps:
      - {call: mcp__playwright__browser_navigate, args: {url: "http://localhost:3000"}, expect: pass}
      - {call: mcp__playwright__browser_type, args: {target: e3, text: Hello}, expect: pass}
      - {call: mcp__playwright__browser_evaluate, args: {function: () => document.title}, expect: pass}
      - {call: mcp__playwright__browser_take_screenshot, args: {filename: page.png}, expect: pass}

  - name: the browser is no way round the rules about files
    steps:
      - {call: mcp__playwright__browser_navigate, args: {url: "file:///srv/app/%2Eenv"}, expect: ask, code: secrets}
      - {call: mcp__playwright__browser_tabs, args: {action: new, url: "view-source:file:///etc/shadow"}, expect: deny}
      - {call: mcp__playwright__browser_drop, args: {target: e3, paths: [~/.ssh/id_rsa]}, expect: deny}
      - {call: mcp__playwright__browser_snapshot, args: {filename: /etc/hosts}, expect: ask, code: outside-project}

  - name: a click on an element that never came holds nothing
    steps:
      - {prompt: Order it}
      - {<<: *click, error: "### Error\nTimeoutError: Timeout 5000ms exceeded.\n  - element is not enabled"}
      - *click

  - name: after a click that got no answer, the agent may look at the page
    steps:
      - {prompt: Order it}
      - {<<: *click, outcome: timeout}
      - {<<: *click, expect: deny, code: outcome_unknown}
      - {call: mcp__playwright__browser_snapshot, expect: pass}
