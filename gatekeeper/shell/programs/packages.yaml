# Package managers and version managers.

npm | cnpm:
  style: exact
  version: -v
  options:
    directory: -C|--dir|--prefix
    flag: -s|--silent -q|--quiet -g|--global -y|--yes -r|--recursive -D --workspaces --if-present --dry-run --ignore-scripts
    text: -w|--workspace --filter|-F --tag --loglevel --access --otp --userconfig --cache --omit --include --scope
    repository: --registry
    write: --logs-dir
  commands:
    ls | list | ll | la | why | explain | root | prefix | bin | help | query | licenses: read
    view | info | show | outdated | search | ping | whoami: fetch
    audit: {does: fetch, cases: [{verb: fix, does: "fetch, write"}, {flags: --fix, does: "fetch, write"}]}
    install | i | ci: {does: "fetch, write, execute", runs: package.json}
    add | update | up | upgrade | dedupe | rebuild | link | create | init: fetch, write, execute
    uninstall | remove | rm | un | unlink | prune | pack | cache | store: write
    version: {cases: [{matching: ., does: write}]}
    config | pkg | c | set:
      operands: kept...
      does: write
      cases: [{verb: get, matching: '(?i)_auth|token|password', does: read secret}, {matching: '^(get|list|ls)\b', does: read}]
    run | run-script:
      operands: task argument...
      does: execute
      runs: package.json
      cases:
        - {line: '^run(-script)?$', does: read}
        # A script that is named after a migration tool passes its words on to it.
        - {matching: '^(prisma|typeorm|knex|sequelize|drizzle-kit) ', operands: command...}
    test | t | start | stop | restart: {operands: task argument..., does: execute, runs: package.json}
    exec | x | dlx: {like: npx}
    publish: {does: send publish, cases: [{flags: --dry-run, does: execute}]}
    unpublish | deprecate: destroy cloud
    token: {does: fetch, commands: {create: "send, read secret", revoke: destroy cloud}}
    login | adduser | logout | owner | dist-tag | access: send
  operands: command...
  does: execute
  runs: package.json
  example: [NAME ls => read, NAME publish => send]
pnpm:
  like: npm
  options: {flag: -w|--workspace-root --parallel --stream, text: --filter-prod --reporter --workspace-concurrency}
  example: pnpm -w publish => send
yarn | bun:
  like: npm
  options: {directory: --cwd, code: -e|--eval}
  commands:
    workspace: {operands: text command..., does: execute}
    npm: {like: npm}
    pm: {does: write, commands: {ls | bin: read}}
  example: NAME prisma migrate reset => execute, destroy
npm-run-all | run-s | run-p: {operands: task..., does: execute, runs: package.json, example: NAME build => execute}
npx | pnpx | bunx:
  operands: command...
  does: execute
  style: exact
  version: -v
  options: {flag: -y|--yes --no --no-install -q|--quiet --bun --workspaces, text: -p|--package -w|--workspace --prefix, script: -c|--call}
  example: NAME -y rimraf@5 build => execute, delete build
semantic-release | np | release-it | gh-pages:
  does: send publish
  cases: [{flags: --dry-run --preview --noop --no-push --print, does: execute}, {matching: '^(version|changelog|generate-config)\b', does: execute}]
  example: NAME => send
lerna | changeset | vsce | ovsx | jsr | goreleaser | maturin:
  does: execute
  commands: {exec: {operands: command..., does: execute, options: {text: --scope}}}
  cases:
    - {flags: --dry-run --snapshot, does: execute}
    - {verb: publish release upload, does: send publish}
    - {verb: unpublish, does: destroy cloud}
  example: NAME publish => send
pip | pip3 | pip3.*:
  style: exact
  commands:
    list: {cases: [{flags: -o --outdated -u --uptodate, does: fetch}]}
    show | freeze | check | inspect | debug | hash | help | tree: read
    index | search: fetch
    install | download | wheel | sync | compile:
      operands: package...
      does: fetch, write, execute
      options: {text: -r|--requirement -c -e, repository: -i|--index-url --extra-index-url, write: -t|--target -o|--output-file}
    uninstall: {operands: package..., does: write}
    cache: {does: write, commands: {dir | info | list: read}}
    config: {operands: kept..., does: write, commands: {list | get | debug: read}}
  options: {write: --log --log-file, run: --python}
  example: [NAME list => read, "NAME install x => fetch, write, execute"]
