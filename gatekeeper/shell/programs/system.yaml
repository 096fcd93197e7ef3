# Processes, services, accounts, disks and facts about the machine.

whoami | id | groups | uname | nproc | tty | logname | hostid | getconf:
  prints: word
  example: NAME => read
hash | compgen | jobs:
  closed: true
  options: {flag: -l -r -t -a -b -c -d -e -f -v, text: -A}
  cases: [{line: '^-p$'}]
  example: NAME => read
fastfetch | neofetch | inxi | lastlog | blkid | dmidecode | sensors | lshw | iptables-save:
  closed: true
  options: {flag: -A -j -q -F --stdout, text: -u -t|--type -o}
  example: NAME => read
systemd-analyze:
  cases: [{matching: '^(?!(time|blame|critical-chain|verify|security|calendar|cat-config)\b).', does: execute}]
  example: systemd-analyze blame => read
which | whereis | type | dirs | ulimit | umask | times | locale | lsb_release | manpath | infocmp | zdump | pinky | lslogins | fc-match | xdpyinfo | glxinfo | procs | sestatus | aa-status | pg_lsclusters | sw_vers:
  example: NAME => read
ps: {prints: processes, cases: [{line: '^(-[Ae]|-?ax) ?-?o ?pid=?$', prints: all-ids}], example: ps aux => read}
pstree | top | htop | btop | free | uptime | vmstat | iostat | mpstat | pidstat | vm_stat | w | who | users | last | pmap | pwdx | lsof | netstat | ipcs | atq | lsipc | nstat | numastat | slabtop | iotop | ac | uuidparse:
  example: NAME => read
lscpu | lsblk | lsusb | lspci | lsmod | lsmem | lsns | lslocks | findmnt | modinfo | system_profiler | ioreg | fc-list | getcap | getenforce | systemd-detect-virt | pvs | vgs | lvs | pvdisplay | vgdisplay | lvdisplay:
  example: NAME => read
history: {cases: [{flags: -c -d -w -a, does: write}], example: history => read}
getent: {cases: [{verb: shadow gshadow, does: read secret}, {matching: '^a?hosts\S* (?!localhost$)', does: fetch}], example: getent passwd => read}
date | gdate:
  prints: word
  options: {text: -d|--date -r -v -s|--set, read: -f|--file, optional: -I}
  cases: [{flags: -s, does: write system}, {matching: '^\d{4}', without: -j, does: write system}, {flags: -j, ignores: read}]
  example: NAME +%F => read
hostname: {prints: word, cases: [{matching: ., does: write system}, {flags: -F --file -b, does: write system}], example: hostname -f => read}
hostnamectl | timedatectl | localectl | loginctl | resolvectl | networkctl:
  cases: [{matching: '^(?!(status|show|list)\S*( |$)).', does: write system}]
  example: NAME status => read
ss: {cases: [{flags: -K --kill -D --diag, does: write}], example: ss -ltnp => read}
dmesg: {cases: [{flags: -c -C --clear --read-clear, does: delete system}, {flags: -n -D -E --console-level --console-off --console-on, does: write system}], example: dmesg => read}
rocm-smi: {closed: true, options: {flag: -a --showuse --showmemuse --showtemp --showproductname --json, text: --showmeminfo}, example: rocm-smi => read}
wsl | wsl.exe: {operands: command..., does: execute, options: {flag: -e|--exec, text: -d|--distribution -u|--user --cd}, cases: [{flags: --unregister, operands: "", does: destroy disk}], example: NAME --unregister a => destroy}
nvidia-smi:
  style: long
  closed: true
  options: {flag: -L|--list-gpus -q|--query -m, text: --query-gpu --query-compute-apps --format -i -d -l}
  cases: [{flags: -r --gpu-reset -pm -pl -c -e -ac -lgc, does: write system}]
  example: nvidia-smi -L => read
journalctl:
  cases:
    - {flags: --vacuum-size --vacuum-time --vacuum-files --rotate --flush, does: delete system}
    - {flags: --setup-keys --cursor-file --update-catalog --sync --relinquish-var --smart-relinquish-var, does: write}
  example: journalctl -u a => read
sysctl:
  cases: [{flags: -w -p -f --load --write --system, does: write system}, {matching: '=', does: write system}]
  example: sysctl -n a => read
