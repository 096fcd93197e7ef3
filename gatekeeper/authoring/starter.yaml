# A gatekeeper policy. After each edit:  gatekeeper validate && gatekeeper test
#
# Every *.yaml file in a policy folder is merged into one policy. A user's policy also extends
# builtin:coding, which guards keys, uncommitted work and the rest of the machine.
version: 1

# In a project's or the managed policy, this line keeps the pack for users who turn theirs off.
# extends: [builtin:coding]

# `monitor` only logs what this policy would have done; `gatekeeper log` shows it.
mode: enforce

# For a tool with no contract: pass, ask or deny.
# `gatekeeper init --from-mcp` drafts contracts for your MCP servers.
undeclared_tools: pass

rules:
  # A rule is about effects, so this one covers Write, Edit, `sed -i`, `>` and `rm` alike.
  - id: ci-workflows
    when: {effect: [write, delete, destroy], path: "{project}/.github/workflows/**"}
    then: ask  # allow, ask, deny or reroute; the strictest verdict wins
    message: CI workflows run with the repository's secrets.
    examples:  # `validate` and `test` hold the rule against these
      match: [{call: Bash, args: {command: echo done >> .github/workflows/ci.yml}}]
      no_match: [{call: Read, args: {file_path: .github/workflows/ci.yml}}]
