#!/bin/sh
# Installs cst-ptc from a release, or builds it from a checkout or a git URL. Run it again to update.
# The braces make a shell read all of this before it runs any, so a download that is cut short does nothing.
{
set -eu

usage() {
  cat <<'TEXT'
Usage: install.sh [--from PLACE [--signer KEY] | --source CHECKOUT] [--prefix DIR] [--add-to-path] [--force]
  --from PLACE        A release: an https URL, or a folder (or CST_RELEASES)
  --signer KEY        The publisher's key, or its .pub file, which must have signed the release (or CST_SIGNER)
  --source CHECKOUT   Build it: a folder, or a git URL. Needs Node 20+ and npm
  --prefix DIR        Install into DIR/bin (default: ~/.local/bin)
  --add-to-path       Also put that folder on your PATH
  --force             Replace a link that is in the way
With neither --from nor --source, it uses the release or the checkout that this script lies in.
TEXT
}

say() { printf 'install.sh: %s\n' "$1" >&2; }
fail() { say "$1"; exit "${2:-1}"; }
has() { command -v "$1" >/dev/null 2>&1; }
matches() { printf '%s\n' "$1" | grep -Eq "$2"; }

find_target() {
  case $(uname -m) in
    x86_64 | amd64) arch=x64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "There is no build for $(uname -m) processors, only for x64 and arm64." ;;
  esac
  case $(uname -s) in
    Linux)
      target=linux-$arch
      if ldd --version 2>&1 | grep -qi musl || [ -f /etc/alpine-release ]; then target=$target-musl; fi
      ;;
    Darwin)
      # Under Rosetta, uname names the processor that it imitates.
      if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then arch=arm64; fi
      target=darwin-$arch
      ;;
    MINGW* | MSYS* | CYGWIN*) fail "On Windows, run install.ps1 in PowerShell." ;;
    *) fail "There is no build for $(uname -s), only for Linux, macOS and Windows." ;;
  esac
}

# The temp folder may be missing, as on Termux, or mounted so that nothing in it can run.
make_work_folder() {
  for base in "${TMPDIR:-}" "${PREFIX:+$PREFIX/tmp}" /tmp /var/tmp "${HOME:-}"; do
    [ -n "$base" ] || continue
    work=$(mktemp -d "$base/cst-ptc.XXXXXX" 2>/dev/null) || continue
    if printf 'exit 0\n' >"$work/probe" && chmod +x "$work/probe" && "$work/probe" 2>/dev/null; then
      trap 'rm -rf "$work"' EXIT
      trap 'exit 130' INT TERM HUP
      return
    fi
    rm -rf "$work"
  done
  fail "No temp folder can hold a program. Name one in TMPDIR."
}

get() { # NAME
  case $from in
    https://*)
      curl -fsSL --proto '=https' --speed-limit 1 --speed-time 60 -o "$work/$1" "$from/$1"
      ;;
    http://*)
      curl -fsSL --proto-redir '=https' --noproxy 'localhost,127.0.0.0/8,127.0.0.1,::1' \
        --speed-limit 1 --speed-time 60 -o "$work/$1" "$from/$1"
      ;;
    *) cat <"$from/$1" >"$work/$1" ;;
  esac || fail "Cannot get $1 from $from. Nothing was changed. Try again, or give another --from."
}

sum_of() { # FILE
  if has sha256sum; then sha256sum; elif has shasum; then shasum -a 256; else openssl dgst -sha256 -r; fi <"$1" | cut -c 1-64
}

check_signature() {
  if [ -z "$signer" ]; then
    say "Warning: who made this release is not verified. Give the publisher's key with --signer."
    return
  fi
  if [ -f "$signer" ]; then cat <"$signer"; else printf '%s\n' "$signer"; fi | grep -v '^[[:space:]]*#' |
    grep -Eo 'ssh-ed25519[[:blank:]]+[A-Za-z0-9+/]{68}' | sed 's/^/publisher /' >"$work/signers"
  [ -s "$work/signers" ] || fail '--signer is no Ed25519 public key. Give "ssh-ed25519 AAAA...", or the .pub file that holds it.' 2
  has ssh-keygen || fail "Checking the signature needs ssh-keygen. Install OpenSSH 8.1 or later."
  get SHA256SUMS.sig
  ssh-keygen -Y verify -f "$work/signers" -I publisher -n cst-ptc-release -s "$work/SHA256SUMS.sig" <"$work/SHA256SUMS" >&2 ||
    fail "SHA256SUMS at $from is not signed by that key, so nothing was changed. Check the key with the publisher."
}