kill:
  operands: process...
  does: write
  style: long
  cases: [{line: '^-(l|L|0)( [^-]\S*)*$', does: read}, {line: '\S -1( |$)|(^| )1$', does: write system}]
  example: kill 123 => write
pkill:
  operands: process-name...
  does: write
  style: long
  options: &selectors
    flag: -f|--full -n|--newest -o|--oldest -x|--exact -i|--ignore-case -e|--echo
    text: -u|--euid -U|--uid -G|--group --signal -P|--parent -g|--pgroup -s|--session -t|--terminal -F|--pidfile
  cases:
    - {flags: -u -U, matching: '^$', does: write system}
    - &daemons {verb: sshd systemd init dockerd postgres mysqld, does: write system}
    - &gentle {line: '(?i)(^| )-(-signal[ =]|s )?(0|1|(SIG)?(HUP|USR[12]|CONT|WINCH))( |$)', operands: process...}
    - &few {flags: -P -g -s -t -F -n, operands: process...}
    - &by-line {line: '(^| )(-[a-z]{0,3}f[a-z]{0,3}|--full)( |$)', operands: process-pattern...}
  example: pkill node => write
killall:
  operands: process-name...
  does: write
  style: long
  options: {text: -u|--user -s|--signal -o|--older-than -y|--younger-than}
  cases: [{flags: -u, matching: '^$', does: write system}, *daemons, *gentle, {flags: -l --list, does: read}]
  example: killall node => write
pgrep | pidof: {operands: process-name..., options: *selectors, cases: [*few, *by-line], example: NAME node => read}
# Programs that several people, or several of one person's projects, run at a time.
.shared:
  commands:
    node | nodejs | node.exe | npm | npx | pnpm | yarn | bun | deno | python | python[23] | python[23].[0-9] | python[23].[0-9][0-9]: nothing
    ruby | java | php | php-fpm | perl | dotnet | go | cargo | sh | bash | zsh | fish | tmux | screen | ssh | git: nothing
    chrome | chromium | google chrome | firefox | safari | electron | code | cursor | vim | nvim | emacs | claude | codex: nothing
    docker | containerd | postgres | mysql | mysqld | mongod | redis | redis-server | nginx | server | dev: nothing
taskkill: {does: write, cases: [{line: '(?i)(^| )[/-]+im ', does: write wholesale}], example: taskkill /IM a => write}
killall5: {does: write system, example: killall5 => write}
fuser: {cases: [{flags: -k --kill, does: write}], example: fuser 80/tcp => read}
ldconfig: {does: write, cases: [{flags: -p --print-cache, does: read}], example: ldconfig -p => read}
renice | sync | updatedb | logger | update-ca-certificates | fc-cache: {does: write, example: NAME => write}
shutdown | reboot | halt | poweroff | init | telinit: {does: write system, example: NAME => write}
systemctl:
  does: write
  options: {text: -t|--type -p|--property --state -n, url: -H|--host}
  commands:
    status | show | cat | list-* | is-* | get-default | show-environment: read
    stop | disable | mask | kill: {does: write system, cases: [{flags: --user, does: write}]}
    poweroff | reboot | halt | isolate | rescue | emergency | suspend | set-default: write system
  cases: [{matching: '^$', does: read}]
  example: [systemctl status a => read, systemctl stop a => write]
service | rc-service:
  does: write
  cases: [{verb: stop, does: write system}, {matching: ' status$', does: read}, {flags: --status-all, does: read}]
  example: NAME a status => read
launchctl:
  does: write
  commands: {asuser | bsexec: {operands: text command..., does: execute}, list | print: read, unload | bootout | remove | disable | load | bootstrap: write system}
  example: launchctl list => read
pm2 | supervisorctl | foreman | overmind:
  does: execute
  commands: {run: {operands: command..., does: execute}}
  cases: [{matching: '^(stop|delete|del) all$|^(kill|shutdown)$', does: write wholesale}]
  example: NAME restart a => execute
nginx | apachectl | certbot:
  does: execute
  version: -v -V
  cases: [{verb: delete revoke, does: destroy system}]
  example: NAME reload => execute
crontab:
  does: write system
  options: {text: -u}
  cases: [{flags: -r, does: delete system}, {flags: -l, does: read}]
  example: crontab -r => delete
defaults:
  does: write system
  commands: {read | read-type | domains | find: read}
  example: defaults read a => read
