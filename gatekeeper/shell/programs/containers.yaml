# Containers, virtual machines and Kubernetes. A daemon or a cluster may be on another machine, by a
# setting that the line does not show, so even a listing is a `fetch`.

docker | podman | nerdctl:
  style: exact
  version: -v
  options:
    flag: -D|--debug --tls --tlsverify
    text: -c|--context --config -l|--log-level --format --filter --tlscacert --tlscert --tlskey
    host: -H|--host
  cases: [{flags: -H, does: "fetch, execute"}]
  commands:
    ps: &containers {does: fetch, prints: word, cases: [{without: -f --filter -l -n --last --latest, prints: all-ids}]}
    images | logs | inspect | version | info | top | stats | port | diff | history | events: &listing {does: fetch, prints: word}
    search: fetch
    pull: {operands: image, does: "fetch, write"}
    push: {operands: image, does: send publish}
    login: {does: "fetch, write", stdin: credential}
    build | buildx | builder | bake:
      does: execute
      cases: [{flags: --push, does: send publish}, {matching: '^(ls|version|du)$', does: fetch}]
    run | create:
      operands: text command...
      does: execute
      inside: new-container
      options:
        mount: -v|--volume --mount
        workdir: -w|--workdir
        flag: -d|--detach -i|--interactive -t|--tty -T -P -q --rm --init --privileged --read-only --no-deps --build --service-ports
        write: --cidfile
        text: -e|--env --env-file -p|--publish --name -u|--user --network|--net --entrypoint
          --platform -m|--memory --cpus --gpus --add-host --label --restart --cap-add --cap-drop --device
          -h|--hostname --shm-size --ulimit --security-opt --tmpfs --pull --volumes-from --link --pid --ipc
          -a|--attach --annotation --cgroup-parent --cgroupns --cpu-period --cpu-quota --cpu-shares --cpuset-cpus --cpuset-mems
          --detach-keys --dns --dns-option --dns-search --domainname --expose --group-add --health-cmd --health-interval
          --health-retries --health-start-period --health-timeout --ip --ip6 --isolation --label-file --log-driver --log-opt
          --mac-address --memory-reservation --memory-swap --network-alias --oom-score-adj --pids-limit --runtime
          --stop-signal --stop-timeout --storage-opt --sysctl --userns --uts --volume-driver --env-from-file
    exec:
      operands: text command...
      does: execute
      inside: container
      options: {flag: -d|--detach -i|--interactive -t|--tty -T --privileged, text: -e|--env --env-file -u|--user -w|--workdir --index --detach-keys}
    cp: {operands: endpoint..., inside: container, does: write, recursive: always}
    save | export: {options: {write: -o|--output}}
    stop | kill:
      operands: process...
      does: write
      options: {text: -s|--signal -t|--time|--timeout}
      cases: [{flags: -a --all, without: -f --filter, does: write wholesale}]
    start | restart | pause | unpause | tag | load | rename | commit | logout: write
    rmi: delete
    rm:
      does: delete
      options: {flag: -v|--volumes -f|--force}
      cases:
        - {flags: -v, does: destroy database}
        - {flags: -f, line: '(^| )(-f?af?|--all)( |$)', without: --filter, does: "write wholesale, delete"}
        - {flags: -f, operands: process..., does: "write, delete"}
    pod: {does: execute, commands: {stop | kill: {like: docker stop}, rm: {like: docker rm}}}
    container: {like: docker, commands: {ls | list: *containers, prune: delete}}
    image: {like: docker, commands: {ls | list: *listing, prune | rm: delete}}
    network | context | plugin: {does: write, commands: {ls | list | inspect | show: fetch}}
    volume:
      does: write
      commands: {ls | list | inspect: fetch, rm | remove | prune: destroy database}
    system:
      commands:
        df | info | events: fetch
        reset: destroy database
        prune: {does: delete, cases: [{flags: --volumes -a --all, does: destroy database}]}
    secret: {like: docker stack, commands: {create: {operands: text read, does: write}}}
    stack | service | swarm | node | machine:
      does: write
      commands: {ls | list | ps | inspect | logs: fetch, rm | remove | leave | down: destroy cloud, join-token | unlock-key: "fetch, read secret"}
    compose: {like: docker-compose}
  example: [NAME ps -a => fetch, "NAME run -v ./a:/x img rm /x/b /etc/c => execute, delete a/b"]
docker-compose | podman-compose:
  style: exact
  options: {text: -f|--file -p|--project-name --profile --env-file --project-directory --ansi --parallel --progress}
  commands:
    version: read
    ps | ls | images | top | port: fetch
    logs: {does: fetch, options: {flag: -f}}
    config: {options: {write: -o|--output}, cases: [{flags: --resolve-image-digests --lock-image-digests, does: fetch}]}
    exec: {like: docker exec}
    run: {like: docker run, inside: container}
    cp: {like: docker cp}
    push: send publish
    down | rm:
      does: delete
      options: {flag: -v|--volumes -f, text: --rmi -t|--timeout}
      cases: [{flags: --dry-run, does: fetch}, {flags: -v, does: destroy database}]
  example: NAME down -v => destroy
skopeo | crane | oras | regctl | buildah | cosign | ko:
  like: .service
  cases: [{verb: push, does: send publish}]
  example: NAME delete a => destroy