from_release() {
  case $from in
    *://*)
      matches "$from" '^(https://[^@?#/]+|http://(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?)(/[^?#]*)?$' ||
        fail "That is no place for releases. Give a folder, or an https URL with no password or query; http is for this machine only." 2
      has curl || fail "Downloading needs curl. Install it, or fetch the release yourself and give its folder."
      from=${from%/}
      ;;
    *) [ -f "$from/SHA256SUMS" ] || fail "$from has no SHA256SUMS. Give a release's folder, or its https URL." 2 ;;
  esac
  has sha256sum || has shasum || has openssl || fail "Checking the download needs sha256sum, shasum or openssl. Install one."
  find_target
  make_work_folder
  name=cst-ptc-$target.gz
  get SHA256SUMS
  check_signature
  wanted=$(LC_ALL=C tr -cd ' -~\t\n' <"$work/SHA256SUMS" |
    awk -v name="$name" '{ sub(/^\*?(\.\/)?/, "", $2) } $2 == name { print tolower($1); exit }')
  [ -n "$wanted" ] || fail "SHA256SUMS at $from does not list $name. Give a release that has it."
  say "Getting $name from $from"
  get "$name"
  [ "$(sum_of "$work/$name")" = "$wanted" ] ||
    fail "$name does not match its checksum, so nothing was changed. Try again: it may have been cut short."
  executable=$work/cst-ptc
  gzip -dc <"$work/$name" >"$executable" || fail "Cannot unpack $name. Check that $work has room."
  chmod +x "$executable"
  "$executable" --version >/dev/null ||
    fail "$name does not start here, so nothing was changed. On Alpine, it needs: apk add libstdc++ libgcc"
}

# Each URL has a clone of its own, so that another URL never builds what an earlier one gave.
clone_source() {
  has git || fail "Cloning needs git. Install it, or give a checkout's folder."
  url=$source
  source=${XDG_CACHE_HOME:-$HOME/.cache}/cst-ptc/source-$(printf '%s' "$url" | git hash-object --stdin | cut -c 1-12)
  if [ ! -d "$source/.git" ]; then
    git clone --quiet -- "$url" "$source" || fail "Cannot clone the source. Give a checkout's folder, or a git URL that you can reach."
  elif [ -n "$(git -C "$source" status --porcelain --untracked-files=no)" ]; then
    say "$source has changes of yours, so it is built as it stands."
  else
    git -C "$source" pull --quiet --ff-only || fail "Cannot update $source. Mend the cause above, or delete that folder."
  fi
}

from_source() {
  if ! has npm || ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; then
    fail "Building needs Node 20 or later, and npm. Install them, or give a release with --from."
  fi
  # Of folders, only a bare repository is cloned: any other that is no checkout is a mistake, such as your own project.
  if [ ! -d "$source" ] || [ -f "$source/HEAD" ]; then clone_source; fi
  [ -f "$source/scripts/launch.mjs" ] || fail "$source is not a checkout of cst-ptc. Give another --source." 2
  source=$(CDPATH='' cd -- "$source" && pwd)
  node "$source/scripts/launch.mjs" build || fail "The build failed, so nothing was changed. Mend the cause above."
  executable=$source/dist/cst-ptc
}

main() {
  from='' source='' signer='' prefix='' add_to_path='' force=''
  while [ $# -gt 0 ]; do
    flag=$1
    shift
    case $flag in
      --from=* | --source=* | --signer=* | --prefix=*) set -- "${flag%%=*}" "${flag#*=}" "$@" ;;
      --from | --source | --signer | --prefix)
        [ -n "${1:-}" ] || fail "$flag needs a value. See install.sh --help." 2
        case $flag in --from) from=$1 ;; --source) source=$1 ;; --signer) signer=$1 ;; *) prefix=$1 ;; esac
        shift
        ;;
      --add-to-path) add_to_path=1 ;;
      --force) force=1 ;;
      -h | --help) usage && return ;;
      *) fail "There is no flag $flag. See install.sh --help." 2 ;;
    esac
  done
  [ -z "$from" ] || [ -z "$source" ] || fail "Give --from or --source, not both." 2
  [ -n "$from$source" ] || from=${CST_RELEASES:-}
  # When piped, $0 is the shell's name, and the current folder is not to be trusted.
  if [ -z "$from$source" ] && [ -f "$0" ] && matches "$0" 'install[^/]*\.sh$'; then
    here=$(dirname -- "$0")
    if [ -f "$here/SHA256SUMS" ]; then from=$here; elif [ -f "$here/launch.mjs" ]; then source=$here/..; fi
  fi
  [ -n "$from$source" ] || fail "Say where cst-ptc is: --from with a release's URL or folder, or --source with a checkout or a git URL." 2
  [ -n "$from" ] || [ -z "$signer" ] || fail "--signer verifies a release, not a source. Give --from, or leave it out." 2
  signer=${signer:-${CST_SIGNER:-}}

  if [ -n "$from" ]; then from_release; else from_source; fi
  "$executable" install ${from:+"--from=$from"} ${prefix:+"--prefix=$prefix"} ${add_to_path:+--add-to-path} ${force:+--force}
}

# When piped, the rest of standard input is this script, and no program may read it.
main "$@" </dev/null
}