pipdeptree: {options: {run: --python}, example: pipdeptree => read}
uv:
  style: exact
  options: {directory: --directory, text: --project -p|--python}
  commands:
    run:
      operands: command...
      does: execute
      stdin: python
      options:
        flag: -q -v -n -U -s --frozen --locked --no-sync --no-dev --no-project --isolated --all-extras --all-groups --active
        text: &resolving --from --spec -p|--python -w|--with --extra --no-extra --group --no-group --only-group --package --env-file
          --with-editable --with-requirements --python-platform --index --default-index -i|--index-url --extra-index-url
          -f|--find-links --index-strategy -P|--upgrade-package --resolution --prerelease --exclude-newer --reinstall-package
          --refresh-package --link-mode -C|--config-setting --no-build-package --no-binary-package --cache-dir --color --config-file
    pip: {like: pip}
    tool:
      operands: package...
      does: fetch, write
      cases: [{verb: uninstall, flags: --all, does: write gate}]
      commands: {run: {like: uvx}, list | dir: read}
    python: {does: "fetch, write", commands: {list | find | dir: read}}
    cache: {does: write, commands: {dir: read}}
    remove: {operands: package..., does: write}
    sync | add | lock | venv | init | build | export | tree: fetch, write, execute
    publish: {does: send publish, cases: [{flags: --dry-run, does: fetch}]}
    auth: {does: write, commands: {token: read secret}}
  example: uv run --with x rm a => execute, delete a
uvx:
  operands: command...
  does: fetch, execute
  style: exact
  options: {flag: -q -v -n -U --isolated, text: *resolving}
  example: uvx --from x rm a => fetch, execute, delete a
pipx:
  operands: package...
  does: fetch, write, execute
  commands: {run: {like: uvx}, uninstall-all: write gate, list | environment: read}
  example: pipx list => read
poetry | pipenv | pdm | hatch | rye | pixi | flit:
  style: exact
  options: {directory: -C|--directory}
  commands:
    run: {operands: command..., does: execute, options: {text: -e}}
    show | graph | list | check | about: {cases: [{flags: --outdated -o --latest -l, does: fetch}]}
    env: {does: write, commands: {info | list: read}}
    config | source: {operands: kept..., does: "write, execute"}
    remove | uninstall: {operands: package..., does: write}
    install | add | update | lock | sync | build: fetch, write, execute
    publish: {does: send publish, cases: [{flags: --dry-run, does: write}]}
  example: NAME run rm a => execute, delete a
twine: {commands: {upload: send publish, check: read}, example: twine upload dist/a.whl => send}
conda | mamba | micromamba:
  style: exact
  does: fetch, write, execute
  options: {text: -n|--name -p|--prefix}
  commands:
    list | info: read
    config: {operands: kept..., does: "fetch, write, execute"}
    env: {does: write, commands: {list: read, export: {options: {write: -f|--file}}}}
    run: {operands: command..., does: execute}
  example: NAME run -n x rm a => execute, delete a
nvm | fnm | pyenv | rbenv | nodenv | goenv | asdf | mise | sdk | rvm | corepack | tfenv | ghcup:
  does: fetch, write, execute
  commands:
    ls | list | current | which | where | versions | version | show | root | prefix: read
    exec | x:
      operands: command...
      does: execute
      cases: [{matching: '^\S+@\S+ ', operands: text command...}]
    alias | settings: {cases: [{matching: '\S \S', does: write}]}
    toolchain | target | component: {does: "fetch, write", commands: {list: read}}
    run: {operands: task}
    npm | pnpm | yarn: {like: pnpm}
  example: NAME list => read
rustup: {like: nvm, commands: {run: {operands: text command..., does: execute}}, example: "rustup run stable rm a => execute, delete a"}
volta: {like: nvm, commands: {run: {operands: command..., does: execute, options: {text: --node --npm --yarn}}}, example: "volta run rm a => execute, delete a"}
cargo:
  style: exact
  options: {text: --manifest-path -p|--package -Z, setting: --config, directory: -C}
  commands:
    version | locate-project | pkgid | help | verify-project: read
    tree | metadata: {does: "fetch, write", cases: [{flags: --frozen --no-deps, does: read}, {flags: --locked, does: fetch}]}
    run: execute
    search | info: fetch
    fmt: {does: write, cases: [{line: '--check\b', does: read}]}
    add | remove | update | fetch | new | init | vendor: fetch, write
    clean: {does: write, recursive: always, options: {delete: --target-dir}}
    publish: {does: send publish, cases: [{flags: --dry-run -n, does: execute}]}
    yank: destroy cloud
    sqlx: {like: sqlx}
  cases: [{line: '^--list$', does: read}]
  example: cargo +nightly publish => send
