# Files and folders. The format is described in docs/shell.md.

cat | gcat:
  operands: read...
  prints: input
  example: NAME -n a.txt => read a.txt
rev | zcat | bzcat | xzcat | zstdcat | lz4cat | gzcat: {operands: read..., prints: recoded, example: NAME a => read a}
tac | nl | strings | od | hexdump | hd | hexyl | more | zless | zmore | most | mdcat:
  operands: read...
  example: NAME a.txt => read a.txt
glow:
  operands: read...
  closed: true
  options: {text: -s|--style -w|--width}
  cases: [{matching: '^config$', does: execute}, {matching: '^git(hub|lab)\.com/', does: fetch}]
  example: glow a.md => read a.md
less:
  operands: read...
  options: {write: -o|-O|--log-file|--LOG-FILE, text: -p -x}
  cases: [{line: '(^| )\+\S*[!|sv]', does: execute}, {flags: -k --lesskey-file --lesskey-src --lesskey-content, does: execute}]
  example: less -N a.txt => read a.txt
bat | batcat:
  operands: read...
  options: {text: -l|--language -r|--line-range -H --style --theme --color --paging, hook: --pager}
  cases: [{matching: '^cache$', does: write}, {flags: --generate-config-file, does: write}]
  example: NAME -r 1:9 a.txt => read a.txt
head | tail | ghead | gtail:
  operands: read...
  prints: lines
  options: {text: -n|--lines -c|--bytes -s --pid}
  example: NAME -n 5 a.txt => read a.txt
ls | gls | dir | vdir | exa | eza | lsd:
  operands: list...
  default: .
  prints: paths
  recursive: -R
  options: {flag: -R|--recursive, text: -I|--ignore --hide --time-style}
  example: NAME -l src => read src
tree:
  operands: list...
  default: .
  recursive: always
  options: {text: -L -I -P -H --filelimit --charset, write: -o}
  cases: [{flags: -R, does: write}]
  example: tree -L 2 -o out src => read src, write out
stat | gstat | file | lsattr | getfacl | namei | pathchk | mountpoint:
  operands: list...
  options: {text: -c|--format --printf, read: --files-from -m|--magic-file}
  cases: [{flags: -C --compile, does: write}]
  example: NAME a.txt => read a.txt
ncdu | gdu | dua:
  operands: list...
  closed: true
  options: {flag: -n -x -h -s -p, write: -o}
  cases: [{verb: i interactive, does: execute}]
  example: NAME src => read src
du | dust | duf | df:
  operands: list...
  options: {text: -d|--max-depth -t -B --exclude, read: --files0-from}
  example: NAME src => read src
wc | md5sum | md5 | sha1sum | sha224sum | sha256sum | sha384sum | sha512sum | shasum | b2sum | b3sum | cksum | sum | xxhsum | crc32:
  operands: list...
  prints: word
  stdin: credential
  options: {read: --files0-from}
  example: NAME a.txt => read a.txt
tokei | cloc | scc | sloccount:
  operands: list...
  closed: true
  options:
    flag: --by-file --files --json --csv --md --quiet --hidden --no-cocomo -C|--compact -f
    write: --out --report-file --sql
    text: --exclude-dir --exclude-ext --include-lang --include-ext -e|--exclude -t|--types -s|--sort
  cases: [{line: '(^| )(-o|--output)[ =](?!json|yaml|cbor)', does: write}, {flags: -o --output}, {line: '--vcs[ =]git( |$)'}]
  example: NAME src => read src
"test | [ | [[":
  does: read names-only
  style: long
  options: {list: -e -f -d -r -w -x -s -L -h}
  example: test -f a.txt => read a.txt
realpath | grealpath:
  operands: list...
  prints: absolute
  options: {text: --relative-to --relative-base}
  example: NAME a.txt => read a.txt
readlink | greadlink:
  operands: list...
  cases: [{flags: -f -e -m, prints: absolute}]
  example: NAME -f a.txt => read a.txt
pwd: {prints: absolute, example: pwd => read}
dirname: {prints: parent, example: dirname a/b => read}
basename: {prints: name, example: basename a/b => read}
find | gfind | bfs:
  reader: find
  example: NAME src -name a.pyc -delete => delete src/a.pyc
