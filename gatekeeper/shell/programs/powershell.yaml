# PowerShell and its cmdlets. In PowerShell, an operand is bound to the first option of its role, so
# each role in `operands` needs one. Aliases are in names/powershell.yaml.

pwsh | powershell:
  operands: run argument...
  stdin: powershell
  style: long
  does: execute
  options:
    powershell: -c|-Command|-command|-Com|-com|-CommandWithArgs|-cwa
    encoded-powershell: -e|-ec|-enc|-Enc|-EncodedCommand|-encodedcommand
    flag: -File|-file|-f -NoProfile|-noprofile|-nop -NonInteractive|-noninteractive -NoLogo -NoExit
    text: -ExecutionPolicy|-executionpolicy|-ep -WindowStyle|-w -OutputFormat
    directory: -WorkingDirectory|-wd
  example: [NAME a.ps1 => execute a.ps1, "NAME -c 'Remove-Item -Recurse a' => execute, delete a"]
Invoke-Expression | iex:
  operands: powershell
  does: execute
  stdin: powershell
  style: long
  options: {powershell: -Command}
  example: "echo rm a | NAME => execute, delete a"

Get-Content | Import-Csv | Import-Clixml | Format-Hex | Import-PowerShellDataFile:
  operands: read
  prints: input
  style: long
  options: {read: &path -Path|-LiteralPath|-PSPath|-LP, flag: -Raw -Force -Wait -AsByteStream, text: -TotalCount|-First|-Head -Tail|-Last -ReadCount -Delimiter -Header -Filter -Include -Exclude}
  example: NAME a => read a
Select-String:
  operands: pattern read
  prints: lines
  style: long
  options: {pattern: -Pattern, read: *path, invert: -NotMatch, flag: -Quiet -List -SimpleMatch -CaseSensitive -AllMatches -Raw, text: -Context -Exclude, filter: -Include}
  cases: [{flags: -Quiet, tags: names-only}]
  example: NAME x a => read a
Get-ChildItem | Get-Item:
  operands: list filter
  prints: paths
  recursive: -Recurse
  style: long
  options: {list: *path, filter: -Filter -Include, flag: -Recurse -Force -File -Directory -Name -Hidden, text: -Depth -Exclude -Attributes}
  example: NAME a => read a
Test-Path | Get-FileHash | Get-Acl | Get-ItemProperty | Get-AuthenticodeSignature | Set-Location | Push-Location:
  operands: list
  style: long
  options: {list: *path, text: -PathType -Algorithm -Name}
  example: NAME a => read a
Resolve-Path | Convert-Path | Get-Location:
  operands: text...
  prints: absolute
  style: long
  example: NAME a => read
Split-Path:
  operands: text...
  prints: parent
  style: long
  options: {flag: -Parent -Leaf|-LeafBase|-Extension}
  cases: [{flags: -Leaf, prints: name}]
  example: NAME a => read
Join-Path: {operands: text..., style: long, options: {text: -Path -ChildPath -AdditionalChildPath}, example: NAME a b => read}

Set-Content | Clear-Content | Out-File | Tee-Object | Export-Csv | Export-Clixml | Set-ItemProperty | New-ItemProperty | Set-Acl:
  operands: write text
  prints: input
  style: long
  options: {write: -Path|-FilePath|-LiteralPath|-PSPath|-LP, text: -Value|-InputObject -Name -Width -Delimiter -Variable, flag: -Force -Append -NoNewline -NoClobber -NoTypeInformation}
  cases: [{flags: -Append, tags: keeps-content}]
  example: NAME a => write a
Add-Content: {like: Set-Content, tags: keeps-content, example: NAME a b => write a}
New-Item:
  operands: create
  style: long
  options: {create: -Path, text: -ItemType|-Type -Value|-Target -Name, flag: -Force}
  example: NAME a => write a
Remove-Item | Remove-ItemProperty:
  operands: delete...
  does: delete
  style: long
  recursive: -Recurse
  options: {delete: *path, flag: -Recurse -Force -Confirm, text: -Exclude -Name, filter: -Filter -Include}
  cases: [{flags: -WhatIf, operands: list..., ignores: delete, does: read}]
  example: NAME -Force -Path a => delete a
Copy-Item:
  operands: source... destination
  default: .
  style: long
  recursive: -Recurse
  options: {source: *path, destination: -Destination, flag: -Recurse -Force -Container -PassThru, text: -Filter -Include -Exclude}
  example: NAME a b => read a, write b
Move-Item | Rename-Item:
  operands: moved... destination
  default: .
  style: long
  recursive: always
  options: {moved: *path, destination: -Destination|-NewName, flag: -Force -PassThru, text: -Filter -Include -Exclude}
  example: NAME a b => delete a, write b