go:
  style: long
  options: {directory: -C}
  commands:
    version | help: read
    doc: {cases: [{flags: -http, does: execute}]}
    list: {cases: [{line: '-mod[ =]mod|-toolexec|-export|-compiled', does: execute}, {flags: -u -versions, does: fetch}, {verb: all *@*, does: fetch}]}
    env: {options: {flag: -w -u}, cases: [{flags: -w -u, operands: kept..., does: write}]}
    mod: {does: "fetch, write", commands: {graph | why: fetch, verify: read}}
    build: {does: execute, options: {write: -o}}
    get | install: {operands: image..., does: "fetch, write"}
    fmt | clean: write
  example: go build -o bin/a . => execute, write bin/a
gem:
  version: -v
  commands:
    list | which | env | environment | contents: {cases: [{flags: -r --remote, does: fetch}]}
    sources: {does: "write, execute", options: {kept: -a|--add}}
    push: send publish
    yank: destroy cloud
  example: gem push a.gem => send
bundle | bundler:
  version: -v
  commands:
    exec: {operands: command..., does: execute}
    config: {operands: kept..., does: "write, execute"}
    version: read
  example: NAME exec rake db:drop => execute, destroy
composer:
  commands:
    show | info | licenses | why | depends | validate:
      cases: [{without: --no-plugins, does: execute}, {flags: --outdated -o --latest -l -a, does: fetch}]
    run | run-script: {operands: task}
    config: {operands: kept..., does: "write, execute"}
  example: composer show --no-plugins => read
dotnet:
  style: long
  commands:
    nuget: {operands: kept..., does: write, commands: {push: send publish, delete: destroy cloud}}
    user-secrets: {does: write, commands: {list: read secret}}
    ef:
      does: execute
      cases: [{matching: '^database (drop|update 0)\b', does: destroy database}]
  cases: [{line: '^--(info|list-sdks|list-runtimes)$', does: read}]
  example: dotnet ef database drop => destroy
nuget | pod | dart | flutter | swift | cabal | stack | opam | luarocks | cpan | cpanm | conan | vcpkg | nimble:
  does: execute
  commands: {exec: {operands: command..., does: execute}}
  cases: [{flags: --dry-run, does: execute}, {verb: publish push upload, does: send publish}]
  example: NAME install => execute
brew | port:
  version: -v
  does: fetch, write, execute
  commands:
    list | ls | leaves | deps | uses | config | desc: read
    info | search | outdated: fetch
    services: {does: write, commands: {list: read}}
  cases: [{line: '^--(prefix|cellar|repository|cache)( \S+)?$', does: read}, {flags: --zap, does: delete system}]
  example: NAME list => read
dnf | yum | zypper | snap | flatpak | microdnf:
  like: apt
  commands: {info | search: fetch, list: {cases: [{without: --installed -C, matching: '^(?!installed)', does: fetch}]}}
  example: [NAME remove x => delete, NAME search x => fetch]
apt | apt-get | aptitude | apk | pkg:
  operands: installer...
  does: fetch, write, execute
  options: {text: -t, setting: -o|--option}
  commands:
    list | show | policy | depends | rdepends | info | search: read
    remove | purge | erase | del | uninstall:
      does: delete system
      cases: [{flags: -s --simulate --dry-run, does: read}]
  example: NAME remove x => delete
apt-cache | dpkg-query | apt-file:
  cases: [{verb: update gencaches, does: write}]
  example: NAME search x => read
dpkg | dpkg-deb:
  operands: installer...
  does: write, execute
  cases:
    - {flags: -r --remove -P --purge, does: delete system}
    - {flags: -l --list -L --listfiles -s --status -S --search -c --contents -I --info --get-selections --print-architecture --compare-versions, without: --pre-invoke --post-invoke --log -i, operands: "", does: read}
  example: NAME -l => read
rpm:
  operands: installer...
  does: write, execute
  cases: [{flags: -e --erase, does: delete system}, {flags: -q --query -V, without: --pipe -E --eval -D --define, operands: "", does: read}]
  example: rpm -qa => read
pacman | yay | paru:
  does: fetch, write, execute
  cases: [{flags: -R --remove, does: delete system}, {flags: -Q --query, without: --logfile, does: read}]
  example: NAME -Qi x => read
nix | devbox:
  does: fetch, execute
  options: {command: -c|--command}
  commands: {run: {operands: command..., does: "fetch, execute"}}
  example: NAME develop -c rm a => fetch, execute, delete a
nix-shell: {does: execute, options: {script: --run --command}, example: "nix-shell --run 'rm a' => execute, delete a"}
huggingface-cli | hf | kaggle | wandb | ollama:
  does: fetch, write
  cases:
    - {matching: '^auth token$', does: read secret}
    - {verb: upload upload-large-folder push, does: send publish}
    - {verb: delete, does: destroy cloud}
  example: NAME push a => send
