# Claude Code's own tools.
#   target, effects   the contract; a tool with no target is bookkeeping
#   arguments         every argument that the tool takes
#   reason            the argument that says what the call is for
#   path              the argument that names a file; `tree` if a folder there is searched whole
#   pattern           the argument that holds a glob below `path`
#   names_only        it reads names, not contents
#   url, shell        the argument that holds an address, or a Bash command line
#   schedules         the argument that comes back later as a prompt
#   cases             `args` with the `effects` and `tags` that they lead to

Bash: &shell
  target: local
  effects: [execute]
  arguments: [command, description, timeout, run_in_background, dangerouslyDisableSandbox]
  reason: description
  shell: command
Monitor:
  <<: *shell
  arguments: [command, description, timeout_ms, ws, persistent]
  url: ws.url
PowerShell: {<<: *shell, shell: null}

Read:
  target: local
  effects: [read]
  arguments: [file_path, offset, limit, pages, allow_large]
  path: file_path
Glob:
  target: local
  effects: [read]
  arguments: [pattern, path]
  path: path
  names_only: true
Grep:
  target: local
  effects: [read]
  arguments:
    [pattern, path, glob, type, output_mode, -A, -B, -C, context, -n, -i, -o, head_limit, offset,
     multiline]
  path: path
  pattern: glob
  tree: true
Write:
  target: local
  effects: [write]
  arguments: [file_path, content]
  path: file_path
Edit:
  target: local
  effects: [write]
  arguments: [file_path, old_string, new_string, replace_all]
  path: file_path
MultiEdit:
  target: local
  effects: [write]
  arguments: [file_path, edits]
  path: file_path
NotebookEdit:
  target: local
  effects: [write]
  arguments: [notebook_path, new_source, cell_id, cell_type, edit_mode]
  path: notebook_path
EnterWorktree:
  target: local
  effects: [write]
  arguments: [name, path]
ExitWorktree:
  target: local
  effects: [delete]
  arguments: [action, discard_changes]
  cases:
    - {args: {action: keep}, effects: [read]}
    - {args: {discard_changes: true}, effects: [destroy], tags: [uncommitted]}

WebFetch:
  target: web
  effects: [fetch]
  arguments: [url, prompt, offset]
  reason: prompt
  url: url
WebSearch:
  target: web
  effects: [fetch]
  arguments: [query, allowed_domains, blocked_domains]

# What a subagent, a skill or a workflow does is judged call by call.
Agent:
  arguments:
    [description, prompt, subagent_type, model, effort, run_in_background, isolation,
     name, team_name, mode]
  reason: description
Skill: {arguments: [skill, args]}
Workflow:
  arguments: [script, scriptPath, name, description, title, args, resumeFromRunId]
  reason: description

CronCreate: {arguments: [cron, prompt, recurring, durable], schedules: prompt}
ScheduleWakeup:
  arguments: [delaySeconds, reason, prompt, stop, noop]
  reason: reason
  schedules: prompt
CronDelete: {arguments: [id]}
CronList: {}
AskUserQuestion: {arguments: [questions, answers, annotations, metadata]}
EnterPlanMode: {}
ExitPlanMode: {arguments: [allowedPrompts, plan, planFilePath]}
ListAgents: {arguments: [channel, q, cursor]}
ReportFindings: {arguments: [findings, level]}
SendMessage: {arguments: [to, message, summary, notify_when_idle]}
StructuredOutput: {}  # the final answer under --json-schema
TaskCreate: {arguments: [subject, description, activeForm, metadata]}
TaskGet: {arguments: [taskId]}
TaskList: {}
TaskOutput: {arguments: [task_id, block, timeout]}
TaskStop: {arguments: [task_id, shell_id]}
TaskUpdate:
  arguments:
    [taskId, subject, description, activeForm, metadata, status, owner, addBlocks, addBlockedBy]
TodoWrite: {arguments: [todos]}
ToolSearch: {arguments: [query, max_results]}
