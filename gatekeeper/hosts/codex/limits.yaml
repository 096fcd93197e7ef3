# What Codex cannot enforce, as in docs/hosts.md. authoring/lint/host_limits.py explains the keys.
limits:
  - text: Codex cannot ask, so each question, a pack's too, is a refusal
    hint: &once the user answers it with `gatekeeper allow ID --once`
  - text: no hook sees what the model types into a running command, or that command's early output
    hint: builtin:coding refuses a bare shell; for other programs, keep Codex's sandbox on
  - text: no hook sees Codex's web search
    hint: &search set `web_search = "disabled"` in Codex to forbid it
  - text: Codex does not let a hook mask or withhold an error's text
    hint: &proxy for an MCP server, `gatekeeper proxy` can

  - {section: rules, has: {then: ask}, text: "Codex cannot ask, so this refuses", hint: *once}
  - section: purposes
    has: {otherwise: ask}
    text: Codex cannot ask, so a call that fits no permit is refused
    hint: *once
  - section: rules
    has: {then: allow}
    text: a hook cannot approve a call in Codex, so Codex may still ask
    hint: allow it in Codex's own settings too
  - &web
    section: rules
    tools: [WebFetch, WebSearch]
    text: no hook sees Codex's web requests
    hint: *search
  - {<<: *web, section: tools}
  - &reading
    section: rules
    tools: [Read, Grep, Glob]
    unless: [Bash]
    text: Codex reads and searches files through Bash, so this misses those calls
    hint: "write a rule with `effect: read` and `path`, and no `tool`"
  - {<<: *reading, section: tools}
  - section: rules
    tools: [Edit, Write]
    unless: [Edit, Write]
    text: a patch is Write if it adds, deletes or moves any file, and else Edit, so this can miss it
    hint: "name both tools, or use `effect: write`"
  - section: rules
    has: {set: null}
    tools: [Edit, Write]
    text: a patch cannot be changed, so this refuses it
    hint: use `deny`, with a message that says what to send
  - section: tools
    has: {budget: null}
    tools: [Bash]
    text: Codex does not tell that a command failed, so `retries` counts none
    hint: limit `calls`
  - section: tools
    has: {returns: null}
    text: a filtered result reaches the model as an error, and an error's text is not checked
    hint: *proxy
