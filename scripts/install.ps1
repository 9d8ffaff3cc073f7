# Installs cst-ptc on Windows from a release, or builds it from a checkout or a git URL. Run it again to update.
#   -From PLACE       A release: an https URL, or a folder (or $env:CST_RELEASES)
#   -Signer KEY       The publisher's key, or its .pub file, which must have signed the release (or $env:CST_SIGNER)
#   -Source CHECKOUT  Build it: a folder, or a git URL. Needs Node 20+ and npm
#   -Prefix DIR       Install into DIR\bin (default: %LOCALAPPDATA%\Programs\cst-ptc\bin)
#   -AddToPath        Also put that folder on your Path
#   -Force            Replace a link that is in the way
# With neither -From nor -Source, it uses the release or the checkout that this script lies in.
[CmdletBinding(PositionalBinding = $false)]
param([string]$From, [string]$Source, [string]$Signer, [string]$Prefix, [switch]$AddToPath, [switch]$Force)

# One block: a download that is cut short does not parse, and under Invoke-Expression the caller's settings stay.
# It throws and never exits, since that would close the caller's window.
& {
  $ErrorActionPreference = 'Stop'
  # Windows PowerShell downloads many times slower while it draws a bar.
  $ProgressPreference = 'SilentlyContinue'

  function Resolve-Folder([string]$path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($path).TrimEnd('\')
  }

  function Test-Program([string]$name) { [bool](Get-Command $name -ErrorAction SilentlyContinue) }

  function Test-Checkout([string]$folder) { [IO.File]::Exists("$folder/scripts/launch.mjs") }

  function Test-SafeUrl([uri]$url) { $url.Scheme -eq 'https' -or ($url.Scheme -eq 'http' -and $url.IsLoopback) }

  # Redirects are followed here, since Windows PowerShell would follow one from https to http.
  function Save-Url([uri]$url, [string]$path) {
    [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    foreach ($hop in 0..10) {
      $request = [Net.WebRequest]::Create($url)
      $request.AllowAutoRedirect = $false
      if ($url.Scheme -eq 'http') { $request.Proxy = $null }
      try { $response = $request.GetResponse() } catch [Net.WebException] {
        $response = $_.Exception.Response
        if (-not $response) { throw }
      }
      try {
        $status = [int]$response.StatusCode
        if ($status -eq 200) {
          $file = [IO.File]::Create($path)
          try { $response.GetResponseStream().CopyTo($file) } finally { $file.Dispose() }
          return
        }
        if ($status -ge 400 -or -not $response.Headers['Location']) { throw "the server answered $status" }
        $next = [uri]::new($url, $response.Headers['Location'])
      } finally { $response.Dispose() }
      if (-not (Test-SafeUrl $next) -or ($url.Scheme -eq 'https' -and $next.Scheme -ne 'https')) {
        throw 'the server redirects to an address that is not https'
      }
      $url = $next
    }
    throw 'the server redirects without end'
  }

  function Get-ReleaseFile([string]$place, [string]$name, [string]$work) {
    $path = Join-Path $work $name
    try {
      if ($place -match '://') { Save-Url "$place/$name" $path } else { [IO.File]::Copy("$place/$name", $path) }
    } catch {
      throw "Cannot get $name from ${place}: $($_.Exception.Message). Nothing was changed. Try again, or give another -From."
    }
    $path
  }

  function Resolve-Place([string]$place) {
    if ($place -notmatch '://') {
      $folder = Resolve-Folder $place
      if ([IO.File]::Exists("$folder/SHA256SUMS")) { return $folder }
      throw "$folder has no SHA256SUMS. Give a release's folder, or its https URL."
    }
    $url = $place -as [uri]
    if ($url -and (Test-SafeUrl $url) -and -not ($url.UserInfo + $url.Query + $url.Fragment)) { return $place.TrimEnd('/') }
    throw 'That is no place for releases. Give a folder, or an https URL with no password or query; http is for this machine only.'
  }

  function Assert-Signature([string]$place, [string]$work) {
    $given = if ($Signer) { $Signer } else { $env:CST_SIGNER }
    if (-not $given) {
      Write-Warning "Who made this release is not verified. Give the publisher's key with -Signer."
      return
    }
    if ($given -notmatch 'ssh-ed25519\s' -and (Test-Path -LiteralPath $given -PathType Leaf)) { $given = Get-Content -LiteralPath $given -Raw }
    $keys = [regex]::Matches(($given -replace '(?m)^\s*#.*'), 'ssh-ed25519[ \t]+[A-Za-z0-9+/]{68}')
    if (-not $keys.Count) { throw '-Signer is no Ed25519 public key. Give "ssh-ed25519 AAAA...", or the .pub file that holds it.' }
    if (-not (Test-Program ssh-keygen)) { throw 'Checking the signature needs ssh-keygen. Install OpenSSH 8.1 or later.' }
    [IO.File]::WriteAllText((Join-Path $work 'signers'), (-join ($keys | ForEach-Object { "publisher $_`n" })))
    $null = Get-ReleaseFile $place 'SHA256SUMS.sig' $work
    # The system's shell feeds the file, since PowerShell would change the line ends of what was signed.
    $line = 'ssh-keygen -Y verify -f signers -I publisher -n cst-ptc-release -s SHA256SUMS.sig < SHA256SUMS'
    Push-Location -LiteralPath $work
    try {
      if ($env:OS -eq 'Windows_NT') { & $env:ComSpec /d /c $line | Out-Host } else { sh -c $line | Out-Host }
    } finally { Pop-Location }
    if ($LASTEXITCODE) {
      throw "SHA256SUMS at $place is not signed by that key, so nothing was changed. Check the key with the publisher."
    }
  }

  function Expand-Release([string]$place, [string]$work) {
    # Windows on Arm runs this one too.
    $name = 'cst-ptc-windows-x64.exe.gz'
    $listing = Get-ReleaseFile $place 'SHA256SUMS' $work
    Assert-Signature $place $work
    $sums = [IO.File]::ReadAllText($listing)
    $listed = [regex]::Match($sums, "(?im)^([0-9a-f]{64})[ \t]+\*?(\./)?$([regex]::Escape($name))\s*$")
    if (-not $listed.Success) { throw "SHA256SUMS at $place does not list $name. Give a release that has it." }
    Write-Host "Getting $name from $place"
    $packed = Get-ReleaseFile $place $name $work
    if ((Get-FileHash -LiteralPath $packed -Algorithm SHA256).Hash -ne $listed.Groups[1].Value) {
      throw "$name does not match its checksum, so nothing was changed. Try again: it may have been cut short."
    }
    $executable = Join-Path $work 'cst-ptc.exe'
    $unpacked = [IO.Compression.GZipStream]::new([IO.File]::OpenRead($packed), [IO.Compression.CompressionMode]::Decompress)
    $file = [IO.File]::Create($executable)
    try { $unpacked.CopyTo($file) } finally { $file.Dispose(); $unpacked.Dispose() }
    if ($env:OS -ne 'Windows_NT') { chmod +x $executable }
    $executable
  }

  # Each URL has a clone of its own, so that another URL never builds what an earlier one gave.
  function Sync-Clone([string]$url) {
    if (-not (Test-Program git)) { throw "Cloning needs git. Install it, or give a checkout's folder." }
    $id = ($url | git hash-object --stdin).Substring(0, 12)
    $folder = Join-Path $env:LOCALAPPDATA "cst-ptc/source-$id"
    if (-not [IO.Directory]::Exists("$folder/.git")) {
      git clone --quiet '--' $url $folder | Out-Host
      if ($LASTEXITCODE) { throw "Cannot clone the source. Give a checkout's folder, or a git URL that you can reach." }
    } elseif (git -C $folder status --porcelain --untracked-files=no) {
      Write-Host "$folder has changes of yours, so it is built as it stands."
    } else {
      git -C $folder pull --quiet --ff-only | Out-Host
      if ($LASTEXITCODE) { throw "Cannot update $folder. Mend the cause above, or delete that folder." }
    }
    $folder
  }

  function Build-Source([string]$given) {
    if (-not (Test-Program node) -or -not (Test-Program npm) -or [int]((node --version) -replace '^v|\..*') -lt 20) {
      throw 'Building needs Node 20 or later, and npm. Install them, or give a release with -From.'
    }
    $folder = if (Test-Path -LiteralPath $given -PathType Container) { Resolve-Folder $given } else { $given }
    # Of folders, only a bare repository is cloned: any other that is no checkout is a mistake, such as your own project.
    if (-not [IO.Directory]::Exists($folder) -or [IO.File]::Exists("$folder/HEAD")) { $folder = Sync-Clone $folder }
    if (-not (Test-Checkout $folder)) { throw "$folder is not a checkout of cst-ptc. Give another -Source." }
    node "$folder/scripts/launch.mjs" build | Out-Host
    if ($LASTEXITCODE) { throw 'The build failed, so nothing was changed. Mend the cause above.' }
    Join-Path $folder 'dist/cst-ptc.exe'
  }

  if ($From -and $Source) { throw 'Give -From or -Source, not both.' }
  if (-not ($From + $Source)) { $From = $env:CST_RELEASES }
  if (-not ($From + $Source) -and $PSScriptRoot) {
    if ([IO.File]::Exists("$PSScriptRoot/SHA256SUMS")) { $From = $PSScriptRoot }
    elseif (Test-Checkout "$PSScriptRoot/..") { $Source = Split-Path $PSScriptRoot }
  }
  if (-not ($From + $Source)) {
    throw "Say where cst-ptc is: -From or `$env:CST_RELEASES with a release's URL or folder, or -Source with a checkout or a git URL."
  }

  if ($Signer -and -not $From) { throw '-Signer verifies a release, not a source. Give -From, or leave it out.' }

  $arguments = @('install')
  if ($Prefix) { $arguments += "--prefix=$(Resolve-Folder $Prefix)" }
  if ($AddToPath) { $arguments += '--add-to-path' }
  if ($Force) { $arguments += '--force' }
  $work = [IO.Directory]::CreateDirectory((Join-Path ([IO.Path]::GetTempPath()) "cst-ptc-$([guid]::NewGuid())")).FullName
  try {
    if ($From) {
      $place = Resolve-Place $From
      $arguments += "--from=$place"
      $executable = Expand-Release $place $work
    } else {
      $executable = Build-Source $Source
    }
    & $executable @arguments
    if ($LASTEXITCODE) { throw 'cst-ptc could not finish installing itself. Mend the cause above.' }
  } finally {
    Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
  }
}
