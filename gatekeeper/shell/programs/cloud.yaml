# Cloud and infrastructure tools. Most name what they do by a verb, which `.service` looks for.

.service:
  style: exact
  does: send
  version: -v -V version
  cases:
    - {flags: --dry-run --dryrun --generate-cli-skeleton, does: fetch}
    - {flags: --show-secret --show-secrets --show-token --reveal --expose-token, does: "fetch, read secret"}
    - matching: >-
        (^| )((print|get|generate|create)-(\w+-)*(token|auth-string|key-string)|oauth-tokens?|connection-string|initial-password)( |$)|(^| )auth[ :]token$|(^| )(tokens?|api-tokens?|api-?keys?|authorizations)[ :](create|issue|generate|mint)\b
      without: --help
      does: fetch, read secret
    # What follows a reading verb is a name, even if it is `delete-user`.
    - matching: >-
        ^((?!\S*(del|destroy|terminate|purge|remove|drop|wipe|nuke|uninstall|teardown|prune|deregister|truncate|reset)|(rm|rb|un)\b)\S+ ){0,3}((describe|get|status|show|read|tail|history) \S*[\w/]-|(describe|get|show|read|list|filter|lookup|search)-\S+ )
      does: fetch
    - matching: >-
        ^((?!\S*(del|destroy|terminate|purge|remove|drop|wipe|nuke|uninstall|teardown|prune|deregister|truncate|reset)|(rm|rb|un)\b)\S+ ){1,4}create(-\S+)? 
      does: send
    - verb: >-
        delete delete-* *-delete *:delete destroy destroy-* *:destroy terminate terminate-* purge purge-*
        *:purge remove *:remove rm rb del drop *:drop wipe nuke uninstall teardown prune deregister-*
        batch-delete-* schedule-key-deletion truncate *:reset
      does: destroy cloud
    - verb: >-
        list list-* *:list ls get get-* describe describe-* show view status info *:info logs log tail
        whoami search history inspect diff query scan head-* filter-* lookup-* wait version help ps
      does: fetch

# A host that is given the project's files by `deploy`.
.platform:
  like: .service
  cases:
    - {flags: --dry-run, does: fetch}
    - {flags: --build-only, does: execute}
    - {matching: '^(deploy|publish|up)\b(?! (list|ls))', does: send publish}
    - {matching: '^auth[ :]token\b|^tokens create\b|^login:ci$|^projects api-keys\b|^env[: ]get\b|^env:list\b|^(variables|vars)$', does: "fetch, read secret"}
    - {matching: '^(dev|build|init|serve|emulators:\w+|types)\b', does: execute}

aws:
  like: .service
  operands: parameter...
  options:
    flag: --debug --no-cli-pager --no-paginate --no-sign-request --no-verify-ssl
    text: --ca-bundle --color --cli-read-timeout --cli-connect-timeout --cli-binary-format --region --profile --output --query --function-name --name --stack-name --table-name --queue-name --role-name
      --log-group-name --bucket --key --cluster --service
    sql: --sql --statement
    host: --endpoint-url
    upload: --body
    script: --command
    script-list: --parameters
  commands:
    s3:
      like: .service
      options:
        flag: --quiet --only-show-errors --no-progress --size-only --exact-timestamps --follow-symlinks
        text: --exclude --include --acl --grants --storage-class --content-type --cache-control --sse --sse-c --sse-c-key
          --sse-kms-key-id --content-disposition --content-encoding --content-language --expires --metadata --metadata-directive
          --website-redirect --source-region --page-size --request-payer --copy-props --checksum-algorithm --checksum-mode --expected-size
      commands:
        cp | sync:
          operands: endpoint...
          does: fetch
          recursive: --recursive
          prints: download
          cases:
            - {flags: --dryrun, operands: ""}
            - {flags: --delete, operands: mirror...}
            - {matching: '^- ', operands: upload}
            - {matching: '^[^:]+ s3://\S*$', line: '--endpoint-url[ =]http://(localhost|127\.0\.0\.1):', operands: upload... text}
        mv: {like: aws s3 cp, cases: [{matching: '^s3://\S* [^:]+$', flags: --recursive, without: --dryrun, does: "fetch, destroy cloud"}]}
      cases: [{matching: '^\S+ help$', does: fetch}]
    athena: {like: .service, options: {sql: --query-string}}
    configure:
      does: write
      cases:
        - {matching: '^export-credentials|^get .*(secret|token|key)', does: read secret}
        - {matching: '^(list|list-profiles|get)\b', does: read}
  cases:
    - {matching: '^\S+ \S+ help$', without: --recursive, does: fetch}
    - matching: '^(secretsmanager get-secret-value|ssm get-parameters?(-by-path)?)( |$)'
      line: '^((?!--q).)*--query[ =](Parameters?(\[\*?\])?\.)?(ARN|Name|Version(Id|Stages)?|CreatedDate)(?!.* --q)( -|$)'
      without: --debug
      does: fetch
    - verb: >-
        get-secret-value batch-get-secret-value get-login-password get-authorization-token get-session-token
        create-access-key get-password-data get-token decrypt assume-role assume-role-with-* get-federation-token
        get-login generate-db-auth-token get-role-credentials get-cluster-credentials* get-credentials-for-identity create-key-pair
        create-service-specific-credential download-default-key-pair generate-data-key initiate-auth admin-initiate-auth
        get-*-password get-*-access-details
      does: fetch, read secret
    - {flags: --with-decryption --include-value --include-values, does: "fetch, read secret"}
    - {verb: send-command start-session, does: "send, execute", inside: remote}
    - {verb: execute-command, does: "send, execute", inside: container}
    - {verb: remove-tags* delete-tags, does: send}
    - {verb: release-address close-account leave-organization, without: --dry-run, does: destroy cloud}
    - {verb: change-resource-record-sets, line: 'Action\W{1,6}DELETE', does: destroy cloud}
    - {verb: put-bucket-acl put-object-acl, line: 'public-read|/AllUsers', does: send publish}
  example: NAME --region x ec2 terminate-instances => destroy
