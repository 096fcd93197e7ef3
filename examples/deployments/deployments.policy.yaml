# An agent with a deployment server. It may look at anything, changes only what the user named,
# and never repeats a rollout whose outcome it does not know.
version: 1
extends: [builtin:coding]
undeclared_tools: ask

targets:
  services:
    description: Running services, in staging and production.
    words: [deploy, rollout, service, replica]
  releases:
    description: The registry of built releases.

grants:
  - permissions: [services.read]
  - agents: [main]  # subagents only look
    permissions: [staging.change]
  - groups: [release-managers]
    agents: [main]
    permissions: [production.change]
  - users: [deploy-bot]  # the account of unattended runs
    permissions: [production.change]

tools:
  mcp__ops__get_*:
    description: Read a service's state, logs or rollouts.
    target: services
    effects: [read]
    permissions: [services.read]

  mcp__ops__list_releases:
    description: List the releases of a service.
    target: releases
    effects: [read]
    returns:
      items: data.releases
      schema:  # the model cannot pick a build that it never sees
        type: object
        required: [version, signed]
        properties: {signed: {const: true}}

  mcp__ops__deploy:
    description: Roll out one release of one service.
    not_for: Changing the number of replicas.
    target: services
    effects: [write]
    permissions: [production.change]  # the worst case; `cases` name the milder ones
    cases:
      - {args: {dry_run: true}, effects: [read], permissions: [services.read]}
      - {args: {environment: staging}, permissions: [staging.change]}
    arguments:
      type: object
      required: [service, environment, version]
      additionalProperties: false
      properties:
        service: {type: string}
        environment: {enum: [staging, production]}
        version: {type: string}
        dry_run: {type: boolean}
    failures:
      when: {ok: false}  # this server reports failures inside a successful result
      permission: ["not authori[sz]ed"]
      unknown: ["\\b504\\b"]
    scope: [service, environment]
    status:
      tool: mcp__ops__get_rollout
      arguments: {service: $service, environment: $environment, version: $version}
      applied: {phase: [progressing, complete]}
      not_applied: {phase: [absent, rolled_back]}
      checks: 3
      within: 15m
    audit: [args.service, args.environment, args.version]
    budget: {retries: 1}

  mcp__ops__scale:
    description: Set the number of a service's replicas.
    not_for: Rolling out a release.
    target: services
    effects: [write]
    permissions: [production.change]
    cases:
      - {args: {environment: staging}, permissions: [staging.change]}
    idempotent: true  # it sets a number, so sending it twice does no harm
    budget: {calls: 3, within: 1h}

purposes:
  default:
    description: Look at services and releases without changing them.
    permits:
      - {target: [services, releases], effects: [read]}

  deploy:
    description: Roll out the named release of the named services.
    prompt: ['\b(re)?deploy\b', '\broll(ing)? ?out\b']
    unless_prompt: ["(?:\\bnot|n't|\\bnever) (?:(?:re)?deploy|roll out)"]
    examples:
      match: [Deploy billing v1.4.0 to staging, Please redeploy search]
      no_match: [Don’t deploy billing yet, List the deployments]
    slots:
      service:
        patterns: ['(?i)\b(billing|checkout|search)\b']
        many: true  # "deploy billing and search" means both
      environment:
        patterns: ['(?i)\b(staging|production|prod)\b']
        aliases: {prod: production}
      version: ['(?i)\bv?(\d+(?:\.\d+){2,}|(?<=v)\d+\.\d+)']
    permits:
      - {target: [services, releases], effects: [read]}
      - target: services
        effects: [write]
        tools: [mcp__ops__deploy]
        arguments: {service: $service, environment: $environment, version: $version}
    budget: {reselections: 2}

  scale:
    description: Change how many replicas the named service has.
    prompt: ['\bscale\b']
    examples: {match: [Scale billing up], no_match: ["Is the autoscaler on?"]}
    slots:
      service: ['(?i)\b(billing|checkout|search)\b']
    permits:
      - {target: services, effects: [read]}
      - {target: services, effects: [write], tools: [mcp__ops__scale], arguments: {service: $service}}
    otherwise: ask  # in an incident, a person decides about anything else

budget: {calls: 500}

rules:
  - id: rollouts-go-through-the-server
    when: {command: [kubectl apply, helm upgrade]}
    then: reroute
    to: mcp__ops__deploy
    message: The deployment server checks signatures and records each rollout.
    examples:
      match: [{call: Bash, args: {command: cd deploy && kubectl -n shop apply -f billing.yaml}}]
      no_match: [{call: Bash, args: {command: kubectl diff -f billing.yaml}}]

  - id: short-logs
    when: {tool: mcp__ops__get_logs, args: {lines: {type: integer, exclusiveMinimum: 500}}}
    then: reroute
    set: {lines: 500}
    message: Logs are cut to 500 lines. Narrow the time range to see others.
    examples:
      match: [{call: mcp__ops__get_logs, args: {service: billing, lines: 501}}]
      no_match: [{call: mcp__ops__get_logs, args: {service: billing, lines: 500}}]

  - id: scaling-to-zero
    when: {tool: mcp__ops__scale, args: {replicas: 0}}
    unless: {args: {service: search}}  # the shop works without it
    then: ask
    message: With no replicas the service is down.
    examples:
      match: [{call: mcp__ops__scale, args: {service: billing, environment: staging, replicas: 0}}]
      no_match: [{call: mcp__ops__scale, args: {service: search, environment: staging, replicas: 0}}]

  - id: state-needs-no-prompt
    when: {tool: mcp__ops__get_service}
    then: allow
    examples:
      match: [{call: mcp__ops__get_service, args: {service: billing}}]
      no_match: [{call: mcp__ops__get_logs, args: {service: billing}}]
