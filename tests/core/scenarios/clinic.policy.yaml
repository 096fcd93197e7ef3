version: 1
targets:
  charts: {description: Patients' charts, words: [chart]}
  pharmacy: {description: Prescriptions}
tools:
  mcp__ehr__labs:
    target: charts
    effects: [read]
    purpose: required
    reason: required
    returns: {items: data.rows}
  mcp__ehr__notes: {target: charts, effects: [read]}
  mcp__rx__order:
    target: pharmacy
    effects: [write]
    scope: [patient]
    status: {tool: mcp__rx__state, arguments: {who: $patient}, not_applied: {state: none}}
    budget: {retries: 1}
  mcp__rx__state: {target: pharmacy, effects: [read], purpose: required, budget: {calls: 0}}
purposes:
  labs:
    prompt: [lab results]
    slots: &patient {patient: ['patient (P\d+)']}
    permits:
      - {target: charts, effects: [read], arguments: {patient: $patient}, results: {patient: $patient}}
  prescribe:
    prompt: [prescribe]
    slots: *patient
    permits: [{target: pharmacy, effects: [write], arguments: {patient: $patient}}]
rules:
  - {id: own-notes, when: {tool: mcp__ehr__notes, args: {patient: $patient}}, then: allow}
