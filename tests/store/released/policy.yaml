version: 1
targets: {orders: {description: Orders}, mail: {description: Mail}}
tools:
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
    status: {tool: mcp__shop__status, arguments: {order: $order}, applied: {state: done}}
  mcp__shop__status: {target: orders, effects: [read]}
  mcp__shop__remind: {target: mail, effects: [send], budget: {calls: 2, within: 1h}}
  mcp__shop__find: {target: orders, effects: [read], budget: {calls: 1}}
