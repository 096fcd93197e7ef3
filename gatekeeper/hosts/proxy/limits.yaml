# What the proxy cannot enforce, as in docs/hosts.md. authoring/lint/host_limits.py explains the keys.
limits:
  - text: the proxy sees only its server's tool calls, and not the client's shell, files or web
    hint: &hooks install the hooks too, if the client has any
  - text: a server's resources and prompts pass unchecked and unmasked
    hint: leave out a server whose resources must not be read
  - text: each question, a pack's too, is a refusal in a client that has no elicitation
    hint: &client use a client that has, or the hooks
  - text: each connection is a conversation of its own, with no subagents and no other server
    hint: use `within` for a budget that servers share, and `known` for destinations

  - section: purposes
    has: {prompt: null}
    text: the proxy sees no prompt, so these words select nothing
    hint: &name give the proxy --purpose, or let the user confirm it
  - section: purposes
    has: {unless_prompt: null}
    text: the proxy sees no prompt, so these words veto nothing
    hint: *name
  - section: rules
    has: {then: ask}
    text: this refuses in a client that cannot ask
    hint: *client
  - section: rules
    has: {then: allow}
    text: the proxy cannot approve a call, so the client may still ask
    hint: allow it in the client's own settings too
  - &own
    section: rules
    tools: [Bash, PowerShell, Read, Grep, Glob, Edit, Write, NotebookEdit, WebFetch, WebSearch, Agent]
    text: the proxy does not see the client's own tools
    hint: *hooks
  - {<<: *own, section: tools}
  - section: tools
    has: {destinations: null}
    text: no prompt and no other server can put a destination in order, so more calls are stopped
    hint: list the usual ones under `known`
