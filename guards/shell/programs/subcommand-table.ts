// Tools with subcommands, and which of those only read. Whatever is not listed may change things.

/** Lists are separated by spaces. In a subcommand, a colon joins words, `*` is any text, `a|b` either, and a last `!` allows no operand. */
export interface Tool {
  /** Subcommands that read this machine, and those that read over the network. */
  reads?: string;
  fetches?: string;
  /** Subcommands that fit the lists above, but write a file or show a credential. */
  not?: string;
  /** The options that may come before the subcommand: with a value, and without. */
  valued?: string;
  flags?: string;
  /** Either the options that write or run something, or the only ones that may follow the subcommand. */
  unsafe?: string;
  only?: string;
  /** It takes the start of a long option for the whole. */
  abbreviates?: true;
  /** It asks a service of this machine, which no path rule and no sandbox can see into. */
  service?: true;
}

const AWS_FILES = `get-object|get-object-torrent|get-export|get-sdk|get-job-output|get-*media*|get-clip|get-configuration|get-latest-configuration|get-snapshot-block|get-thing-shadow|get-package-version-asset|get-raw-message-content|get-*tile|get-map-*|get-read-set|get-reference|get-profile|*-thumbnail|get-game-session-log`;
/** They claim a task, make an identity and send a message. */
const AWS_CHANGES = "get-activity-task|get-id|get-*-verification-code";
const AWS_SECRETS = "*secret-value|get-*password*|get-*token*|get-*credential*";
/** Options that say where a tool keeps its files, or finds its helpers and the settings that name them. */
const PLACES = "--*config --*-dir --*-path --*-cache --*root --*-profile";
const KUBE_VALUED = "-n -s --namespace --context --cluster --user --server --request-timeout";
const NODE_OPTIONS =
  "-g -a -l -p -r -w --global --all --json --long --parseable --depth --omit --prod --dev --workspace --workspaces --recursive --filter";
const COMPOSE = "ps|ls|logs|top|images|events|port|version";
const DOCKER_GROUPS = "container|image|volume|network|context|service|stack|node|plugin|secret|config|system";

