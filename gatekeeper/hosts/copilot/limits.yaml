# What Copilot cannot enforce, as in docs/hosts.md. authoring/lint/host_limits.py explains the keys.
limits:
  - text: Copilot does not let a hook mask or withhold an error's text, except a command's
    hint: &proxy for an MCP server, `gatekeeper proxy` can
  - text: a trusted project can switch off the user's hooks with `disableAllHooks`
    hint: install with --scope managed

  - section: rules
    has: {action: web-markdown}
    text: under Copilot the gate saves no page, so the standard tool runs
    hint: Copilot's own tool gives the page as markdown
  - section: tools
    has: {reason: required}
    text: Copilot does not show a hook the model's words, so only an argument can give the reason
    hint: the model is told to add `_reason`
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
    has: {returns: null}
    text: an error's text is not checked
    hint: *proxy