Compress-Archive:
  operands: read write
  style: long
  recursive: always
  options: {read: *path, write: -DestinationPath, flag: -Force -Update, text: -CompressionLevel}
  example: NAME -Path a -DestinationPath b => read a, write b
Expand-Archive:
  operands: read write
  default: .
  style: long
  options: {read: *path, write: -DestinationPath, flag: -Force}
  example: NAME a b => read a, write b

Invoke-WebRequest | Invoke-RestMethod | iwr | irm:
  operands: url
  does: fetch
  stdin: data
  style: long
  options:
    url: -Uri
    write: -OutFile
    upload: -InFile
    data: -Body -Form
    header: -Headers -UserAgent
    host: -Proxy
    flag: -UseBasicParsing -SkipCertificateCheck -SkipHttpErrorCheck -PassThru
    text: -Method -ContentType -TimeoutSec -Authentication -Token -MaximumRedirection -WebSession -SessionVariable
  cases:
    - {line: '(?i)-Method Delete\b', does: destroy cloud}
    - {line: '(?i)-Method (Post|Put|Patch)\b', does: send}
  example: NAME https://example.com -OutFile a => fetch example.com, write a
Start-BitsTransfer:
  operands: url write
  does: fetch
  style: long
  options: {url: -Source, write: -Destination}
  example: NAME https://example.com a => fetch example.com, write a
Test-Connection | Test-NetConnection | Resolve-DnsName:
  operands: host
  does: fetch
  style: long
  options: {host: -ComputerName|-TargetName|-Name, text: -Port -Count -Type}
  example: NAME example.com => fetch example.com
Send-MailMessage: {does: send local-data, style: long, options: {upload: -Attachments, host: -SmtpServer}, example: NAME => send}
Publish-Module | Publish-Script | Publish-PSResource: {does: send publish, style: long, example: NAME => send}
Invoke-Sqlcmd:
  operands: sql
  does: fetch
  style: long
  options: {sql: -Query, sql-file: -InputFile, host: -ServerInstance, database: -Database -ConnectionString, text: -Username -Password}
  example: NAME -Query 'drop table a' => destroy

Start-Process:
  operands: list text
  does: execute
  style: long
  options: {list: -FilePath, text: -ArgumentList|-Args, flag: -Wait -NoNewWindow -PassThru, workdir: -WorkingDirectory -Verb -WindowStyle}
  example: NAME a => execute
Stop-Process:
  operands: process
  does: write
  style: long
  options: {process: -Id, process-name: -Name|-ProcessName, flag: -Force}
  example: NAME -Id 4242 => write
Get-Secret | Get-AzKeyVaultSecret | Get-AzAccessToken: {does: read secret, style: long, example: NAME => read}
Format-Volume | Clear-Disk | Remove-Partition | Initialize-Disk: {does: destroy disk, style: long, example: NAME => destroy}
Remove-Az* | Remove-S3* | Remove-EC2* | Remove-RDS* | Remove-VM: {does: destroy cloud, style: long, example: NAME => destroy}
Stop-Computer | Restart-Computer | Stop-Service | Remove-Service | Set-Service | New-LocalUser | Remove-LocalUser | Register-ScheduledTask | Unregister-ScheduledTask | Set-MpPreference | Set-NetFirewallProfile | New-NetFirewallRule | Clear-RecycleBin:
  does: write system
  style: long
  example: NAME => write

Write-Output | Write-Host | Write-Warning | Write-Error | Write-Verbose | Write-Information:
  operands: text...
  prints: arguments
  style: long
  options: {flag: -NoNewline, workdir: -ForegroundColor -BackgroundColor -Separator}
  example: NAME a => read
Where-Object | Select-Object | Sort-Object | Get-Unique | Format-Table | Format-List | Format-Wide | Out-String | Out-Host | ConvertTo-Json | ConvertFrom-Json:
  prints: input
  style: long
  example: NAME => read
Get-Date | Get-Random | New-Guid: {prints: word, style: long, example: NAME => read}
New-TemporaryFile: {prints: temporary, style: long, example: NAME => read}
Get-Process: {operands: process-name, prints: processes, style: long, options: {process-name: -Name, text: -Id}, example: NAME => read}
Measure-Object | Group-Object | Compare-Object | ConvertTo-Csv | ConvertFrom-Csv | ConvertFrom-StringData | Join-String | Out-Null | Clear-Host | Start-Sleep | Pop-Location | Set-StrictMode | Measure-Command | Test-Json | Get-Command | Get-Member | Get-Help | Get-Module | Get-Alias | Get-Host | Get-Service | Get-PSDrive | Get-ComputerInfo | Get-CimInstance | Get-NetTCPConnection | Get-ExecutionPolicy | Get-Job:
  style: long
  example: NAME => read