awslocal:  # its buckets are on this machine
  like: aws
  commands:
    s3:
      like: aws s3
      commands:
        cp | mv | sync: {like: aws s3 cp, cases: [{matching: '^[^:]+ s3://\S*$', without: --endpoint-url --dryrun, operands: read... text, does: send}]}
  example: awslocal s3 cp a s3://b => read a, send
gcloud:
  like: .service
  options:
    flag: -q|--quiet --log-http
    text: --project --zone --region --format --filter --account --configuration --billing-project --verbosity --flatten
      --impersonate-service-account
    read: --data-file --flags-file
    hook: --command
  commands:
    version | info | topic: read
    config: {does: write, cases: [{verb: config-helper, does: read secret}, {verb: list get get-value, does: read}]}
    storage: {like: gsutil}
  cases:
    - {verb: print-access-token print-identity-token, does: "fetch, read secret"}
    - {matching: '\bsecrets versions access\b|\bservice-accounts keys create\b|\bkms (\w+-)?decrypt\b', does: "fetch, read secret"}
    - {matching: '^((alpha|beta) )?((app|functions) deploy|builds submit)\b', does: send publish}
    - {matching: '^((alpha|beta) )?run deploy\b', flags: --source, does: send publish}
    - {matching: '^components remove\b', does: write}
    - {matching: '^compute ssh \S+ \S', flags: --, operands: text text text script..., does: "fetch, execute", inside: remote}
    - {matching: '^compute scp ', operands: text text endpoint...}
  example: gcloud sql instances delete a => destroy
gsutil | s3cmd | s5cmd | mc | mcli | b2 | azcopy | ossutil:
  like: .service
  options: {text: -h -o -x}
  commands:
    cp | mv | copy | put | get | rsync | sync | mirror:
      operands: endpoint...
      does: fetch
      recursive: -r -R --recursive
      cases:
        - {flags: -n --dry-run, line: '\b(rsync|sync|mirror)\b', operands: ""}
        - {flags: -d --delete --remove --delete-removed --delete-destination --delete-unmatched-destination-objects, operands: mirror...}
        - {matching: '^[^:]* [a-z][\w-]*/[^:]*$', does: send local-data}
    cat: {does: fetch, prints: download}
  example: NAME cp a s3://b/c => read a, send b
rclone:
  like: .service
  options:
    flag: -n|--dry-run -v|--verbose -P|--progress -q -c -u -i -l -L -M --fast-list
    text: --config --exclude --include --transfers --checkers --bwlimit --retries --log-level --stats -f|--filter --filter-from
      --exclude-from --include-from --files-from --max-age --min-age --max-size --min-size --max-depth --max-delete
      --max-duration --max-transfer --backup-dir --suffix --compare-dest --copy-dest --order-by --modify-window
    write: --log-file
  commands:
    copy | copyto | move | moveto: {operands: endpoint..., recursive: always, does: write, cases: [{flags: -n, operands: "", does: fetch}]}
    sync | bisync: {operands: mirror..., recursive: always, does: write, cases: [{flags: -n, operands: "", does: fetch}]}
    rcat: send local-data
    serve: {operands: text served, recursive: always, does: execute, options: {address: --addr}, cases: [{without: --addr, operands: ""}]}
    deletefile | rmdir | rmdirs | cleanup: destroy cloud
    config: {does: write, commands: {show | dump: read secret}}
  example: rclone purge remote:a => destroy
