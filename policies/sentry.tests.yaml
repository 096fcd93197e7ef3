policy: builtin:sentry

define:
  - &resolve {call: mcp__sentry__update_issue, args: {issueId: SHOP-1, status: resolved}, expect: pass}

tests:
  - name: triage passes until Sentry refuses
    steps:
      - {prompt: Resolve SHOP-1}
      - {call: mcp__sentry__search_issues, args: {organizationSlug: acme}, expect: pass}
      - {<<: *resolve, error: "API error (403): You do not have permission to perform this action."}
      - {<<: *resolve, expect: deny, code: no_permission}
