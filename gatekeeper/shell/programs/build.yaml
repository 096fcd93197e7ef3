# Compilers, task runners, test runners, linters and formatters.

make | gmake:
  operands: task...
  runs: Makefile
  does: execute
  version: -v
  options: {directory: -C|--directory, installer: -f|--file|--makefile, text: -I -o -W, flag: -n|--dry-run|--just-print}
  cases: [{flags: -n, operands: text..., runs: ""}]
  example: NAME -j4 test => execute
just | task | invoke | inv | nox | tox | turbo | nx | mage | gulp | grunt | ant | sbt | lein | poe | fab | cap | moon | rush:
  operands: task...
  does: execute
  options: {installer: -f --justfile -t --taskfile --noxfile --gulpfile --gruntfile}
  cases: [{flags: --dry-run --list -l, operands: text...}, {verb: publishSigned sonatype*Release, does: send publish}]
  example: NAME build => execute
gradle | gradlew | mvn | mvnw:
  operands: task...
  does: execute
  version: -v
  style: exact
  options: {optional: -D -P}
  cases:
    - {verb: "flywayClean flyway:clean dropAll liquibase:dropAll", does: destroy database}
    - {verb: "deploy deploy:* publish release:perform publishToSonatype publishPlugins publish*Repository publish*Central publish*Bundle", without: --dry-run, does: send publish}
  example: NAME test => execute
bazel | bazelisk | buck2 | pants | ctest | meson | ninja | scons | xcodebuild | msbuild | autoreconf | zig | earthly:
  does: execute
  version: version -V
  example: NAME build => execute
cmake:
  does: execute
  options: {installer: -P}
  cases:
    - {flags: -E, matching: '^(rm|remove|remove_directory) ', operands: text delete..., recursive: always}
  example: [cmake --build b => execute, "cmake -E rm -rf a => execute, delete a"]
gcc | gcc-[0-9]* | g++ | g++-[0-9]* | cc | c++ | clang | clang-[0-9]* | clang++ | rustc | gfortran | nvcc | ld | as | nasm | ghc | swiftc | javac | kotlinc | protoc:
  operands: parameter...
  does: write
  style: long
  version: -v -V -vV -dumpversion -dumpfullversion -dumpmachine
  options: {write: -o}
  cases: [{line: '^(--?print[-= ][\w=.-]+|--explain \w+)$', does: read}]
  example: NAME a -o b => write b
nm | objdump | readelf | size | ldd | otool | addr2line | c++filt | javap | dwarfdump | wasm-objdump | llvm-nm | llvm-objdump | llvm-readelf | llvm-size | rustfilt:
  operands: read...
  options: {run: --plugin}
  example: NAME a.out => read a.out
strip | patchelf | upx | ranlib: {operands: write..., does: write, example: NAME a => write a}
pkg-config | pkgconf | curl-config | mysql_config | php-config | xml2-config | llvm-config | python3-config | pg_config: {options: {write: --log-file}, example: NAME --libs => read}
gdb | lldb | py-spy | dlv: {does: execute, options: {command: --args}, example: NAME a => execute}
perf:
  does: execute
  commands: {stat | record | trace: {operands: command..., does: execute, options: {text: -e -p -r -F, write: -o}}}
  example: perf stat rm a => execute, delete a
pytest | py.test | unittest | coverage | jest | vitest | mocha | ava | playwright | cypress | karma | rspec | phpunit | pest | behave | bats | k6 | locust:
  does: execute
  example: NAME tests => execute
tsc | vite | webpack | rollup | esbuild | next | nuxt | astro | ng | parcel | babel | swc | sass | tailwindcss | storybook | expo:
  does: execute
  version: -v -V
  example: NAME build => execute
# Linters as a class load plug-ins, run other programs or write caches.
mypy | shellcheck | hadolint | actionlint | yamllint | pyflakes | pycodestyle | vulture | swiftlint | pyright | pylint | flake8 | bandit | eslint | stylelint | rubocop | golangci-lint | staticcheck | phpstan | clang-tidy | semgrep | biome | oxlint | sqlfluff | tflint | checkov | trivy | gitleaks | ansible-lint | markdownlint:
  does: execute
  version: version -V
  example: NAME src => execute
uvicorn | gunicorn | jupyter | streamlit | sphinx-build | mkdocs | hugo | jekyll | doxygen | pdflatex | latexmk | ctags:
  does: execute
  cases: [{verb: gh-deploy, does: send publish}]
  version: version -V
  example: NAME app => execute
venv | virtualenv: {operands: create, does: write, options: {text: -p|--python}, example: NAME .venv => write .venv}
ruff:
  does: write
  commands:
    version | rule | linter | config: read
    check:
      operands: read...
      does: write
      cases: [{flags: --fix --fix-only --add-noqa -o --output-file, operands: write...}, {flags: --no-cache -n --diff, does: read}]
    format: {like: black}
  example: ruff format src => write src
black | isort | rustfmt | stylua:
  operands: write...
  does: write
  style: exact
  options: {text: -l|--line-length --config --exclude --profile --edition}
  cases: [{flags: --check --diff --check-only, without: --emit, operands: read..., does: read}]
  example: [NAME src => write src, NAME --check src => read src]
prettier:
  operands: read...
  does: execute
  options: {text: --config --ignore-path, flag: -w|--write}
  cases: [{flags: -w, operands: write...}, {flags: --no-config, without: --cache --plugin, does: read}]
  example: prettier --write src => write src, execute
gofmt | goimports | gofumpt | shfmt | codespell | typos:
  operands: read...
  options: {text: -i -r -local, flag: -w|--write|--write-changes}
  cases: [{flags: -w, operands: write..., does: write}, {line: '-(cpu|mem)profile|-trace|--dump-config', does: write}]
  example: NAME -w a => write a
clang-format | autopep8 | yapf | autoflake:
  operands: read...
  options: {flag: -i|--in-place, text: -style|--style}
  cases: [{flags: -i, operands: write..., does: write}]
  example: NAME -i a => write a
dvc:
  does: write
  commands:
    push: send local-data
    destroy | gc: destroy history
  example: dvc gc => destroy
# Known only so far that `--version` and `--help` are reads.
redis-server | postgres | mysqld | mongod | memcached | haproxy | chromium | chromium-browser | google-chrome | firefox | chromedriver | geckodriver | qemu-system-* | emcc | wasm-pack | wasmtime | rust-analyzer | gopls | clangd | buf | air | erl | irb | ocaml | dune | nim | crystal | elm | scalac | clojure | jshell | mono | bison | flex | m4 | autoconf | automake | libtool | swiftformat | ktlint | dprint | taplo | rdoc | pydoc | pydoc3 | cython | pyinstaller | pip-compile | pip-sync | pip-audit | snyk | syft | grype | infracost | terraform-docs | kubeconform | kubeval | conftest | opa | stern | k9s | lazygit | fzf:
  does: execute
  version: version -V
  example: [NAME a => execute, NAME --version => read]
