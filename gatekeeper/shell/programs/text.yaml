# Tools that search, compare and reshape text.

echo:
  prints: arguments
  options: {escapes: -e}
  version: ""
  example: echo rm -rf / => read
print:
  prints: arguments
  options: {flag: -r -n -l -P -N, text: -u -C -f, result: -v}
  example: print -r rm -rf / => read
printf | gprintf:
  prints: format
  options: {result: -v}
  example: NAME %s x => read
grep | egrep | fgrep | ggrep | zgrep | zegrep | bzgrep | xzgrep | zstdgrep | pcregrep | pcre2grep | pdfgrep:
  operands: pattern read...
  prints: lines
  recursive: -r -d
  options:
    flag: -r|-R|--recursive|--dereference-recursive -l|--files-with-matches -L|--files-without-match
      -c|--count -q|--quiet|--silent -i|--ignore-case -n|--line-number -E -F -G -P -w -x -z -s -b -H -h -o -a -I -Z
    invert: -v|--invert-match
    pattern: -e|--regexp
    pattern-file: -f|--file
    text: -A|--after-context -B|--before-context -C|--context -m|--max-count -d|--directories
      --exclude --exclude-dir --exclude-from --label --binary-files -D|--devices --group-separator
    filter: --include
  cases:
    - {flags: -l -L, prints: paths, default: ., tags: keys-only}
    - {flags: -c -q, operands: pattern list..., prints: word}
    - {flags: -o, matching: '^\^\[(\^=|\^#=|[\w-]+)\][*+]=?( |$)', without: -e -f -r, tags: keys-only}
    - {flags: -r, default: .}
  example: NAME -rn .env src => read src
rg:
  operands: pattern read...
  default: .
  prints: lines
  recursive: always
  style: exact
  options:
    flag: -l|--files-with-matches -c|--count -q|--quiet -n -N -i -S -s -w -x -F -P -U -o -u -a -H -I -L -z -0 --hidden --no-ignore
    invert: -v|--invert-match
    pattern: -e|--regexp
    pattern-file: -f|--file
    text: -A|--after-context -B|--before-context -C|--context -m|--max-count -t|--type
      -T|--type-not -r|--replace -j|--threads -M|--max-columns -d|--max-depth -E|--encoding --sort
      --sortr --color --type-add --max-filesize --pre-glob --ignore-file
    filter: -g|--glob --iglob
    run: --pre --hostname-bin
  cases:
    - {flags: --files, operands: list..., prints: paths}
    - {flags: -l --files-without-match, prints: paths, tags: keys-only}
    - {flags: -c -q, operands: pattern list..., prints: word}
  example: rg --pre ./x.sh word docs => execute x.sh, read docs
ag | ack | ack-grep | ugrep | ug | pt:
  operands: pattern read...
  default: .
  prints: lines
  recursive: always
  options: {text: -A -B -C -m -G --ignore --ignore-dir --type, hook: --pager --filter}
  cases:
    - {flags: --output --ackrc --config --save-config --view --query, does: execute}
    - {flags: -l -g, prints: paths}
  example: NAME word src => read src
# Both ast-grep and the program that runs a command in another group have this name.
sg:
  like: ast-grep
  options: {flag: -c}
  cases: [{line: '^(?!run |scan )\w+ -c ', operands: text script, does: execute privileged}]
  example: [sg -p x src => read src, "sg staff -c 'rm a' => execute, delete a"]
ast-grep:
  operands: read...
  options: {text: -p|--pattern -r|--rewrite -l|--lang -c --rule, flag: -U|--update-all -i|--interactive}
  cases:
    - {flags: -U -i, operands: write..., does: write}
    - {without: -p, does: execute}
  example: NAME -p x -r y -U src => write src
sed | gsed:
  operands: sed read...
  options:
    sed: -e|--expression
    run: -f|--file
    optional: -i|--in-place -I
    text: -l|--line-length
    flag: -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data
  cases:
    - {flags: -f, line: '(^| )(-\w*i|--in)', operands: write...}
    - {flags: -f, operands: read...}
    # BSD sed takes the backup suffix as a word of its own.
    - {flags: -i -I, matching: '^(\.\w+)? ', operands: text sed write..., without: -e, does: write}
    - {flags: -i -I, operands: sed write..., does: write}
    - {matching: '^s([/|#])=\.[*+]\$?\1[^/|#&\\]*\1g?( |$)', without: -e, tags: keys-only}
  example: NAME -i s/a/b/ a.txt => write a.txt
awk | gawk | mawk | nawk:
  operands: awk read...
  options:
    text: -F|--field-separator -v|--assign
    awk: -e|--source
    run: -f|--file -E|--exec -l|--load -i|--include
    optional: -o|--pretty-print -p|--profile -d|--dump-variables
  cases:
    - {line: '(-i|--include)[ =]?inplace', operands: awk write..., does: write}
    - {flags: -f -E, operands: read...}
    - {flags: -o -p -d, does: write}
    - {flags: -W -D -g --debug --gen-pot, does: execute}
    - {line: '^-F ?= (!?/[^/]*/ ?|NF ?)?\{ ?print \$1 ?\}( |$)', tags: keys-only}
  example: NAME '{print > "b"}' a => read a, write b
