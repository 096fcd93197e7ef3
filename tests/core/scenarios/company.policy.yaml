version: 1
targets:
  production: {description: The live cluster., words: [production, prod]}
  staging: {description: The test cluster., words: [staging]}
  tickets: {description: Support tickets., words: [ticket]}
  orders: {description: Orders and refunds., words: [order, refund]}
  people: {description: Staff records., words: [employee]}
  wiki:
grants:
  - permissions: [deploy]
    agents: [main]
  - permissions: [hr.read]
tools:
  mcp__ops__release:
    description: Deploy a service, or tell how a deployment went.
    target: production
    effects: [write, execute]
    permissions: [deploy]
    cases:
      - {args: {action: show}, effects: [read], permissions: []}
      - {args: {env: staging}, target: staging}
    status: {tool: mcp__ops__release, arguments: {service: $service}, applied: {state: live}, not_applied: {state: absent}, checks: 2}
  mcp__ops__scale:
    target: production
    effects: [write]
    cases: [{args: {env: staging}, target: staging}]
  mcp__shop__refund:
    description: Refund one order.
    not_for: Looking an order up.
    target: orders
    effects: [write, send]
    purpose: required
    scope: [order]
    failures: {when: {ok: false}, permission: [denied], unknown: ["50[24]"]}
    status: {tool: mcp__shop__get_order, arguments: {order: $order}, applied: {state: refunded}, not_applied: {state: paid}}
    budget: {retries: 1}
  mcp__shop__get_order: {description: Read one order., target: orders, effects: [read]}
  mcp__desk__get_*: {description: Read tickets., target: tickets, effects: [read], returns: {items: tickets}}
  mcp__desk__close: {target: tickets, effects: [write], budget: {calls: 2, within: 1h}}
  mcp__hr__find:
    target: people
    effects: [read]
    purpose: required
    reason: required
    returns: {items: data.people, schema: {type: object, required: [id], properties: {salary: false}}}
  mcp__wiki__search: {target: wiki, effects: [read], budget: {reselections: 0}}
purposes:
  refund:
    description: Refund the order that the user names.
    prompt: [refund, 返金（至急）]
    confirm: never
    unless_prompt: ["(not|n't) refund"]
    slots: {order: ['(?i)order #?(\d+)', '注文＃(\d+)']}
    permits:
      - {target: orders, effects: [read, write, send], arguments: {order: $order}, results: {order: $order}}
    budget: {calls: 4}
  small-refund:
    prompt: [goodwill]
    permits: [{target: orders, effects: [write, send], arguments: {amount: {maximum: 50}}}]
  order-lookup:
    prompt: [where is]
    permits: [{target: orders, effects: [read]}]
  triage:
    description: Read tickets.
    prompt: [triage]
    slots:
      level: {patterns: ['(urgent|normal)'], aliases: {urgent: 1, normal: 3}, many: true}
    permits: [{target: tickets, effects: [read], tools: [mcp__desk__get_ticket], results: {level: $level}}]
  close:
    prompt: [close]
    otherwise: ask
    slots: {ticket: ['(T-\d+)']}
    permits: [{target: tickets, effects: [read, write], arguments: {id: $ticket}}]
  hr:
    prompt: [employee]
    governs: "*"
    slots: {who: ['employee (E\d+)']}
    permits:
      - {target: people, effects: [read], arguments: {id: $who}, results: {id: $who}}
      - {target: local, effects: [read]}
    budget: {reselections: 2}
rules:
  - {id: big-refund, when: {tool: mcp__shop__refund, args: {amount: {type: number, minimum: 500}}}, then: ask, message: A lead approves large refunds.}
  - {id: cap, when: {tool: "mcp__desk__get_*", args: {limit: {minimum: 51}}}, then: reroute, set: {limit: 50}}
  - {id: no-wipe, when: {tool: mcp__ops__scale, args: {replicas: 0}}, unless: {target: staging}, then: deny}
  - {id: use-wiki, when: {tool: WebFetch, host: wiki.corp.example}, then: reroute, to: mcp__wiki__search}
  - {id: reads, when: {tool: mcp__wiki__search}, then: allow}