az | azd:
  like: .service
  operands: parameter...
  options: {text: -n|--name -g|--resource-group --subscription -o|--output --query, read: --file, script: --scripts --script --command}
  cases:
    - {matching: '\brun-command (invoke|create)\b', does: "send, execute", inside: remote}
    - {matching: '^(container|containerapp) exec\b|^aks command invoke\b', does: "send, execute", inside: container}
    - matching: '^account get-access-token|^keyvault secret show'
      line: '^((?!--q).)*--query[ =](expires(On|_on)|tenant|subscription|tokenType|id|name|attributes[.\w]*)(?!.* --q)( -|$)'
      without: --debug
      does: fetch
    - {matching: '^account get-access-token|^keyvault secret (show|download)|\bkeys list\b|\bcredential (show|reset)|show-connection-string|^ad sp create-for-rbac|\b(list-(keys|secrets|connection-strings|publishing-\w+)|generate-sas|admin-key show|env get-values?|config (appsettings|connection-string) list)\b', does: "fetch, read secret"}
    - {matching: '^aks get-credentials', line: '(-f|--file)[ =]-( |$)', does: "fetch, read secret"}
    - {verb: upload upload-batch, does: send local-data}
    - {verb: down, does: destroy cloud}
    - {matching: '^deployment group create\b', line: '(?i)--mode[ =]complete', without: --what-if -w, does: destroy cloud}
    - {matching: '^extension remove\b', does: write}
  example: NAME group delete -n a => destroy
doctl:
  like: .service
  options: {script: --ssh-command}
  cases:
    - {matching: '^compute ssh ', does: "fetch, execute", inside: remote}
    - {matching: '\b(docker-config|kubeconfig show)\b|^databases connection\b', does: "fetch, read secret"}
  example: [doctl thing delete a => destroy, "doctl compute ssh a --ssh-command 'rm /srv/a' => fetch, execute, delete /srv/a"]
aws-iam-authenticator | kubelogin | gke-gcloud-auth-plugin | saml2aws | oauth2l:
  does: fetch
  cases: [{matching: '^((get-)?token|script|fetch|header|$)', does: "fetch, read secret"}]
  example: NAME token => fetch, read
stripe | scw:
  like: .service
  cases: [{line: '^config (--list|dump|get secret)', does: read secret}]
  example: NAME thing delete a => destroy
linode-cli | hcloud | vultr-cli | oci | ibmcloud | openstack | aliyun | civo | exo | eksctl | kops | argocd | argo | flux | istioctl | linkerd | velero | tkn | kn | cf | rancher | databricks | confluent | neonctl | neon | upstash | twilio | sentry-cli | jira | jfrog | jf | temporal | nats | pulsar-admin | eb | auth0 | aiven | avn | render | koyeb | modal:
  like: .service
  example: [NAME thing delete a => destroy, NAME thing list => fetch]
atlas: {like: .service, cases: [{matching: '^schema clean\b', without: --dry-run, does: destroy database}], example: atlas schema clean => destroy}
turso | pscale:
  like: .service
  cases: [{matching: '^db shell ', operands: text text text sql..., stdin: sql}, {matching: '^shell ', stdin: sql}]
  example: [NAME db destroy a => destroy, "NAME db shell a 'drop table t' => destroy, send"]
tailscale:
  like: .service
  commands: {ssh: {like: ssh}}
  cases: [{matching: '^funnel (?!status|reset|.*\boff$)', does: send local-data}]
  example: tailscale funnel 80 => send
consul | nomad | etcdctl:
  like: .service
  style: long
  cases: [{verb: stop leave force-leave, does: destroy cloud}]
  example: NAME del a => destroy
heroku:
  like: .platform
  options: {text: -a|--app --confirm}
  commands:
    run: {operands: script..., does: "fetch, execute", inside: container}
    config:get: {does: fetch, cases: [{matching: '(?i)key|secret|token|pass|credential|auth|ur[il]|dsn', does: "fetch, read secret"}]}
    config | pg:credentials:url | redis:credentials: fetch, read secret
    pg:psql | psql: {like: psql}
  example: heroku pg:reset => destroy