fd | fdfind:
  operands: text list...
  default: .
  prints: paths
  options:
    text: -e|--extension -t|--type -E|--exclude -d|--max-depth -S|--size --changed-within --changed-before
    each: -x|--exec -X|--exec-batch
    directory: --base-directory
    list: --search-path
  example: NAME -e pyc . src -x rm => delete src/*
locate | plocate | mlocate | mdfind | mdls:
  does: read names-only
  example: NAME notes => read

rm | grm | zf_rm:
  operands: delete...
  does: delete
  recursive: -r
  options: {flag: -r|-R|--recursive -f|--force -d|--dir -v|--verbose}
  example: NAME -rf build => delete build
rmdir | grmdir | zf_rmdir: {like: unlink, tags: keeps-content, example: NAME a => delete a}
unlink | gunlink:
  operands: delete...
  does: delete
  example: NAME a => delete a
shred | gshred | srm | wipe:
  operands: delete...
  does: delete
  recursive: -r
  options: {text: -n|--iterations -s|--size}
  example: NAME -n 3 a => delete a
trash | trash-put | rimraf | del-cli:
  operands: delete...
  does: delete
  recursive: always
  example: NAME build => delete build
gio: {commands: {trash | remove: {like: trash}, info | list: {operands: list...}}, example: gio trash a => delete a}
trash-empty: {does: destroy uncommitted, example: trash-empty => destroy}
cp | gcp:
  operands: source... destination
  does: write
  recursive: -r -a
  options:
    flag: -r|-R|--recursive -a|--archive -f|--force -i|--interactive -n|--no-clobber -p -P -L -H -u|--update -v|--verbose -l -x -b -d
    exact-name: -T|--no-target-directory
    into: -t|--target-directory
    text: -S|--suffix --no-preserve --sparse
  cases: [{flags: -n --no-clobber, tags: keeps-content}]
  example: NAME a b/ => read a, write b/a
mv | gmv | zf_mv:
  like: cp
  operands: moved... destination
  recursive: always
  example: NAME a b => delete a, write b
ln | gln | zf_ln:
  like: cp
  options: {flag: -s|--symbolic -r|--relative}
  cases: [{flags: -s, without: -r, operands: linked... destination}]
  example: NAME -s a b => write b
link | ditto:
  operands: source... destination
  does: write
  example: NAME a b => write b
install:
  like: cp
  options: {text: -m|--mode -o|--owner -g|--group, flag: -d|--directory}
  cases: [{flags: -d, operands: create...}]
  example: install -m 755 a b => write b
mkdir | mkfifo | mkdirp:
  operands: create...
  does: write
  options: {text: -m|--mode, flag: -p|--parents}
  example: NAME a => write a
touch:
  operands: create...
  does: write
  options: {text: -d|--date -t, list: -r|--reference}
  example: touch -d now a => write a
mktemp:
  does: write creates
  prints: temporary
  example: mktemp -d => write
tee | gtee | sponge:
  operands: write...
  prints: input
  options: {flag: -a|--append}
  cases: [{flags: -a, tags: keeps-content}]
  example: NAME -a log => write log
truncate | gtruncate | fallocate:
  operands: overwrite...
  does: write
  options: {text: -s|--size -l|--length -o, list: -r|--reference}
  example: NAME -s 0 log => write log
chmod | chown | gchmod | gchown | zf_chmod | zf_chown | chgrp | chattr | chflags | chcon:
  operands: text write...
  does: write
  tags: keeps-content
  options: {flag: -R|--recursive -c -f -v -h, list: --reference}
  cases:
    - {line: '(^| )(-[rwxi]+|--reference\S*) ', operands: write...}
    - {matching: '^(0?[467]00|(go|og)(-[rwx]+|=)) |^0?644( \S+\.pub)+$', tags: keeps-content owner-only}
  example: NAME -R x a => write a
setfacl:
  tags: keeps-content
  operands: write...
  does: write
  options: {text: -m|--modify -x|--remove --set}
  example: setfacl -m u:x:r a => write a
xattr:
  tags: keeps-content
  operands: list...
  cases: [{flags: -c, operands: write...}, {flags: -d -w, operands: text... write}]
  example: xattr -c a => write a
dd | gdd | dcfldd:
  options: {read: if=, overwrite: of=}
  example: NAME if=a of=b bs=1M => read a, write b
pv:
  operands: read...
  prints: input
  options: {text: -s -L, write: -o|--output -P|--pidfile -U|--store-and-forward}
  example: pv a => read a
split | csplit:
  operands: read
  does: write
  options: {text: -l|--lines -b|--bytes -n -a -C, hook: --filter}
  example: NAME -l 9 a => read a, write
zmv: {operands: moved destination, does: write, cases: [{flags: -n, operands: "", does: read}], example: "zmv a b => delete a, write b"}
rename | prename:
  operands: text write...
  does: write
  cases: [{flags: -n, does: execute, operands: text list...}]
  example: NAME s/a/b/ a => write a
patch:
  operands: write patch-file
  stdin: patch
  does: write
  options: {patch-file: -i|--input, write: -o|--output -r|--reject-file, strip: -p|--strip, directory: -d|--directory}
  cases:
    - {flags: --dry-run, without: -o, operands: read..., does: read}
    - {flags: -R --reverse, stdin: undone}
  example: patch -p1 -i fix => read fix, write
dos2unix | unix2dos:
  operands: write...
  cases: [{flags: -i --info, operands: list...}]
  example: NAME a => write a
vi | vim | nvim | nano | emacs | ed | ex | micro | hx | sudoedit:
  operands: write...
  does: execute
  options: {text: -c --cmd -u --eval}
  example: NAME a => write a, execute
code | cursor | subl | open | xdg-open | pbcopy | xclip | xsel | wl-copy | notify-send | say:
  does: execute
  example: NAME a => execute
fdupes | jdupes:
  operands: list...
  closed: true
  options: {flag: -r|--recurse -S|--size -n -q -m|--summarize -1}
  cases: [{flags: -d --delete -L, operands: delete...}]
  example: NAME -rd a => delete a
setfattr: {operands: write..., options: {text: -n -v -x}, example: setfattr -n x a => write a}
getfattr | filefrag: {operands: list..., options: {text: -n}, example: NAME a => read a}
stow: {does: write, options: {write: -t|--target}, example: stow -t a b => write a}
