# Archives and compression.

tar | gtar | bsdtar:
  style: tar
  does: write
  options:
    flag: -c|--create -x|--extract|--get -t|--list -r|--append -u|--update -d|--diff|--compare
      -O|--to-stdout --remove-files --delete -z -j -J -a -v -p -h -k -m -P
    archive: -f|--file
    into: -C|--directory
    text: --exclude --strip-components --transform --owner --group --mode --mtime -b|--blocking-factor --xform --sort -H|--format -N|--newer
      --newer-mtime --suffix --warning -V|--label -K|--starting-file -L|--tape-length --pax-option --exclude-tag --record-size
    read: -T|--files-from -X|--exclude-from
    hook: -I|--use-compress-program --to-command -F|--info-script|--new-volume-script --checkpoint-action
      --rsh-command --rmt-command
    write: --volno-file --index-file -g|--listed-incremental
  cases:
    - {flags: --remove-files, operands: packed..., recursive: always, does: delete}
    - {flags: -c -r -u, operands: packed..., recursive: always, does: read}
    - {line: '^-?\w*f [\w@.-]+:', without: --force-local, does: "fetch, write"}
    - {flags: -t -d -O, without: --delete -A, does: read, prints: recoded}
    - {flags: -x, operands: unpacked..., default: .}
  example:
    - NAME czf a.tgz src => read src, write a.tgz
    - NAME -xf a.tar -C out => read a.tar, write out
    - NAME tf a.tar => read a.tar
zip:
  operands: write read...
  does: write
  recursive: -r
  options: {flag: -r|--recurse-paths -m|--move, text: -x|--exclude -i -P, hook: -TT}
  cases:
    - {flags: -m, operands: write moved...}
    - {flags: -sf, operands: read, does: read}
    - {flags: -x, operands: write read}
  example: zip -r a.zip src => write a.zip, read src
unzip:
  operands: read unpacked...
  default: .
  options: {into: -d, text: -P -x}
  cases: [{flags: -l -t -p -v -Z -z -c, without: -T, operands: read text..., prints: recoded}]
  example: unzip a.zip -d out => read a.zip, write out
zipinfo | zipgrep | lsar: {operands: read, example: NAME a.zip => read a.zip}
gzip | gunzip | pigz | bzip2 | bunzip2 | xz | unxz | lzma | compress | uncompress:
  operands: write...
  prints: recoded
  tags: keeps-content
  options:
    flag: -c|--stdout|--to-stdout -l|--list -t|--test -k|--keep -d|--decompress
    text: -S|--suffix -T|--threads
  cases: [{flags: -c -l -t, without: --rm, operands: read...}]
  example: [NAME a => write a, NAME -dc a => read a]
zstd | unzstd | lz4 | brotli:
  like: gzip
  options: {write: -o|--output}
  cases: [{flags: -o, without: --rm, operands: read...}]
  example: NAME a -o b => read a, write b
7z | 7za | 7zz | 7zr | rar | unrar:
  does: write
  options: {into: -o, optional: -p -x -m}
  cases:
    - {matching: '^[ltv] ', operands: text read, does: read}
    - {matching: '^[xe] ', operands: text read unpacked..., default: .}
    - {matching: '^[au] ', operands: text write read..., recursive: always}
  example: NAME l a.7z => read a.7z
jar:
  does: write
  cases: [{line: '^(-?[vf]*t[vf]*|--list) (?!.*-J)', operands: text... read, does: read}]
  example: jar tf a.jar => read a.jar
ar:
  does: write
  cases: [{line: '^-?[tp]v? ', operands: text... read, does: read}]
  example: ar t a.a => read a.a
cpio | pax | unar:
  does: write
  cases: [{flags: -t --list, without: -O -o -w -r -p, does: read}]
  example: NAME -t => read
