# Options and variables that lead git to another repository.
elsewhere: --git-dir --work-tree GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

# For each job, the options with which it can still be shown to lose nothing.
understood:
  always: -C -- -q --quiet -v --verbose --no-pager --progress
  reset: --hard --merge
  checkout: -f --force -p --patch -B
  switch: -f --force --discard-changes --force-create
  restore: -S --staged -W --worktree -s --source -p --patch
  clean: -f --force -d -x -X -e --exclude
  remove-worktree: -f --force
  branch: -f --force -d --delete -D -m --move -M
  push: >-
    --force-with-lease --force-if-includes -d --delete -u --set-upstream --no-verify --atomic -o
    --push-option --follow-tags --porcelain

# Settings, as regexes in lower case.
harmless: >-
  (?:color|user|advice|log|status|column|commit|push|pull|init|safe)\..* core\.(?:quotepath|abbrev).*
  diff\.(?:renames|algorithm|noprefix|context).*
holds_command: pager\..* .*(?:pager|editor|command|cmd|fsmonitor|external|textconv|clean|smudge|driver)
follows_url: insteadof pushinsteadof extraheader  # as in `url.ADDRESS.insteadOf`
loses_history: >-  # with its value
  remote\.[^=]+\.(?:push=[+:].+|mirror=(?:true|yes|on|1)) gc\.\w*expire\w*=(?:now|all)