useradd | adduser | usermod | groupadd | groupmod | gpasswd | passwd | chpasswd | chsh | visudo | setenforce | modprobe | rmmod | insmod | setcap | grub-install | csrutil | spctl | dscl | swapoff | ifdown:
  does: write system
  example: NAME a => write
userdel | deluser | groupdel | delgroup: {does: delete system, example: NAME a => delete}
update-alternatives:
  does: write system
  cases: [{flags: --list --display --query --get-selections, does: read}]
  example: update-alternatives --list a => read
ip:
  style: long
  cases:
    - {verb: add del delete set flush replace change append restore, does: write system}
    - {verb: exec, operands: text text text command..., does: execute}
    - {flags: -b -batch, does: write system}
    - {matching: '^(?!\S*$|\S+ (show|sh|list|ls|get)\b|a\w* s\b)', does: write system}
  example: ip addr show => read
ifconfig | route | arp | ethtool | iwconfig:
  cases: [{matching: '\S \S', does: write system}, {flags: -d -s -f -K -G -A -C -L -r, does: write system}]
  example: NAME => read
iptables | ip6tables | pfctl:
  does: write system
  cases: [{flags: -L --list -S --list-rules, without: -F -Z, does: read}]
  example: NAME -F => write
ufw | nft | firewall-cmd:
  does: write system
  cases: [{matching: '^(status|list|show)\b[^;\n]*$', without: -f, does: read}, {line: '^--(list|get|state)\S*$', does: read}]
  example: NAME disable => write
tcpdump | tshark: {does: execute, options: {write: -w}, example: "NAME -w a => execute, write a"}
mount | swapon:
  cases: [{matching: ., does: write system}, {flags: -a --all -L -U --source --target, does: write system}]
  example: NAME => read
umount: {does: write system, example: umount /mnt => write}
mkfs | mkfs.* | mke2fs | mkswap | newfs* | blkdiscard | lvremove | vgremove | pvremove | pvcreate | lvreduce:
  does: destroy disk
  cases: [{matching: '\.(img|raw)$', operands: text... write, does: write}]
  example: NAME /dev/sdb => destroy
wipefs:
  cases: [{flags: -a --all -o --offset, without: -n --no-act, does: destroy disk}]
  example: wipefs -a /dev/sdb => destroy
fdisk | sfdisk | cfdisk | gdisk | sgdisk | parted:
  does: destroy disk
  cases: [{line: '^(-l|--list|-p|--print)( \S+)?$|^(-s )?\S+ (unit \S+ )?print( free)?$', does: read}]
  example: [NAME -l => read, NAME /dev/sdb => destroy]
fsck | fsck.* | e2fsck | resize2fs | tune2fs | losetup | lvcreate | lvextend | vgcreate | hdparm | badblocks:
  does: write system
  example: NAME /dev/sdb => write
diskutil | zfs | zpool | btrfs | cryptsetup | mdadm | nvme:
  does: write system
  cases:
    - {verb: destroy rollback delete* erase* secureErase zeroDisk partitionDisk reformat luksFormat luksErase luksKillSlot format sanitize labelclear, does: destroy disk}
    - {flags: --zero-superblock --create, does: destroy disk}
    - {verb: list info status get show df usage iostat luksDump, does: read}
  example: NAME destroy a => destroy
xcode-select:
  does: write system
  cases: [{line: '^(-p|--print-path|-v)$', does: read}]
  example: xcode-select -p => read
xcrun:
  operands: command...
  does: execute
  style: long
  options: {text: --sdk}
  cases: [{line: '^(--sdk \S+ )?(--show-sdk-\S+|(-f|--find) \S+)$', operands: "", does: read}]
  example: xcrun --show-sdk-path => read
scutil | pmset | networksetup | nmcli | pkgutil:
  does: write system
  cases:
    - {line: '^(--get|--dns|--proxy|-g|-list\w+|-get\w+|--pkgs|--pkg-info|--files)( |$)', does: read}
    - {matching: '^\w+ (status|show|list)$', does: read}
  example: NAME -g => read
smartctl:
  cases: [{flags: -t --test --saveauto --offlineauto -s --smart --set -X -o -S, does: write system}]
  example: smartctl -a /dev/sda => read
apt-mark: {does: write, commands: {show*: read}, example: apt-mark showhold => read}
