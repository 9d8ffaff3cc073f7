// Each script only asks the executable, so that it is never out of date. It passes the words before the cursor, and
// then the word under it behind a "+", since some shells drop an empty argument. The answer's first line is "words",
// "files" or "folders". Each further line is a word, a tab and what the word does.
import { ConfigError } from "#guards/config/config-error.ts";
import type { Invocation } from "../invocation.ts";
import { EXIT, stdout } from "../process.ts";

const BASH = `# cst-ptc completions for bash. In ~/.bashrc: eval "$(cst-ptc completions bash)"
_cst_ptc() {
  local kind line word=\${COMP_WORDS[COMP_CWORD]}
  [[ $word == = ]] && word=
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r line; do
      line=\${line%%$'\\t'*}
      COMPREPLY+=("\${line#--*=}")
    done
  } <<<"$("\${1/#\\~/$HOME}" --internal-complete "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "+$word" 2>/dev/null)"
  case $kind in
    words) compopt +o default 2>/dev/null ;;
    folders) compopt +o default -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -o default -F _cst_ptc cst-ptc
`;

const ZSH = `#compdef cst-ptc
# cst-ptc completions for zsh. In ~/.zshrc, after compinit: eval "$(cst-ptc completions zsh)"
_cst-ptc() {
  local -a answer offers
  local line program=\${(Q)words[1]}
  answer=("\${(@f)$("\${program/#\\~/$HOME}" --internal-complete "\${(@Q)words[2,CURRENT-1]}" "+$PREFIX" 2>/dev/null)}")
  compset -P 1 '--[^=]#='
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
      for line in "\${(@)answer[2,-1]}"; do
        [[ $line == --[a-z-]##=* ]] && line=\${line#*=}
        offers+=("\${\${line/$'\\t'/:}%:}")
      done
      _describe cst-ptc offers
      ;;
  esac
}
if [[ $funcstack[1] == _cst-ptc ]]; then _cst-ptc "$@"; else compdef _cst-ptc cst-ptc; fi
`;

const FISH = `# cst-ptc completions for fish: cst-ptc completions fish > ~/.config/fish/completions/cst-ptc.fish
function __cst_ptc_answer
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program (string replace -r '^~' -- $HOME $words[1])
    set -e words[1]
    command -q $program; and $program --internal-complete $words "+$word" 2>/dev/null
end
complete -c cst-ptc -e
complete -c cst-ptc -f -a '(__cst_ptc_answer)[2..-1]'
complete -c cst-ptc -F -n 'string match -qr "^(files|folders)\\$" -- (__cst_ptc_answer)[1]'
`;

const POWERSHELL = `# cst-ptc completions for PowerShell. In $PROFILE: cst-ptc completions powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName cst-ptc, cst-ptc.exe -ScriptBlock {
  param($word, $command, $cursor)
  $before = @($command.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  # With no results, PowerShell offers paths.
  & $command.GetCommandName() --internal-complete @before "+$word" 2>$null | Select-Object -Skip 1 | ForEach-Object {
    $text, $help = $_ -split "\`t"
    if (-not $help) { $help = $text }
    [System.Management.Automation.CompletionResult]::new($text, $text, 'ParameterValue', $help)
  }
}
`;

export const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH, powershell: POWERSHELL };

/** `cst-ptc completions SHELL` */
export function completions({ words }: Invocation): number {
  const shell = words
    .join(" ")
    .toLowerCase()
    .replace(/^pwsh$/, "powershell");
  const script = new Map(Object.entries(SCRIPTS)).get(shell);
  if (!script) throw new ConfigError(`completions takes one shell. Use one of ${Object.keys(SCRIPTS).join(", ")}.`);
  stdout(script);
  return EXIT.ok;
}
