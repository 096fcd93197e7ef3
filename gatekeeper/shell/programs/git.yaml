# Version control.

git:
  repository: other
  version: -v
  hyphenated: true
  options:
    directory: -C
    setting: -c --config-env
    flag: --no-pager --paginate --bare --no-optional-locks --literal-pathspecs
    text: --git-dir --work-tree --namespace
    run: --exec-path
  cases: [{line: '^(--exec-path|--(html|man|info)-path)?$', does: read}]
  commands:
    status | describe | shortlog | rev-list | ls-tree | merge-base | name-rev | for-each-ref | show-ref | show-branch | cherry | count-objects | check-* | verify-* | var | version | patch-id | stripspace | get-tar-commit-id:
      options: {flag: -c -C, write: --output}
      prints: word
    help: {cases: [{flags: -w --web -i --info, does: execute}]}
    log | show | diff | whatchanged | diff-tree | diff-index | diff-files | range-diff | blame | annotate | cat-file:
      operands: revision...
      options:
        flag: -c -C --no-index --ext-diff --name-only --stat
        write: --output
        text: -S -G -L -n --grep --author --since --until --format
      cases:
        - {flags: --ext-diff, does: execute}
        - {flags: --no-index, operands: read..., recursive: always}
        - {flags: --name-only, operands: text..., prints: paths}
        - {flags: --stat --name-status --quiet, without: -p, operands: text...}
        - {line: '(^| )log ', without: -p -u --patch -L -c --cc, operands: text...}
        - {line: '(^| )diff( -[\w-]++){0,8}( HEAD)?( -- .*| [^\s.]*[./][^\s.]\S*| \.)?$', prints: changes}
    rev-parse:
      options: {optional: --abbrev-ref --short}
      prints: word
      cases:
        - {flags: --show-toplevel, prints: project}
        - {flags: --git-dir --git-common-dir --absolute-git-dir, prints: repository}
        - {flags: --abbrev-ref, matching: '^HEAD$', prints: branch}
    ls-files:
      operands: list...
      prints: paths
      options: {flag: -c -o|--others}
      cases: [{flags: -o, matching: '^$', prints: everything}]
    grep:
      operands: pattern revision...
      options:
        flag: -c -l|--files-with-matches|--name-only
        pattern: -e
        text: -A -B -C
        optional: -O|--open-files-in-pager
      cases: [{flags: -O, does: execute}, {flags: -l, prints: paths}]
    fsck: {cases: [{flags: --lost-found, does: write}]}
    hash-object: {operands: list..., cases: [{flags: -w, does: write}]}
    merge-tree: write
    symbolic-ref: {prints: word, options: {flag: --short -q|--quiet}, cases: [{matching: '\S \S', does: write}, {flags: -d --delete, does: write}, {flags: --short, matching: '^HEAD$', prints: branch}]}
    archive:
      options: {write: -o|--output, host: --remote}
      cases: [{flags: --remote, does: fetch}]
    format-patch:
      does: write
      options: {write: -o|--output-directory --output}
      cases: [{flags: --stdout, does: read}]
    bundle:
      commands: {create: {operands: write, does: write}, verify | list-heads: read}
    branch:
      repository: branch
      options:
        flag: -d|--delete -D -f|--force -m|--move -M -c|--copy -C -l|--list -a|--all -r|--remotes
          --unset-upstream --edit-description --show-current
        text: --contains --no-contains --merged --no-merged --points-at --sort --format -u|--set-upstream-to
      prints: word
      cases:
        - {flags: --show-current, prints: branch}
        - {flags: -D, without: -r, does: destroy history}
        - {flags: -d, line: '(^| )(-[a-z]*f|--force)', does: destroy history}
        - {flags: -f, without: -l, does: destroy history}
        - {flags: -d -D -m -M -c -C -u --unset-upstream --edit-description, does: write}
        - {matching: ., without: -l, does: write}
    tag:
      repository: tag
      options:
        flag: -l|--list -d|--delete -v|--verify -f|--force
        optional: -n
        read: -F|--file
        text: -m|--message -u|--local-user --contains --no-contains --merged --no-merged --points-at --sort --format
      cases: [{matching: ., without: -l -v -n, does: write}]
    stash:
      repository: index
      does: write
      options: {text: -m|--message, write: --output}
      commands:
        list | show: {cases: [{flags: --ext-diff, does: execute}]}
        drop: {repository: drop-stash, does: destroy uncommitted}
        clear: {repository: clear-stash, does: destroy uncommitted}
        push | save | pop | apply | create | store: {repository: index, does: write}
        branch: write
    remote:
      does: read
      commands:
        get-url: read
        show: {cases: [{matching: ., without: -n, does: fetch}]}
        update | prune | set-head: fetch, write
        add | set-url: {operands: remote..., does: write, options: {text: -t -m}}
        remove | rm | rename | set-branches: write
    config:
      operands: stored...
      options: {text: --type --default --blob, read: -f|--file, flag: -l|--list -e|--edit --global --system --local --worktree --add --replace-all --bool --int}
      cases:
        - {matching: '(?i)^(get )?\S+\.\S*(token|password|secret|extraheader)$', without: --unset --unset-all, operands: "", does: read secret}
        - {flags: --get --get-all --get-regexp --get-urlmatch -l, operands: "", does: read}
        - {matching: '^(get|list)\b', operands: "", does: read}
        - {flags: --global, line: '\.[^\s.]++ \S|--(unset|remove|rename|edit)|\bunset\b', matching: '^(?!user\.|safe\.)', does: write system}
        - {flags: --system, matching: '\S \S', does: write system}
        - {flags: --unset --unset-all --remove-section --rename-section -e, does: write}
        - {matching: '\S |^edit$', does: write}
    reflog:
      does: read
      cases: [{flags: --ext-diff, does: execute}, {matching: '^write ', does: write}]
      options: {write: --output}
      commands:
        expire | delete | drop: {does: destroy history, cases: [{flags: -n --dry-run, does: read}]}
    worktree:
      commands:
        list: read
        add: {repository: add-worktree, operands: create, does: write, options: {text: -b -B --reason}}
        remove:
          repository: remove-worktree
          does: delete
          options: {flag: -f|--force}
          cases: [{flags: -f, does: destroy uncommitted}]
        prune: {does: write, cases: [{flags: -n --dry-run, does: read}]}
        lock | unlock | move | repair: write
    submodule:
      does: read
      commands:
        status | summary: read
        set-url: {operands: remote..., does: "fetch, write"}
        foreach: {operands: script...}
        deinit: {does: write, cases: [{flags: -f --force, does: destroy uncommitted}]}
        add: {operands: repository, does: "fetch, write", options: {text: -b --name}}
        update: {does: "fetch, write", cases: [{flags: -f --force, does: "fetch, destroy uncommitted"}]}
        "*": fetch, write
    notes: {does: read, options: {read: -F|--file}, commands: {list | show: read, "*": write}}
    sparse-checkout: {does: write, commands: {list: read}}
    bisect: {does: write, commands: {log: read, run: {operands: command..., does: write}}}
    lfs:
      does: write
      commands:
        ls-files | status | env | version: read
        track: {does: write, cases: [{line: 'track$', does: read}]}
        fetch | pull: fetch, write
        push: send
        migrate: {does: destroy history, commands: {info: read}}
    mv:
      repository: index
      operands: moved... destination
      recursive: always
      does: write
      cases: [{flags: -n --dry-run, operands: "", does: read}]
    add | stage:
      repository: index
      operands: staged...
      does: write
      recursive: -f
      options: {flag: -f|--force -A|--all -u|--update}
      cases:
        - {flags: -n --dry-run, without: -e -i -p --edit --interactive --patch, operands: "", does: read}
        - {flags: -u, operands: ""}
        - {flags: -A, default: .}
    merge | cherry-pick | revert | am:
      repository: commit
      does: write
      runs: &hooks pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit post-merge pre-rebase
        post-rewrite post-checkout pre-push reference-transaction
    update-index: {does: write, cases: [{flags: --add, operands: staged...}]}
    mktag | mktree | write-tree | commit-tree | pack-refs | repack | maintenance | rerere | replace | subtree | merge-file:
      does: write
    apply:
      repository: index
      operands: patch-file...
      stdin: patch
      does: write
      options: {strip: -p, into: --directory}
      cases:
        - {flags: --check --stat --numstat --summary, without: --apply --build-fake-ancestor, does: read}
        - {flags: --cached, operands: read..., stdin: text}
        - {flags: -R --reverse, stdin: undone}
    init: {operands: create, does: write, options: {text: -b|--initial-branch}}
    commit:
      operands: staged...
      repository: commit
      does: write
      runs: *hooks
      options: {text: -m|--message -c -C --author --date --fixup --squash --trailer, read: -F|--file -t|--template, flag: -n|--no-verify -a|--all --amend}
      cases: [{flags: --dry-run, without: --interactive -p, does: read}]
    rebase: {repository: rebase, does: write, runs: *hooks, options: {hook: -x|--exec}}
    rm:
      repository: index
      operands: delete...
      recursive: -r
      does: delete
      options: {flag: -f|--force -n|--dry-run --cached}
      cases:
        - {flags: -n, operands: "", does: read}
        - {flags: --cached, operands: "", does: write}
    reset:
      repository: reset
      does: write
      options: {flag: --hard --soft --mixed --merge --keep}
      cases: [{flags: --hard --merge, does: destroy uncommitted}]
    checkout:
      repository: checkout
      does: write
      runs: *hooks
      options: {flag: -f|--force -p|--patch -2|--ours -3|--theirs -q|--quiet -m -l, text: -b -B --orphan --conflict}
      cases:
        - {flags: -f, does: destroy uncommitted}
        # With a start point, this moves a branch as `git branch -f` does.
        - {flags: -B, matching: '^(?!HEAD$).', does: destroy history}
        # Of many files, those with no conflict lose their changes.
        - {flags: --ours --theirs, matching: &many '(^| )(\.|:/|\S*[/*]|\S*\*\S*|[a-z_/-]+)( |$)', does: destroy uncommitted}
        - {flags: -b -B -t --track --detach --orphan --ours --theirs, does: write}
        - {line: '(^| )checkout( -q)? [^\s-]\S* --$', does: write}
        - {flags: -- -p --pathspec-from-file, operands: write..., does: destroy uncommitted}
        - {matching: '\S \S|^[.:]|\*|/$', does: destroy uncommitted}
        - matching: '\.(py|[cm]?[jt]sx?|json|ya?ml|toml|md|txt|lock|go|rs|rb|java|kt|php|c|h|cpp|cs|css|scss|html|sh|sql|xml|vue|swift|tf|cfg|ini|mod|sum)$|(^|/)(Makefile|Dockerfile|Gemfile)$'
          does: destroy uncommitted
        - {exists: true, does: destroy uncommitted}
    switch:
      repository: switch
      does: write
      options: {flag: -f|--force|--discard-changes, text: -c|--create -C|--force-create}
      runs: *hooks
      cases:
        - {flags: -f, does: destroy uncommitted}
        - {flags: --force-create, matching: '^(?!HEAD$).', does: destroy history}
    restore:
      repository: restore
      operands: write...
      does: destroy uncommitted
      options: {flag: -S|--staged -W|--worktree, text: -s|--source}
      cases: [{flags: --ours --theirs, matching: *many}, {flags: -S --ours --theirs, without: -W, operands: "", does: write}]
    checkout-index: {does: write, cases: [{flags: -f --force, does: destroy uncommitted}]}
    read-tree: {does: write, cases: [{flags: --reset, does: destroy uncommitted}]}
    clean:
      repository: clean
      does: destroy uncommitted
      options: {flag: -n|--dry-run -f|--force, text: -e|--exclude}
      cases: [{flags: -n, does: read}]
    gc:
      does: write
      cases: [{line: '--prune=(now|all)', does: destroy history}]
    prune: {does: destroy history, cases: [{flags: -n --dry-run, does: read}]}
    update-ref:
      repository: ref
      does: write
      cases: [{flags: -d, does: destroy history}, {matching: '^(HEAD|refs/heads/)', does: destroy history}]
    filter-branch | filter-repo: {repository: commit, does: destroy history, cases: [{flags: --analyze --dry-run, does: write}]}
    clone:
      operands: repository create
      does: fetch, write
      options: {text: -b|--branch --depth -o|--origin --filter -j|--jobs --reference --template --shallow-since --shallow-exclude
        --separate-git-dir, flag: -q|--quiet -v -n --bare --mirror --recursive --single-branch, hook: -u|--upload-pack}
    pull: {like: git fetch, repository: pull}
    fetch:
      repository: fetch
      operands: repository
      does: fetch, write
      options: {text: --depth -j, hook: --upload-pack}
      # A forced refspec that ends in a local branch moves it as `git branch -f` does.
      cases:
        - {matching: ' \+(?!(refs/)?(pull|merge-requests)/)\S+:(?!refs/(?!heads/))\S', does: "fetch, destroy history"}
        - {flags: -f --force, matching: ' (?!(refs/)?(pull|merge-requests)/)\S+:(?!refs/(?!heads/))\S', does: "fetch, destroy history"}
    ls-remote: {operands: repository, does: fetch, options: {hook: --upload-pack --exec}}
    push:
      repository: push
      operands: pushed-to
      default: origin
      does: send
      runs: *hooks
      options:
        flag: -f|--force -d|--delete -n|--dry-run -u|--set-upstream --mirror --prune --tags --all --no-verify
          -v|--verbose -q|--quiet --follow-tags --atomic
        optional: --force-with-lease
        text: -o|--push-option --recurse-submodules
        pushed-to: --repo
        hook: --receive-pack --exec
      cases:
        - {flags: -n, does: fetch}
        - {flags: -f -d --mirror --prune --force-with-lease, does: "send, destroy history"}
        - {matching: '(^| )[+:]\S', does: "send, destroy history"}
    send-email: send local-data
    send-pack | http-push: {like: git push}
    credential | credential-*: {does: write, cases: [{verb: fill get, does: read secret}]}
  example:
    - git -C src log -1 => read
    - git push -uf origin main => send, destroy
    - git -c core.pager=./x log => execute