sd:
  operands: text text write...
  options: {text: -f|--flags -n, flag: -p|--preview}
  cases: [{flags: -p, operands: text text read...}]
  example: sd old new a => write a
sort | gsort:
  operands: read...
  prints: lines
  options:
    write: -o|--output
    run: --compress-program
    read: --files0-from
    text: -k|--key -t|--field-separator -S|--buffer-size -T|--temporary-directory --parallel
  example: NAME -o b a => read a, write b
uniq:
  operands: read write
  prints: lines
  options: {text: -f|--skip-fields -s|--skip-chars -w|--check-chars}
  example: uniq a b => read a, write b
shuf:
  operands: read
  prints: lines
  options: {write: -o|--output, text: -n|--head-count -i|--input-range}
  example: shuf -o b a => read a, write b
cut:
  operands: read...
  options: {text: -d|--delimiter -f|--fields -c|--characters -b|--bytes --output-delimiter}
  cases: [{line: '^(-d ?= -f ?1|-f ?1 -d ?=)( [^-]\S*)*$', tags: keys-only}]
  example: cut -d . -f 1 a => read a
tr: {prints: lines, cases: [{matching: '(?i)[b-y]-za-[a-y]', prints: recoded}], example: tr a b => read}
paste: {operands: read..., options: {text: -d|--delimiters}, example: "paste -d , a b => read a"}
join: {operands: read..., options: {text: -t -1 -2 -j -o -e -a -v}, example: "join -t , a b => read b"}
column: {operands: read..., options: {text: -s -o -c -N}, example: column -t a => read a}
comm | cmp | fold | fmt | expand | unexpand | pr | col | colrm | tsort | look | ptx | lsdiff | uchardet | chardetect | isutf8:
  operands: read...
  example: NAME a => read a
diff | colordiff | diff3 | difft | delta | wdiff | icdiff | zdiff | zcmp | dyff | diff-so-fancy:
  operands: read...
  recursive: -r
  options:
    flag: -r|--recursive -q|--brief
    text: -x|--exclude -I -U -W --label
    read: --from-file --to-file
    hook: --diff-program --pager --difftool
  cases: [{flags: -q, operands: list...}]
  example: NAME -u a b => read a, read b
sdiff: {operands: read..., options: {write: -o|--output, hook: --diff-program, text: -w}, example: sdiff -o c a b => write c}
iconv:
  operands: read...
  options: {text: -f|--from-code -t|--to-code, write: -o|--output}
  example: iconv -f latin1 -o b a => read a, write b
uudecode: {operands: read..., does: write, prints: decoded, example: uudecode a => write}
base64 | base32 | basenc:
  operands: read...
  prints: decoded
  options: {text: -w|--wrap -b, write: -o|--output}
  example: NAME -o b a => read a, write b
xxd:
  operands: read write
  prints: decoded
  options: {text: -l|-len -s|-seek -c|-cols -g -o -n}
  example: xxd -r a b => read a, write b
jq | gojq | jaq:
  operands: text read...
  options:
    pair: --arg --argjson
    named-file: --slurpfile --rawfile
    text: --indent -L
    flag: -f|--from-file -i|--in-place
  cases:
    - {flags: -i, operands: text write...}
    - {flags: -f, operands: read...}
    - {flags: --args --jsonargs, operands: text...}
    - {matching: '^(env|\$ENV)\b', prints: environment}
    - {flags: -n --null-input, matching: '(?s)^(?!.*(\benv\b|\$ENV|\binput))', prints: assembled}
  example: NAME --arg a b .x data.json => read data.json
yq | xq | tomlq:
  operands: text read...
  options:
    flag: -i|--inplace|--in-place
    text: -o|--output-format -p|--input-format -I|--indent
    pair: --arg --argjson
  cases:
    - {flags: -i, matching: '^(e|eval|ea|eval-all) ', operands: text text write..., does: write}
    - {flags: -i, operands: text write..., does: write}
    - {flags: -s --split-exp --split-exp-file --security-enable-system-operator, does: write}
    - {matching: '^(e|eval|ea|eval-all) ', operands: text text read...}
    - {matching: '^\S+\.(ya?ml|json|toml|xml)$', operands: read...}
  example: NAME -i .a=1 c.yaml => write c.yaml
dasel:
  options: {read: -f|--file, write: -o|--out}
  cases: [{verb: put delete, does: write}]
  example: dasel -f a.json .x => read a.json
