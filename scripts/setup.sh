# Set-up steps for scripts/demo and scripts/test. Each does nothing when its work is done.
# shellcheck shell=sh

CLAUDE_CODE_VERSION=2.1.358
OTHER_AGENTS='@openai/codex@0.177.3 @github/copilot@1.0.102'

unset PYTHONDONTWRITEBYTECODE # or every process would compile what it imports

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# system_install APT_PACKAGES BREW_PACKAGES
# shellcheck disable=SC2086 # each argument is a list of words
system_install() {
  if has apt-get; then
    say "Installing $1 with apt-get"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $1
  elif has brew; then
    say "Installing $2 with Homebrew"
    brew install $2
  else
    die "install $1, then run this again"
  fi
}

find_python() {
  for candidate in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  die "gatekeeper needs Python 3.11 or later: install it, or name it in PYTHON"
}

# side_by_side STEP...: each step is a command with its arguments.
side_by_side() {
  started='' failed=0
  for step; do
    $step &
    started="$started $!"
  done
  # A step in the background does not hear Ctrl-C.
  trap 'say "Waiting for the steps that have begun"; wait; exit 130' INT
  for process in $started; do wait "$process" || failed=1; done
  trap - INT
  return $failed
}

# Python compiles a module when it is first imported, and most never are.
run_pip() { .venv/bin/pip "$@" --quiet --disable-pip-version-check --no-compile; }

ensure_venv() {
  if [ ! -x .venv/bin/pip ]; then
    python=$(find_python)
    "$python" -c 'import ensurepip' 2>/dev/null || system_install python3-venv python
    say "Creating .venv"
    "$python" -m venv .venv
  fi
}

# ensure_package [EXTRA]: .venv holds this checkout, with what pyproject.toml now asks for.
ensure_package() {
  ensure_venv
  stamp=.venv/installed${1:+-$1}.toml
  if ! cmp -s pyproject.toml "$stamp"; then
    say "Installing gatekeeper into .venv"
    run_pip install --editable ".${1:+[$1]}"
    cp pyproject.toml "$stamp"
    cp pyproject.toml .venv/installed.toml
  fi
}

ensure_test_programs() {
  has git || system_install git git
  has npm || system_install npm node
  has openssl || system_install openssl openssl
  # The tests start servers of their own. Debian and Homebrew keep its programs off the PATH.
  has pg_ctl || ls /usr/lib/postgresql/*/bin/pg_ctl >/dev/null 2>&1 ||
    ls /*/*/opt/postgresql*/bin/pg_ctl >/dev/null 2>&1 || system_install postgresql postgresql@17
  has ssh-keygen || system_install openssh-client openssh
  has shfmt || system_install shfmt shfmt
  has chromium || has chromium-browser || has google-chrome || [ -d /Applications/Chromium.app ] ||
    system_install chromium chromium
}

ensure_claude_code() {
  manifest=.tools/node_modules/@anthropic-ai/claude-code/package.json
  if ! grep -qs "\"version\": \"$CLAUDE_CODE_VERSION\"" "$manifest"; then
    say "Installing Claude Code $CLAUDE_CODE_VERSION into .tools"
    # The tests run the platform package's own binary, so no install script is needed.
    npm install --prefix .tools --ignore-scripts --no-audit --no-fund --loglevel=error \
      "@anthropic-ai/claude-code@$CLAUDE_CODE_VERSION"
  fi
}

# shellcheck disable=SC2086 # the variable is a list of words
ensure_other_agents() {
  if [ "$(cat .tools/agents/installed 2>/dev/null)" != "$OTHER_AGENTS" ]; then
    say "Installing Codex and Copilot into .tools/agents"
    npm install --prefix .tools/agents --ignore-scripts --no-audit --no-fund --loglevel=error \
      --save-exact $OTHER_AGENTS
    printf %s "$OTHER_AGENTS" >.tools/agents/installed
  fi
}

# The MCP servers that the tests run. Each pack names the same version.
NODE_SERVERS='@modelcontextprotocol/server-filesystem@2026.8.31
@modelcontextprotocol/server-postgres@0.6.2 @modelcontextprotocol/server-slack@2025.4.25
@notionhq/notion-mcp-server@2.5.2 @playwright/mcp@0.0.86 @sentry/mcp-server@0.36.0
@supabase/mcp-server-supabase@0.13.0 @modelcontextprotocol/server-everything@2026.8.31'
GIT_SERVER='mcp-server-git==2026.10.19'
SQLITE_SERVER='mcp-server-sqlite==2025.4.25 mcp==1.30.0' # it fails on version 2 of the SDK

ensure_servers() {
  wanted="$NODE_SERVERS $GIT_SERVER $SQLITE_SERVER"
  if [ "$(cat .tools/servers/installed 2>/dev/null)" != "$wanted" ]; then
    say "Installing MCP servers into .tools/servers"
    side_by_side node_servers "python_server git $GIT_SERVER" "python_server sqlite $SQLITE_SERVER"
    printf %s "$wanted" >.tools/servers/installed
  fi
}

# shellcheck disable=SC2086 # the variable is a list of words
node_servers() {
  npm install --prefix .tools/servers --ignore-scripts --no-audit --no-fund --loglevel=error \
    --save-exact $NODE_SERVERS
}

# python_server NAME REQUIREMENT...
python_server() {
  folder=.tools/servers/$1
  shift
  .venv/bin/python -m venv --clear --without-pip "$folder"
  run_pip --python "$folder/bin/python" install "$@"
}