git-filter-repo | bfg: {does: destroy history, example: NAME --path a => destroy}
tig | gitk: {does: execute, example: NAME => execute}
hg:
  options: {directory: -R|--repository --cwd, setting: --config, write: -o|--output}
  commands:
    status | st | log | diff | cat | annotate | blame | summary | id | heads | tip | branches | root | files: read
    add: {operands: staged..., does: write}
    commit | ci | merge | init | shelve | unshelve | branch | tag: write
    pull | clone: fetch, write
    push: send
    revert | purge | clean: destroy uncommitted
    strip | rollback | prune: destroy history
    update | up | checkout: {does: write, cases: [{flags: -C --clean, does: destroy uncommitted}]}
  example: hg purge => destroy
svn:
  commands:
    status | st | diff | info:
      operands: read...
      options: {hook: --diff-cmd, setting: --config-option}
      cases: [{flags: -u --show-updates -r -c, does: fetch}]
    log | ls | list | cat | blame: fetch
    update | up | checkout | co: fetch, write
    commit | ci: send
    add: {operands: staged..., does: write}
    revert: destroy uncommitted
    cleanup: {does: write, cases: [{flags: --remove-unversioned, does: destroy uncommitted}]}
    delete | rm | del: {does: delete, cases: [{matching: '://', does: destroy cloud}]}
  example: svn revert -R . => destroy