xmllint:
  operands: read...
  style: long
  options: {write: -o|--output, text: --xpath --encode, read: --schema --dtdvalid --relaxng}
  cases: [{flags: --shell, does: execute}]
  example: xmllint --format -o b a => read a, write b
xmlstarlet:
  cases: [{flags: -L --inplace, does: write, operands: text... write}]
  operands: text... read
  example: xmlstarlet ed -L -d /a f => write f
xsltproc: {operands: read..., does: execute, options: {write: -o|--output}, example: xsltproc a => execute}
gron | jless | jc | jo | htmlq | pup | json_pp | json_verify | csvlook | csvcut | csvgrep | csvstat | csvsort | csvjson | csvjoin | csvformat | csvstack | in2csv | csvlens | datamash | ts | parquet-tools:
  operands: read...
  cases: [{flags: --write-sheets --output, does: write}]
  example: NAME a => read a
xsv | qsv | csvtk:
  operands: text read...
  options: {write: -o|--output|--out-file}
  cases:
    - matching: '^(?!(cat|count|cut|dim|flatten|freq|frequency|grep|head|headers|join|pretty|sample|search|select|slice|sort|stats|summary|table|uniq)\b)'
      does: write
  example: NAME headers a => read a
mlr:
  operands: text... read
  style: long
  options: {read: --from}
  cases:
    - {flags: -I, operands: text... write, does: write}
    - {line: '\b(tee|split|system|exec)\b|(emit\w*|print\w*|dump) *[>|]|--prepipe|--m?load\b|^-s ', does: execute}
    - {line: '\b(put|filter)( -\w)* -f ', does: execute}
  example: mlr --csv -I sort -f x a => write a
json.tool:
  operands: read write
  options: {text: --indent}
  example: python3 -m json.tool a b => read a, write b
envsubst: {prints: input, example: envsubst => read}
seq | expr | bc | factor | numfmt | uuidgen | cal | ncal | units | yes | sleep | usleep | figlet | cowsay | tput | clear | getopt:
  prints: word
  example: NAME 1 => read
pandoc:
  operands: read...
  closed: true
  options:
    flag: -s|--standalone --toc
    write: -o|--output --extract-media --log
    run: -F|--filter -L|--lua-filter
    text: -f|--from -t|--to -V -M --wrap --columns
  cases: [{line: '\.lua\b', does: execute}]
  example: pandoc a.md -o a.html => read a.md, write a.html
pdftotext:
  operands: read write
  style: long
  options: {flag: -layout -raw -nopgbrk -q, text: -f -l -enc}
  cases: [{matching: '^\S+$', does: write}]
  example: pdftotext a.pdf - => read a.pdf
pdfinfo | pdffonts | identify | ffprobe | mediainfo | soxi:
  operands: read...
  style: long
  closed: true
  options:
    flag: -verbose -ping -hide_banner -show_format -show_streams -count_frames -meta -box -D -d -r -c --Full
    read: -i
    text: -v -format -of -show_entries -print_format -select_streams -loglevel -f -l --Output --Inform
    write: -o -write
  example: NAME a => read a
exiftool:
  operands: read...
  style: long
  cases:
    - {line: '(?i)(^| )-(\S+[=<>]|overwrite|o |out |w\S* |textout|tagout|tagsfromfile|geotag|delete|restore|efile)', operands: write..., does: write}
    - {line: '(?i)(^| )-(if\d*|@|p|config|api|use|stay_open) ', does: execute}
  example: exiftool -all= a.jpg => write a.jpg
convert | magick | ffmpeg | sox | rsvg-convert | gs | qpdf | pdftk | tesseract:
  operands: text... write
  style: long
  does: write
  options:
    read: -i
    write: -o
    flag: -y -n -an -vn -strip -flatten -trim -auto-orient -hide_banner -shortest -append
    text: -c -c:v -c:a -b:v -b:a -vf -af -f -r -s -t -ss -to -map -crf -preset -pix_fmt -movflags -loglevel -resize -quality -density
  cases: [{matching: '^identify ', without: -write, operands: text read..., does: read}]
  example: NAME a b => write b
mogrify | optipng | jpegoptim | pngquant | svgo:
  operands: text... write
  does: write
  example: NAME x a => write a
dot | plantuml | mmdc | cwebp:
  does: write
  options: {write: -o}
  example: NAME a -o b => write b
man | info | whatis | apropos | help:
  closed: true
  options: {flag: -k -f -w -a, text: -s -S, hook: -P|--pager, write: -o|--output}
  example: NAME ls => read
diffstat | filterdiff | spell | xzless | bzless | bzmore | xzdiff | bzdiff | lzcat | zstdless | sha3sum | rhash | ssdeep | par | fq | toml2json | yaml2json | xml2 | html2text | catdoc | antiword | h5ls | h5dump | ncdump | pygmentize:
  operands: read...
  closed: true
  options: {flag: -r -g -h -H -v, write: -o|--output}
  example: NAME a => read a
