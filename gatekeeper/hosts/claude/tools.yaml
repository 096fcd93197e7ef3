# Claude Code's own tools. `target`, `effects`, `cases`, `paths`, `urls` and `shell` are as in any
# contract; a tool with no target is bookkeeping, and a case may give its acts `tags`. The rest:
#   arguments    every argument that the tool takes
#   needs        those without which a call cannot be judged
#   texts        those that are text even where they look like JSON, for `gatekeeper check`
#   formerly     earlier names, by which the model may still call it
#   declarable   a policy may declare the tool in place of this entry
#   reason       the argument that says what the call is for
#   language     of its command line, if not Bash
#   writes       arguments that name local files that it writes, whatever its effects
#   searches     `names` or `contents`: what it reads below its path, or else the working folder
#   globs        the argument that narrows that search
#   schedules    the argument that comes back later as a `prompt`; those that say whether the job
#                `repeats` and `lasts` beyond the conversation, or the call `stops` the tool's jobs;
#                and the result's field with its `id`
#   cancels      the argument with the id of a job that it ends
#   rewinds      whose edits need no copy, as the client can rewind them or its transcript has the
#                old text: those of the `main` agent, or of `all`

Bash: &shell
  target: local
  effects: [execute]
  arguments:
    [command, description, timeout, run_in_background, dangerouslyDisableSandbox, allowed_domains]
  needs: [command]
  reason: description
  shell: [command]
PowerShell: {<<: *shell, language: powershell}
Monitor:
  <<: *shell
  arguments: [command, description, timeout_ms, ws, persistent, allowed_domains]
  needs: []
  urls: [ws.url]

Read:
  target: local
  effects: [read]
  arguments: [file_path, offset, limit, pages, allow_large]
  needs: &file [file_path]
  paths: *file
Glob:
  target: local
  effects: [read]
  arguments: [pattern, path]
  texts: [pattern]
  paths: [path]
  searches: names
Grep:
  target: local
  effects: [read]
  arguments:
    [pattern, path, glob, type, output_mode, -A, -B, -C, context, -n, -i, -o, head_limit, offset,
     multiline]
  texts: [pattern]
  paths: [path]
  searches: contents
  globs: glob
LSP: {target: local, effects: [read], paths: [filePath, file_path], declarable: true}
Write: &edit
  target: local
  effects: [write]
  arguments: [file_path, content]
  texts: [content, old_string, new_string, new_source]
  needs: *file
  paths: *file
  rewinds: main
Edit: {<<: *edit, rewinds: all, arguments: [file_path, old_string, new_string, replace_all]}
MultiEdit: {<<: *edit, rewinds: all, arguments: [file_path, edits]}
NotebookEdit:
  <<: *edit
  arguments: [notebook_path, new_source, cell_id, cell_type, edit_mode]
  needs: [notebook_path]
  paths: [notebook_path]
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
  urls: [url]
WebSearch:
  target: web
  effects: [fetch]
  arguments: [query, allowed_domains, blocked_domains]
  texts: [query]

# These work in the user's own account at Anthropic, and upload the local files that they name.
Artifact: &account
  target: web
  effects: [send]
  declarable: true
  paths: [file_path, file_paths, files]
  writes: [out_dir]
  cases: [{args: {action: [list, read, list_assets, read_asset]}, effects: [fetch]}]
Projects:
  <<: *account
  paths: [local_path]
  cases: [{args: {method: [project_info, project_read, project_search]}, effects: [fetch]}]
RemoteTrigger:
  <<: *account
  cases: [{args: {action: [list, get, list_runs, get_run_log]}, effects: [fetch]}]
ClaudeDesign: {<<: *account, paths: [file_path, file_paths, local_path, files], cases: []}
SendFeedback: {<<: *account, paths: [attachments, files], cases: []}
ShareOnboardingGuide: {<<: *account, cases: []}

# These speak to the user, and show them the files that they name.
SendUserMessage: &to-user {paths: [attachments, files], formerly: [Brief], declarable: true}
SendUserFile: {<<: *to-user, paths: [files, file_path, path], formerly: []}

# What a subagent, a skill or a workflow does is judged call by call.
Agent:
  arguments:
    [description, prompt, subagent_type, model, effort, run_in_background, isolation,
     name, team_name, mode]
  reason: description
  formerly: [Task]
Skill: {arguments: [skill, args]}
Workflow:
  arguments: [script, scriptPath, name, description, title, args, resumeFromRunId]
  reason: description
  paths: [scriptPath]

CronCreate:
  arguments: [cron, prompt, recurring, durable]
  schedules: {prompt: prompt, repeats: recurring, lasts: durable, id: id}
ScheduleWakeup:
  arguments: [delaySeconds, reason, prompt, stop, noop]
  reason: reason
  schedules: {prompt: prompt, stops: stop}
CronDelete: {arguments: [id], cancels: id}
CronList: {}
AskUserQuestion: {arguments: [questions, answers, annotations, metadata]}
EnterPlanMode: {}
ExitPlanMode: {arguments: [allowedPrompts, plan, planFilePath]}
ListAgents: {arguments: [channel, q, cursor]}
ReportFindings: {arguments: [findings, level]}
SendMessage: {arguments: [to, message, summary, notify_when_idle, files], paths: [files]}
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
ToolSearch: {arguments: [query, max_results], texts: [query]}
EndConversation: &bookkeeping {declarable: true}
OfferChromeSetup: *bookkeeping
propose_skills: *bookkeeping
PushNotification: *bookkeeping
ReadNotifications: *bookkeeping
RefreshMcpTools: *bookkeeping
SetGoal: *bookkeeping
ShowOnboardingRolePicker: *bookkeeping
SubagentHandback: *bookkeeping
WaitForMcpServers: *bookkeeping
ListMcpResourcesTool: *bookkeeping
# To read a server's resources is to use a tool of that server that has no contract.
ReadMcpResourceTool: *bookkeeping
ReadMcpResourceDirTool: *bookkeeping
