# What the names of environment variables tell.

# Regexes, with white space between them. Each must match the whole name.
secret: >-
  (.*_)?(SECRET|TOKEN|PAT|CREDENTIALS|SECRET_KEY_BASE)
  (.*_)?(API|ACCESS|PRIVATE|SECRET|MASTER|SIGNING|ENCRYPTION|ROLE|STRIPE|OPENAI)_?KEY
  .*(_PASS|PASSW(OR)?D)
# Setting one of these makes a known program run other code.
steering: >-
  PATH ENV BASH_ENV SHELLOPTS PS4 PROMPT_COMMAND (LD|DYLD)_\w+
  GIT_(SSH\w*|EXTERNAL_DIFF|EXEC_PATH|CONFIG\w*|ASKPASS|PROXY_COMMAND|\w*EDITOR)
  \w*PAGER EDITOR VISUAL LESS(OPEN|CLOSE)? NODE_OPTIONS PYTHON(STARTUP|HOME|PATH) PERL5OPT
  RUBYOPT RIPGREP_CONFIG_PATH TAR_OPTIONS HOME XDG_CONFIG_HOME
# One of these changes the gate, or starts an agent without its hooks.
steering_gate: >-
  GATEKEEPER_\w+ CLAUDE_CONFIG_DIR CLAUDE_CODE_(SIMPLE|SAFE_MODE) CODEX_HOME COPILOT_HOME
# Any variable may mean something to a program that is given it. These are known to be harmless.
cosmetic: >-
  LC_\w+ LANG(UAGE)? TZ TERM COLUMNS LINES IFS CI DEBUG (NO|FORCE|CLI)_?COLOR \w+_COLORS
  TIME_STYLE GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT PYTHON(UNBUFFERED|DONTWRITEBYTECODE)
  (NODE|RAILS)_ENV (?!npm_|\w+_proxy)[a-z_]\w*
# Its value is a command line.
command: \w*(PAGER|EDITOR) VISUAL PROMPT_COMMAND GIT_(SSH_COMMAND|EXTERNAL_DIFF)

# Pagers and editors that run nothing else.
inert: ["", cat, less, more, "true", ":"]

# Those that hold a path: the root that it starts at, and the rest of it.
paths:
  HOME: [home, ""]
  XDG_CACHE_HOME: [home, /.cache]
  XDG_CONFIG_HOME: [home, /.config]
  XDG_DATA_HOME: [home, /.local/share]
  XDG_STATE_HOME: [home, /.local/state]
  HISTFILE: [home, /.bash_history]
  KUBECONFIG: [home, /.kube/config]
  GOOGLE_APPLICATION_CREDENTIALS: [home, /.config/gcloud/application_default_credentials.json]
  TMPDIR: [tmp, ""]
  CLAUDE_PROJECT_DIR: [project, ""]
  CLAUDE_CONFIG_DIR: [claude, ""]