fly | flyctl | railway | netlify | ntl | amplify | eas | dokku | kamal | surge:
  like: .platform
  commands:
    run: {operands: command..., does: "fetch, execute", options: {text: -s|--service -e|--environment}}
    ssh: {does: "fetch, execute", inside: container, options: {script: -C|--command}}
  cases: [{verb: down, does: destroy cloud}, {verb: connect, stdin: sql}]
  example: NAME deploy => send
vercel | vc:
  like: .platform
  options: {flag: --prod -y|--yes -d|--debug, text: -S|--scope -t|--token --cwd --target -e|--env -b|--build-env -m|--meta}
  cases: [{matching: '^\.?$', does: send publish}]
  example: NAME --prod => send
firebase:
  like: .platform
  cases: [{verb: "hosting:disable", does: destroy cloud}, {verb: "functions:secrets:access", does: "fetch, read secret"}]
  example: firebase firestore:delete a => destroy
wrangler:
  like: .platform
  options: {sql: --command}
  cases:
    - {matching: '^(kv|r2)\b', flags: --local, without: --remote, does: write}
    - {matching: '^pages deploy\b|^r2 object put\b', does: send publish}
  example: wrangler d1 execute db --command 'DROP TABLE a' => destroy, send
supabase:
  like: .platform
  cases: [{matching: '^db reset\b', does: destroy database}, {flags: --no-backup, does: destroy database}]
  example: supabase db reset => destroy
serverless | sls | sst | sam | cdk | cdktf | chalice | zappa | skaffold | tilt:
  like: .platform
  cases: [{verb: undeploy, does: destroy cloud}, {verb: synth package local validate, does: execute}]
  example: NAME remove => destroy
bq:
  like: .service
  commands:
    query: {operands: sql..., stdin: sql, does: fetch}
    load: send local-data
  example: bq rm -r a => destroy
terraform | tofu | terragrunt | tf:
  style: long
  version: -v version
  options: {directory: -chdir, write: -out, text: -var -var-file -target -exclude -state -backup -lock-timeout -parallelism}
  commands:
    version: read
    validate | graph | show: execute  # they start the providers' plug-ins
    providers: {does: read, commands: {schema: execute, lock | mirror: "fetch, write"}}
    output: {does: fetch, cases: [{matching: '(?i)password|secret|token|private_key', does: "fetch, read secret"}, {flags: -json -show-sensitive, matching: '^$', does: "fetch, read secret"}]}
    fmt: {does: write, cases: [{flags: -check, does: read}, {line: '-write=false', does: read}]}
    init | get | plan | test: fetch, write, execute
    apply: {does: "send, execute", cases: [{flags: -destroy -replace -auto-approve --auto-approve, does: destroy cloud}]}
    destroy | destroy-all | force-unlock: destroy cloud
    state: {does: send, commands: {list | show: fetch, pull: "fetch, read secret", rm | push: destroy cloud}}
    workspace: {does: write, commands: {list | show: read, delete: destroy cloud}}
    run-all | run: {like: terraform}
  example: NAME -chdir=infra apply -destroy => destroy
pulumi:
  like: .service
  cases: [{matching: '(?i)^config get \S*(password|secret|token|key)', does: "fetch, read secret"}, {verb: down, does: destroy cloud}, {matching: '^config rm\b', does: write}]
  example: pulumi destroy => destroy
aws-nuke | cloud-nuke: {does: destroy cloud, example: NAME run => destroy}
ansible:
  does: send, execute
  inside: remote
  options: {text: -m|--module-name -i|--inventory -u -e -l, script: -a|--args}
  cases: [{line: 'state=absent', without: --check -C, does: destroy cloud}]
  example: ansible all -a 'rm /srv/a' => send, execute, delete /srv/a
ansible-playbook:
  operands: installer...
  does: send, execute
  example: ansible-playbook site.yml => send, execute
packer | salt | knife | puppet | act:
  operands: task...
  does: send, execute
  example: NAME site => send, execute
restic | borg | kopia | duplicity | tmutil:
  does: execute
  options: {text: -r|--repo -p|--password-file --cache-dir, hook: --password-command}
  cases:
    - {flags: --dry-run -n, does: execute}
    - {verb: forget prune delete remove-* deletelocalsnapshots, does: destroy history}
  example: NAME prune => destroy
