version: 1
targets:
  orders: {description: The shop's orders.}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {schema: {properties: {state: {const: paid}}}}
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
rules:
  - id: large-refund
    when: {tool: mcp__shop__refund, args: {amount: {type: number, minimum: 100}}}
    then: ask
    message: That is a large refund.
