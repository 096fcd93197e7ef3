# Shells, and programs that run another command.

sh | bash | zsh | dash | ksh | ash | csh | tcsh | rbash | bash[0-9]* | bash-[0-9]* | zsh[0-9]* | zsh-[0-9]* | ksh[0-9]* | mksh | lksh | oksh | pdksh | loksh | yash | posh | hush | osh | ysh | brush | rc | es | elvish | xonsh | ion | murex | bsd-csh:
  repository: in-place
  operands: shell-file argument...
  stdin: script
  options: {flag: -c -e -u -l -i -s -n -f -v --login --norc --noprofile --posix, trace: -x, text: -o -O, run: --rcfile --init-file}
  cases:
    - {flags: -n, without: -i, operands: read..., stdin: text}
    - {flags: -c, operands: script argument...}
    - {flags: -s, operands: argument...}
  example: NAME -c 'rm a' => delete a
fish | nu:
  operands: shell-file argument...
  stdin: script
  options: {script: -c|--command|--commands, hook: -C|--init-command -e|--execute, flag: -i -l -n -N -P}
  cases: [{flags: -c, operands: argument...}, {flags: -n --no-execute, operands: read..., stdin: text}]
  example: NAME -c 'rm a' => delete a
setopt | unsetopt | autoload | rehash | whence | where: {example: NAME a => read}
source | .:
  inside: shell
  operands: shell-file argument...
  stdin: script
  example: NAME env.sh => read env.sh, execute env.sh
eval:
  repository: in-place
  operands: script...
  inside: shell
  example: eval rm a => delete a
trap:
  operands: script
  cases: [{matching: '^(-|$)', operands: ""}, {matching: '(?i) (EXIT|0)( [A-Z]+)*$', operands: at-exit}]
  example: trap 'rm a' EXIT => delete a
command:
  repository: in-place
  operands: command...
  cases: [{flags: -v -V, operands: text...}]
  example: [command rm a => delete a, command -v rm => read]
exec: {operands: command..., options: {text: -a}, example: exec rm a => delete a}
builtin | busybox | toybox | setsid | unbuffer | chronic | nocache | eatmydata | fakeroot | torsocks | proxychains | proxychains4 | rlwrap | noglob | ifne | nocorrect | coproc | - | and | or | not | coreutils | uutils | gnohup | dumb-init | tini | lvm:
  operands: command...
  example: NAME rm a => delete a
repeat: {operands: text command..., example: repeat 2 rm a => delete a}
zargs: {operands: inputs-first..., example: zargs -- a -- rm => delete a}
start-stop-daemon: {does: execute, options: {flag: -S|--start, command: -x|--exec -a|--startas}, example: "start-stop-daemon -S -x rm a => delete a, execute"}
emulate: {options: {script: -c}, example: "emulate sh -c 'rm a' => delete a"}
nohup: {operands: command..., example: nohup rm a => delete a}
sudo | sudo-rs | doas | pkexec | run0 | gsudo | please:
  repository: in-place
  operands: command...
  does: read privileged
  stdin: script
  options:
    text: -u|--user -g|--group -p|--prompt -h|--host -C|--close-from -U|--other-user -T|--command-timeout -r|--role -t|--type -R|--chroot
    directory: -D|--chdir
    flag: -e|--edit -s|--shell -i|--login -l|--list -A -b -E -H -k -n -P -S
  cases:
    - {flags: -e, operands: write...}
    - {flags: -l, operands: text...}
    - {matching: '^$', does: execute privileged}
  example: NAME -u root rm a => delete a
su | runuser:
  does: execute privileged
  stdin: script
  options: {script: -c|--command, text: -s|--shell -u|--user -g}
  cases: [{flags: -u, operands: command...}]
  example: NAME -c 'rm a' root => delete a, execute
env | genv:
  repository: in-place
  operands: command...
  prints: environment
  does: read names-only
  options: {flag: -i -0 -v, text: -P -a|--argv0, assignment: -u|--unset, directory: -C|--chdir, script: -S|--split-string}
  example: NAME TZ=UTC rm a => delete a
printenv:
  operands: variable...
  cases: [{matching: '^$', prints: environment}]
  example: printenv PATH => read
timeout | gtimeout:
  repository: in-place
  operands: text command...
  options: {flag: -v --foreground --preserve-status, text: -k|--kill-after -s|--signal}
  example: NAME -k 1 5 rm a => delete a
time | gtime:
  repository: in-place
  operands: command...
  options: {text: -f|--format, write: -o|--output}
  example: /usr/bin/NAME -o t rm a => delete a, write t
