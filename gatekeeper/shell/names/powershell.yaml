# PowerShell's other names for the cmdlets in programs/powershell.yaml. Case does not matter.

aliases:
  Add-Content: ac
  Clear-Content: clc
  Clear-Host: cls clear
  Compare-Object: compare
  Copy-Item: copy cpi
  ForEach-Object: foreach %
  Format-List: fl
  Format-Table: ft
  Get-ChildItem: dir gci
  Get-Command: gcm
  Get-Content: gc type
  Get-Item: gi
  Get-Location: gl pwd
  Get-Member: gm
  Get-Process: gps
  Group-Object: group
  Invoke-Expression: iex
  Invoke-RestMethod: irm
  Invoke-WebRequest: iwr
  Measure-Object: measure
  Move-Item: mi move
  New-Item: ni
  Pop-Location: popd
  Push-Location: pushd
  Remove-Item: del erase rd ri
  Rename-Item: ren rni
  Resolve-Path: rvpa
  Select-Object: select
  Select-String: sls
  Set-Content: sc
  Set-Location: cd chdir sl
  Start-Process: start saps
  Start-Sleep: sleep
  Stop-Process: spps
  Where-Object: where ?
  Write-Output: echo write
  mkdir: md

# Aliases on Windows, and programs elsewhere. Their options tell which is meant.
shared:
  cat: Get-Content
  cp: Copy-Item
  curl: Invoke-WebRequest
  kill: Stop-Process
  ls: Get-ChildItem
  mv: Move-Item
  rm: Remove-Item
  rmdir: Remove-Item
  sort: Sort-Object
  tee: Tee-Object
  wget: Invoke-WebRequest

# .NET's methods, as the cmdlets that do the same with the same arguments.
methods:
  Add-Content: File::AppendAllText File::AppendAllLines
  Copy-Item: File::Copy
  Get-ChildItem: Directory::GetFiles Directory::EnumerateFiles
  Get-Content: File::ReadAllText File::ReadAllLines File::ReadAllBytes File::ReadLines File::OpenRead File::OpenText
  Invoke-Expression: ScriptBlock::Create InvokeScript
  Invoke-WebRequest: DownloadString DownloadData OpenRead
  Invoke-WebRequest -Uri -OutFile: DownloadFile
  Invoke-WebRequest -Uri -InFile: UploadFile
  Invoke-WebRequest -Uri -Body: UploadString UploadData
  Join-Path: Path::Combine Path::Join
  Move-Item: File::Move Directory::Move
  Remove-Item: File::Delete Directory::Delete
  Set-Content: File::WriteAllText File::WriteAllLines File::WriteAllBytes File::Create
  Test-Path: File::Exists Directory::Exists
  Write-Output: Console::WriteLine Console::Write
  base64: Convert::FromBase64String

# Members that give the same text or path, and methods that change nothing.
same: FullName Path PSPath Content RawContent Trim TrimEnd TrimStart ToString GetString
harmless: >-
  Split Replace Substring Contains StartsWith EndsWith IndexOf ToLower ToUpper PadLeft PadRight GetType
  GetBytes Round Floor Ceiling Max Min Abs IsNullOrEmpty IsNullOrWhiteSpace Join Format Match Matches
  Escape AddDays AddHours AddMinutes Where ForEach Add ContainsKey GetEnumerator ToBase64String
  GetFileName GetExtension GetFileNameWithoutExtension NewGuid

# The parameters that every cmdlet has and that take a value.
common: >-
  -ErrorAction -EA -WarningAction -WA -InformationAction -ProgressAction -ErrorVariable -EV
  -OutVariable -OV -Encoding -Credential

# The shell's builtins and variables that do the same, and the variables with a known value.
builtins: {Set-Location: cd, Push-Location: pushd, Pop-Location: popd}
variables: {USERPROFILE: HOME, TEMP: TMPDIR, TMP: TMPDIR, USERNAME: USER}
folders: {APPDATA: AppData/Roaming, LOCALAPPDATA: AppData/Local}  # below the home
automatic: {$null: /dev/null, $true: "True", $false: "False"}

keywords: >-
  if elseif else foreach for while do until switch default try catch finally param begin process end
  trap throw exit break continue function filter
