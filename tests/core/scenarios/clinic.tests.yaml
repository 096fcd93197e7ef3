policy: clinic.policy.yaml

define:
  - &labs {call: mcp__ehr__labs, args: {patient: P1}, reason: read the chart, expect: pass}
  - &order {call: mcp__rx__order, args: {patient: P1}, expect: ask, code: unconfirmed}
  - &state {call: mcp__rx__state, args: {who: P1}, expect: pass, result: {state: none}}

tests:
  - name: null neither fits an open slot nor pins it
    steps:
      - {prompt: lab results}
      - {<<: *labs, args: {patient: null}, expect: deny, code: argument_mismatch}
      - {<<: *labs, args: {patient: [P2, null]}, expect: deny, code: argument_mismatch}
      - *labs

  - name: a blank reason is none
    steps:
      - {prompt: lab results}
      - {<<: *labs, reason: " ", expect: deny, code: no_reason}

  - name: a blank result lacks its list, and is no proof that nothing was found
    steps:
      - {prompt: lab results for patient P1}
      - {<<: *labs, result: "", shows: [result_unreadable], hides: [no_results]}

  - name: a hold on one of several values spares the other, and its resend spends the retry
    steps:
      - {prompt: prescribe for patient P1 and patient P2}
      - {<<: *order, outcome: timeout}
      - {<<: *order, args: {patient: P2}}
      - {<<: *order, expect: deny, code: outcome_unknown}
      - *state
      - {call: mcp__rx__order, args: {patient: P1}, error: out of stock, expect: pass}
      - {<<: *order, expect: deny, code: budget_spent}

  - name: a status check settles a hold from a request with another purpose
    steps:
      - {prompt: prescribe}
      - {<<: *order, outcome: interrupted}
      - {prompt: lab results}
      - {<<: *state, shows: [settled]}
      - {prompt: prescribe}
      - *order

  - name: a value that the model pinned earns no allow
    steps:
      - {prompt: lab results}
      - *labs
      - {call: mcp__ehr__notes, args: {patient: P1}, expect: pass}
      - {prompt: lab results for patient P1}
      - {call: mcp__ehr__notes, args: {patient: P1}, expect: allow}
