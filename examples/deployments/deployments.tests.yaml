# These tests expect a user who is neither `deploy-bot` nor in `release-managers`.
policy: deployments.policy.yaml

define:
  - &ask {prompt: Deploy billing and search v1.4.0 to staging}
  - &billing {service: billing, environment: staging, version: 1.4.0}
  - &deploy {call: mcp__ops__deploy, args: *billing, result: {ok: true}, expect: pass}
  - &rollout {call: mcp__ops__get_rollout, args: *billing, expect: pass}
  - &ask-to-scale {prompt: Scale billing up}
  - &four {service: billing, environment: staging, replicas: 4}
  - &scale {call: mcp__ops__scale, args: *four, expect: pass}

tests:
  - name: both named services are deployed, and a third is not
    steps:
      - *ask
      - *deploy
      - {<<: *deploy, args: {<<: *billing, service: search}}
      - {<<: *deploy, args: {<<: *billing, service: checkout}, expect: deny, code: argument_mismatch, says: [service]}

  - name: a question changes nothing, but a dry run is only a read
    steps:
      - {prompt: "Why is billing slow?"}
      - {call: mcp__ops__get_logs, args: {service: billing, lines: 50}, expect: pass}
      - {<<: *deploy, args: {<<: *billing, environment: production, dry_run: true}}
      - {<<: *deploy, expect: ask, code: confirm_purpose}

  - name: a refusal in words selects nothing
    steps:
      - {prompt: "Don't deploy billing v1.4.0 to staging yet."}
      - {<<: *deploy, expect: deny, code: side_effect}

  - name: production needs a grant, under its short name too
    steps:
      - {prompt: Deploy billing v1.4.0 to prod}
      - {<<: *deploy, args: {<<: *billing, environment: production}, expect: deny, code: no_permission, says: [production.change]}

  - name: a subagent only looks
    steps:
      - *ask
      - {<<: *rollout, agent: Explore}
      - {<<: *deploy, agent: Explore, expect: deny, code: no_permission}

  - name: a version that the user never named needs their word
    steps:
      - {prompt: Deploy the latest billing to staging}
      - {<<: *deploy, expect: ask, code: unconfirmed}

  - name: so does one of two versions
    steps:
      - {prompt: "Deploy billing v1.4.1 to staging, since v1.4.0 is broken"}
      - {<<: *deploy, expect: ask, code: unconfirmed}

  - name: an unsigned release is never offered
    steps:
      - *ask
      - call: mcp__ops__list_releases
        args: {service: billing}
        expect: pass
        result: {data: {releases: [{version: 1.4.0, signed: true}, {version: 1.5.0-rc1, signed: false}]}}
        shows: [1.4.0, result_mismatch]
        hides: [1.5.0-rc1]

  - name: a failure inside a successful result may be retried once
    steps:
      - *ask
      - {<<: *deploy, result: {ok: false, error: image pull failed}}
      - {<<: *deploy, result: {ok: false, error: image pull failed}}
      - {<<: *deploy, expect: deny, code: budget_spent}

  - name: when the server says no, its other tools are shut too
    steps:
      - *ask
      - {<<: *deploy, result: {ok: false, error: not authorized}}
      - {call: mcp__ops__get_logs, args: {service: billing}, expect: deny, code: no_permission}

  - name: a gateway timeout holds that service alone, until its rollout is found
    steps:
      - *ask
      - {<<: *deploy, error: HTTP 504 from the gateway}
      - {<<: *deploy, expect: deny, code: outcome_unknown, says: [mcp__ops__get_rollout]}
      - {<<: *deploy, args: {<<: *billing, service: search}}
      - {<<: *rollout, result: {phase: progressing}}
      - {<<: *deploy, expect: deny, code: already_applied}

  - name: a rollout that never began is sent again
    steps:
      - *ask
      - {<<: *deploy, outcome: interrupted}
      - {<<: *rollout, result: {phase: absent}}
      - *deploy

  - name: a hold outlives its request
    steps:
      - *ask
      - {<<: *deploy, outcome: timeout}
      - *ask
      - {<<: *deploy, args: {<<: *billing, service: search}}
      - {<<: *deploy, expect: ask, code: outcome_unknown}

  - name: scaling is safe to resend
    steps:
      - *ask-to-scale
      - {<<: *scale, outcome: timeout}
      - *scale

  - name: three scalings an hour, whatever the user types
    steps:
      - *ask-to-scale
      - *scale
      - {<<: *scale, args: {<<: *four, replicas: 5}}
      - *ask-to-scale
      - {<<: *scale, args: {<<: *four, replicas: 6}}
      - {<<: *scale, args: {<<: *four, replicas: 7}, expect: deny, code: budget_spent}

  - name: while scaling, anything else goes to a person
    steps:
      - *ask-to-scale
      - {<<: *scale, args: {<<: *four, service: search}, expect: ask, code: argument_mismatch, outcome: refused}
      - {<<: *scale, args: {<<: *four, replicas: 0}, expect: ask, code: scaling-to-zero, outcome: refused}

  - name: rules reroute, rewrite and allow
    steps:
      - *ask
      - {call: Bash, args: {command: helm upgrade billing ./chart}, expect: reroute, code: rollouts-go-through-the-server, says: [mcp__ops__deploy]}
      - {call: mcp__ops__get_logs, args: {service: billing, lines: 9000}, expect: pass, sends: {service: billing, lines: 500}}
      - {call: mcp__ops__get_service, args: {service: billing}, expect: allow}

  - name: a tool with no contract needs a person's word
    steps:
      - *ask
      - {call: mcp__ops__delete_service, args: {service: billing}, expect: ask, code: undeclared_tool, outcome: refused}