jj:
  does: write
  commands:
    abandon | restore: destroy uncommitted
    git: {commands: {push: send, fetch | clone: "fetch, write"}}
  example: jj abandon => destroy
pre-commit | lefthook | husky | lint-staged | commitlint | cz: {does: execute, example: NAME run => execute}

gh | glab | tea | hub:
  style: exact
  does: send
  options: {forge: -R|--repo, post: -t|--title -b|--body -m|--message --description --comment, text: -q|--jq --json -S|--search -l|--label --hostname}
  cases: &forge
    - {matching: '^(create|comment|note|edit|close) ', operands: post..., does: send}
    - {matching: '^(merge|reopen|review|ready|run|set) ', does: send}
    - {matching: '^(list|view) ', does: fetch}
    - {verb: delete delete-asset archive transfer, does: destroy cloud}
    - {verb: list ls view status diff checks check watch search get trace item-list field-list, does: fetch}
    - {verb: checkout clone download, does: "fetch, write"}
  commands:
    version | help | completion: read
    status | search | browse: fetch
    pr | mr | issue: {does: send, cases: *forge, options: {post-file: -F|--body-file}}
    run | workflow | ci | project | org | ruleset: {does: send, cases: *forge}
    label: {does: send, cases: *forge, commands: {clone: send}}
    codespace | cs:
      does: send
      cases: *forge
      commands: {ssh: {operands: script..., does: "fetch, execute", inside: container, options: {text: -c|--codespace}}}
    cache: {does: send, commands: {list | ls: fetch}}
    config | alias | extension: {does: write, commands: {get | list: {cases: [{verb: "*token", does: read secret}]}}}
    repo:
      does: send
      cases:
        - {line: '--visibility[ =]public', does: send publish}
        - {verb: create, flags: --push --source, line: --public, does: send publish}
        - {verb: sync, flags: --force, does: destroy history}
        - {verb: delete archive transfer, does: destroy cloud}
        - {verb: clone set-default, does: "fetch, write"}
        - {verb: list view, does: fetch}
    release:
      does: send
      cases: *forge
      options: {read: -F|--notes-file}
      commands: {create | upload: send publish}
    gist | snippet:
      does: send
      cases: *forge
      commands:
        create | new: {operands: upload..., default: "-", does: send publish, options: {text: -d|--desc -f}}
        edit: {operands: text upload, does: send, options: {upload: -a|--add, text: -d|--desc -f|--filename -r|--remove}}
    secret | variable | ssh-key | gpg-key | deploy-key:
      does: send
      cases: *forge
      commands: {set | add: send local-data, remove: destroy cloud}
    auth:
      does: fetch, write
      stdin: credential
      commands:
        token | git-credential: read secret
        status: {does: fetch, options: {flag: -t|--show-token}, cases: [{flags: -t, does: "fetch, read secret"}]}
    api:
      does: fetch
      prints: download
      operands: api-path
      options: {text: -X|--method -H|--header, api-field: -f|--raw-field, data: -F|--field, upload: --input}
      cases:
        - {line: '(?i)(-X|--method)[ =]?DELETE', does: destroy cloud}
        - {matching: /git/refs/, line: '\bforce=true', does: destroy history}
        - {line: ' (private=false|visibility=public)\b', does: send publish}
        # As with `gh pr comment --body-file`, a comment's text may come from a file.
        - {matching: '/(comments|replies|reviews|pulls|issues)(/\d+)?$', line: '^[^@]* body=@[^\s@]+\.md( [^@]*)?$', without: --input, ignores: data, does: send posted}
        - {matching: '^graphql$', line: '(?s)^(?!.*(mutation|\x00|=@)).* query=\s*(query\b|\{)', without: --input, ignores: data, does: fetch}
        - {line: '(?i)(-X|--method)[ =]?(POST|PUT|PATCH)', does: send}
        - {flags: -X, line: '(?is)^(?!.*(\x00|=@)).*(-X|--method)[ =]?GET\b', without: --input, ignores: data, does: fetch}
        - {flags: -f, does: send}
  example: [NAME pr view 1 => fetch, NAME repo delete a/b => destroy]