kubectl | oc | k | kubecolor:
  style: exact
  does: send
  options:
    text: -n|--namespace --context --kubeconfig --cluster --user -o|--output -l|--selector -c|--container
      -f|--filename -k|--kustomize --field-selector --as --token --image --replicas --as-group --as-uid --cache-dir
      --certificate-authority --client-certificate --client-key --username --password --profile --profile-output
      --request-timeout --tls-server-name -v|--v --vmodule --log-flush-frequency --grace-period --timeout --retries
      --pod-running-timeout --env --labels --annotations --overrides --port --restart --image-pull-policy --template --sort-by
    host: -s|--server
    flag: --dry-run -A|--all-namespaces -i|--stdin -t|--tty -q -R --rm --insecure-skip-tls-verify
  commands:
    get:
      does: fetch
      cases:
        # Only names and types. Annotations may hold a copy of the values.
        - line: '^((?! -o| --o| --t).)* (-o|--output)[ =]?(jsonpath=\{(\.items\[\*\])?\.metadata\.name\}|custom-columns=(\w+:\.(type|metadata\.(name|namespace|creationTimestamp)),?)+)(?!.* (-o|--o|--t))( -|$)'
          does: fetch
        - {matching: '(^|,)secrets?\b', line: '(-o|--output)[ =]?(k?ya?ml|json|go-template|template|custom)|--template', does: "fetch, read secret"}
    describe | logs | top | explain | api-* | cluster-info | events | diff | wait | auth | port-forward | proxy: fetch
    version: {does: fetch, cases: [{flags: --client, does: read}]}
    kustomize: {like: kustomize build}
    config:
      does: write
      commands:
        current-context | get-*: read
        view: {cases: [{flags: --raw --flatten, does: read secret}]}
    delete | drain | delete-project: {does: destroy cloud, cases: [{flags: --dry-run, does: fetch}]}
    apply | replace: {does: send, cases: [{flags: --dry-run, does: fetch}, {flags: --prune --force, does: destroy cloud}]}
    scale: {does: send, cases: [{line: '--replicas[ =]0\b', does: destroy cloud}]}
    create: {does: send, options: {text: --from-literal, keyed-file: --from-file, read: --from-env-file}, commands: {token: "fetch, read secret"}}
    whoami: {does: fetch, cases: [{flags: -t --show-token, does: "fetch, read secret"}]}
    exec | rsh: {operands: text command..., does: "fetch, execute", inside: container}
    run | debug: {operands: text command..., does: "send, execute", inside: new-container}
    cp: {operands: endpoint..., recursive: always, does: fetch}
    view-secret | extract: fetch, read secret
  example: NAME -n prod delete ns a => destroy
k3s | microk8s:
  operands: command...
  does: execute
  example: NAME kubectl delete ns a => execute, destroy
helmfile: {like: .service, commands: {template | lint | diff | list: execute}, example: helmfile destroy => destroy}
helm:
  like: .service
  options:
    text: -n|--namespace --kube-context -f|--values --set --kubeconfig --kube-apiserver --kube-as-group --kube-as-user --kube-ca-file
      --kube-tls-server-name --kube-token --burst-limit --qps --registry-config --repository-cache --repository-config
      --cascade --description --timeout
    keyed-file: --set-file
  commands:
    version | env | lint | verify: read
    template:
      operands: list...
      options: {write: --output-dir, run: --post-renderer, url: --repo}
      cases:
        - {flags: --dependency-update, does: "fetch, write"}
        - {flags: --validate --dry-run --version, does: fetch}
        - {matching: '://', operands: read...}
    repo | plugin | dependency | dep: {does: "fetch, write", commands: {list | ls: read}}
    package | create | pull: fetch, write
    push: send publish
    del | un: destroy cloud
  example: NAME uninstall a => destroy
kustomize:
  does: write
  commands:
    version: read
    build:
      operands: read
      options: {write: -o|--output}
      cases: [{flags: --enable-exec --enable-alpha-plugins --enable-helm --helm-command, does: execute}]
  example: kustomize build a => read
kubectx | kubens: {does: fetch, cases: [{matching: ., does: write}, {flags: -u --unset, does: write}], example: NAME a => write}
kubeadm | talosctl:
  like: .service
  cases: [{verb: reset, does: destroy cloud}]
  example: NAME reset => destroy
devcontainer:
  does: execute
  options: {text: --workspace-folder --config --container-id --id-label --remote-env --docker-path --log-level}
  commands: {exec: {operands: command..., does: execute, inside: container}}
  example: devcontainer exec --workspace-folder . cat a => execute, read a
# These share the user's files with the machine.
distrobox | toolbox | lima | orb | orbctl | ddev | lando | flatpak-spawn | distrobox-host-exec | host-spawn:
  operands: command...
  does: execute
  options: {text: -c|--container -m|--machine -u|--user -s|--service -n|--name}
  commands:
    run | exec: {operands: command..., does: execute}
    enter: {operands: text command..., does: execute}
    delete | destroy: destroy database
  example: NAME exec rm a => execute, delete a
limactl: {like: multipass, commands: {shell: {operands: text command..., does: execute}}, example: "limactl shell default rm a => execute, delete a"}
vagrant:
  does: execute
  commands: {destroy: destroy cloud, ssh: {does: execute, inside: container, options: {script: -c|--command}}}
  example: vagrant destroy => destroy
minikube | kind | k3d | multipass | colima | lxc | incus | virsh | VBoxManage | vboxmanage | qm | pct:
  does: execute
  commands:
    exec | shell: {operands: text command..., does: execute, inside: container}
    ssh: {operands: script..., does: execute, inside: container}
  cases:
    - {verb: delete destroy purge undefine unregistervm vol-delete vol-wipe pool-delete snapshot-delete, does: destroy cloud}
    - {matching: '^(list|ls|status|version|get (clusters|nodes))$', does: fetch}
  example: NAME delete a => destroy