export const TOOLS: Record<string, Tool> = {
  gh: {
    fetches: `pr|issue|repo|run|workflow|release|gist|cache|secret|variable|label|codespace|cs|ssh-key|gpg-key|project|org|ruleset|rs:list|ls|view|status
      attestation:verify release:verify|verify-asset pr:diff|checks run:watch variable:get project:field-list|item-list ruleset:check search status auth:status extension:search`,
    reads: "config:get|list alias|extension:list version help",
    valued: "-R --repo",
    unsafe: "-w --web -t --show-token",
  },
  glab: {
    fetches: "mr|issue|repo|ci|release|label|snippet:list|ls|view mr:diff ci:status|trace",
    // Its keys retry and cancel jobs.
    not: "ci:view",
    reads: "version",
    valued: "-R --repo",
    unsafe: "-w --web",
  },
  "docker podman nerdctl": {
    reads: `ps images inspect logs top port stats history events diff info version help compose:${COMPOSE}
      ${DOCKER_GROUPS}:ls|list|inspect|logs|ps|top|port|stats|history|events|diff|df|du|info|show|services|version
      buildx:ls|inspect|du|version buildx:history:ls|logs|inspect`,
    fetches: "search manifest:inspect buildx:imagetools:inspect",
    valued: "-l -f -p --log-level --file --project-name --profile",
    unsafe: `${PLACES} --bootstrap --runtime* --conmon --module --storage-opt --out --tmpdir --volumepath --imagestore`,
    service: true,
  },
  "docker-compose podman-compose": { reads: COMPOSE, valued: "-f -p --file --project-name --profile", service: true },
  "kubectl oc": {
    fetches:
      "get describe logs explain top events wait version api-resources api-versions cluster-info! auth:can-i|whoami rollout:status|history",
    reads: "config:view|current-context|get-contexts|get-clusters|get-users completion help",
    valued: KUBE_VALUED,
    // Another configuration can name a program that supplies credentials.
    unsafe: `${PLACES} --kuberc --raw --flatten --profile --profile-output --log-file`,
  },
  helm: {
    fetches: "list ls get status history hist show inspect search template",
    reads: "lint verify version env completion help repo|plugin|dependency|dep:list|ls",
    valued: "-n --namespace --kube-context",
    unsafe: `${PLACES} --post-renderer --dependency-update`,
  },
  aws: {
    fetches: `s3:ls logs:tail|filter-log-events dynamodb:scan|query route53:test-dns-answer *:wait
      *:describe-*|list-*|get-*|head-*|batch-get-*|admin-get-*|admin-list-*|lookup-*|search-*|simulate-*|validate-template`,
    reads: "configure:list|list-profiles",
    not: `*:${AWS_FILES}|${AWS_CHANGES}|${AWS_SECRETS}`,
    valued: "--profile --region --output --query --endpoint-url --color --cli-read-timeout --cli-connect-timeout",
    flags: "--debug --no-cli-pager --no-paginate --no-sign-request",
    unsafe: "--with-decryption --cli-input-json --cli-input-yaml --cli-auto-prompt",
    abbreviates: true,
  },
  gsutil: { fetches: "ls du stat cat", reads: "version", flags: "-m -q" },
  auth0: {
    // The second of three words must be a group: after a verb, `list` is a name.
    fetches: "*:list|ls|show|search *:*s|provider|default|config|*-transfer:list|ls|show *protection:*:show logs:tail",
    not: "api|login|logout",
    valued: "--tenant",
    unsafe: "-r --reveal-secrets",
  },
  // `plan` and `state show` run the providers that the project names.
  "terraform tofu": { fetches: "state:list output workspace:list", reads: "version workspace:show" },
  npm: {
    reads: "ls list ll la root prefix explain why query fund! help version! config:get pkg:get run! cache:ls",
    fetches: "view info show v search s outdated audit! whoami ping owner|dist-tag:ls",
    valued: "--omit --workspace",
    flags: "-g",
    only: NODE_OPTIONS,
  },
  // pnpm and yarn are left out: whatever they are asked, they first run code that the project names.
  "pip pip3": {
    reads: "list freeze show check inspect hash debug help cache:dir|info|list",
    fetches: "index:versions",
    only: "-v -f -l -e --verbose --files --format --local --user --editable --all --not-required --exclude* --include-editable",
  },
  uv: {
    reads: "pip:list|freeze|show|tree|check python|cache:dir tool:list help",
    only: "--format --files --strict --depth --invert",
  },
  // Most others write Cargo.lock, or run build scripts.
  cargo: {
    reads: "version locate-project read-manifest pkgid",
    fetches: "search",
    only: "--message-format --workspace --limit",
  },
  rustup: { reads: "toolchain|target|component:list which", only: "--installed -v" },
  brew: {
    reads:
      "list ls leaves missing config commands casks formulae tap-info shellenv help --prefix --cellar --caskroom --taps --cache --repo --repository",
    fetches: "info abv search desc deps uses options outdated log cat",
    // A Brewfile is Ruby, and the others open a browser.
    unsafe:
      "--brewfile --github --graph --alpine --archlinux --debian --fedora --fink --macports --opensuse --repology --ubuntu",
    abbreviates: true,
  },
  "apt apt-cache": {
    reads: "list show search policy depends rdepends madison",
    only: "-a --installed --upgradable --names-only",
  },
  systemctl: {
    reads: "status show cat list-* is-*",
    valued: "-p -t",
    flags: "--user --system --no-pager",
    unsafe: "-H --host -M --machine --image",
    abbreviates: true,
    service: true,
  },
  ip: {
    reads: `a|addr|address|l|link|r|route|n|neigh|rule|maddr|mroute|tunnel|tuntap|netns|netconf|stats!
      a|addr|address|l|link|r|route|n|neigh|rule|maddr|mroute|tunnel|tuntap|netns|netconf|stats:show|list route|r:get monitor`,
    flags: "-4 -6 -s -d -c -j -p -o -br -brief -json -details -stats",
    only: "",
  },
  "7z 7za 7zr 7zz": { reads: "l t h i", only: "-slt -ba" },
  ruff: { reads: "rule linter version help", only: "--all --output-format" },
  launchctl: { reads: "list print print-disabled getenv version help" },
  defaults: { reads: "read read-type domains find help", flags: "-currentHost" },
  diskutil: { reads: "list info activity listFilesystems" },
  hdiutil: { reads: "info imageinfo checksum plugins" },
  tmutil: {
    reads: "help destinationinfo isexcluded latestbackup listbackups listlocalsnapshot* machinedirectory",
    only: "-X",
  },
  profiles: { reads: "status list", only: "-type -all" },
  security: {
    reads: "find-certificate find-identity list-keychains! show-keychain-info dump-trust-settings help",
    only: "-a -c -d -p -v -Z",
  },
  pkgutil: {
    reads: "--pkgs* --files --pkg-info* --file-info* --groups --group-pkgs --export-plist --check-signature",
    only: "",
  },
  scutil: { reads: "--get --proxy --dns --nwi", only: "" },
  spctl: { reads: "--status", only: "" },
  codesign: { reads: "-d -dv -dvv -v --verify --display", only: "--verbose --deep --strict" },
  plutil: { reads: "-lint -p", only: "-s" },
  sips: { reads: "-g --getProperty", only: "-g -1" },
  lipo: { reads: "-archs -info", only: "" },
  "ansible-galaxy": { reads: "list role|collection:list", fetches: "search info role:search|info", only: "-v" },
  "conda mamba micromamba": { reads: "list info env:list", only: "-n -e --name --envs --json --export" },
};