nice | gnice | ionice | stdbuf | gstdbuf | caffeinate | arch:
  repository: in-place
  operands: command...
  options: {text: -n|--adjustment -c|--class -o -e -t -w}
  cases: [{flags: -p, does: write}]
  example: NAME -n 5 rm a => delete a
taskset | chrt | chroot | gosu | su-exec | setarch | faketime | setuidgid | s6-setuidgid | envdir | s6-envdir | setlock | lckdo | envchain:
  operands: text command...
  does: execute
  example: NAME 1 rm a => delete a, execute
flock:
  operands: create command...
  options: {script: -c|--command, text: -w|--timeout -E}
  example: flock lock rm a => delete a, write lock
watch:
  operands: script...
  options: {text: -n|--interval}
  example: watch -n 1 rm a => delete a
xargs | gxargs:
  repository: in-place
  operands: each...
  options:
    placeholder: -I -J
    flag: -0|--null -r|--no-run-if-empty -t -p -x -o
    optional: -i|--replace -l -e
    text: -n|--max-args -P|--max-procs -d|--delimiter -L -s -E
    read: -a|--arg-file
  cases: [{matching: '^$', prints: lines}]
  example: echo a | NAME -n 1 rm => delete a
parallel:
  operands: each...
  stdin: script
  options: {placeholder: -I, text: -j|--jobs|-P -n -N --colsep --halt --timeout, write: --joblog --results, host: -S|--sshlogin}
  cases: [{matching: ., stdin: text}]
  example: 'parallel rm ::: a => delete a'
strace | ltrace | valgrind | catchsegv | xvfb-run | firejail | unshare | nsenter | systemd-run | numactl | prlimit | setpriv | entr | dotenv | env-cmd | cross-env | mpirun | mpiexec | srun | ccache | bear | chpst | cpulimit | trickle | daemonize | proot | sandbox-exec | systemd-inhibit | dbus-run-session | dbus-launch | cgexec | schroot | retry | tsp | gamemoderun | dtruss | with-contenv | winpty | wine:
  operands: command...
  does: execute
  options: {write: -o, text: -e -p -s -t -n -np -u -c --target --unit}
  example: NAME rm a => delete a, execute
hyperfine | concurrently:
  operands: hook...
  does: execute
  options: {hook: --prepare --setup --cleanup, text: -w|--warmup -r|--runs -n|--names, write: --export-json --export-markdown}
  example: NAME 'rm a' => delete a, execute
watchexec | nodemon | reflex:
  operands: command...
  does: execute
  options: {text: -e|--exts|--ext -w|--watch -i|--ignore, hook: -x|--exec}
  example: NAME -e py rm a => delete a, execute
script:
  operands: write command...
  does: execute
  options: {script: -c|--command}
  example: script -c 'rm a' /dev/null => delete a, execute
sshpass:
  operands: command...
  options: {text: -p -f -d -P}
  example: sshpass -p x rm a => delete a
tmux:
  does: execute
  options: {text: -t -s -n -c -L -S -F -x -y}
  commands:
    ls | list-* | has-session | show-options | show: {cases: [{verb: kill-server, does: write wholesale}, &more {line: ';|#\(', does: execute}]}
    kill-server | kill-ser*: write wholesale
    kill-session | kill-window: {does: execute, cases: [{flags: -a, does: write wholesale}]}
    capture-pane: {cases: [*more, {without: -p, does: write}]}
    new | new-session | new-window | neww | split-window | run-shell: {operands: script..., does: execute}
    send-keys | send: {operands: script, does: execute}
  example: tmux new -d 'rm a' => delete a, execute
screen:
  operands: command...
  does: execute
  options: {text: -S -X -r}
  cases: [{line: '^-(ls|list)$', does: read}, {line: '^(-S \S*… )?-X quit$', does: write wholesale}]
  example: screen -dmS x rm a => delete a, execute
at | batch:
  does: write system
  stdin: script
  cases: [{flags: -l -c, without: -r -d, does: read}]
  example: NAME now => write
bwrap:
  operands: command...
  does: execute
  options: {pair: --bind --ro-bind --dev-bind --bind-try --ro-bind-try --symlink --setenv, text: --proc --dev --tmpfs --dir, directory: --chdir}
  example: bwrap --bind / / rm a => delete a, execute
dotenvx | honcho | pueue | teller | envx:
  does: execute
  commands: {run | add | exec: {operands: command..., does: execute, options: {text: -f -e}}, get | decrypt: "execute, read secret"}
  example: NAME run -- rm a => delete a, execute
direnv:
  commands:
    exec: {operands: text command..., does: execute}
    status | version: read
  example: direnv exec . rm a => delete a, execute
