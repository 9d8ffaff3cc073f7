// When a program that can change things only reports.
import type { Word } from "../../effect.ts";
import { wildcards } from "../../policy/wildcards.ts";
import { Arguments, list } from "../options.ts";
import { byName } from "./program.ts";
import { TOOLS, type Tool } from "./subcommand-table.ts";

/** Where it reads. */
export type Report = "here" | "service" | "network";

const NAMES = String.raw`( [\w@][\w@./*+-]*)*`;
const HOST = String.raw`[a-zA-Z\d][\w.:-]*`;

/** The arguments with which a program only reports. A form must match all of them. */
const FORMS = byName(
  {
    go: `env( [A-Z_\\d]+)*`,
    dpkg: `(-l|-L|-s|--list|--listfiles|--status|--print-architecture)${NAMES}`,
    "ss netstat": "(-[46aelnoprstuwx]+ ?)*",
    lsof: String.raw`((-[nPti]+(TCP|UDP)?(:\d+)?|:\d+|-p \d+|-sTCP:LISTEN)( |$))*`,
    ulimit: "-[HS]?[acdflmnstuv]",
    umask: "(-S)?",
    man: String.raw`(-[kfw] )?(\d )?\w[\w.-]*`,
    top: String.raw`-b ?-?n ?\d+|-l ?\d+`,
    ifconfig: String.raw`(-[asl]|[a-z]+\d+)?`,
    sysctl: String.raw`(-[aAbdehnN]+( |$))*([\w.]+( |$))*`,
    mount: "",
    mktemp: String.raw`(-u|--dry-run)( [\w.]+)?`,
    crontab: "-l",
    "nvidia-smi": "(-L|-q)?",
    networksetup: String.raw`-(list|get|show)\w+( \w[\w-]*)?`,
    "black isort": String.raw`(--check|--check-only|--diff)( (--check|--diff|-q|[\w.][\w./-]*))*`,
    gofmt: String.raw`-[ld]( [\w.][\w./-]*)+`,
    "terraform tofu": "fmt( -(diff|recursive))* -check( -(diff|recursive))*",
    openssl: String.raw`version( -a)?|x509( -in \S+| -(noout|text|subject|issuer|dates|startdate|enddate|serial|fingerprint|modulus|sha256))+`,
  },
  (form) => form,
);
const NETWORK_FORMS = byName(
  {
    "dig nslookup host whois": String.raw`((\+\w+|-x|-t|-type=\w+|@?${HOST})( |$))+`,
    "ping traceroute": String.raw`(-[cWtm] ?\d+ |-[46nq] )*${HOST}`,
  },
  (form) => form,
);
const LONGEST_FORM = 200;
const BY_NAME = byName(TOOLS, (tool) => tool);

export function reportOf(name: string, args: readonly Word[]): Report | undefined {
  if (!args.every((word) => typeof word === "string")) return undefined;
  const text = args.join(" ");
  const isPlain = text.length <= LONGEST_FORM && !args.some((word) => /\s/.test(word));
  const fits = (form: string | undefined): boolean =>
    isPlain && form !== undefined && new RegExp(`^(?:${form})$`).test(text);
  if (fits(FORMS.get(name))) return "here";
  if (fits(NETWORK_FORMS.get(name))) return "network";
  if (name === "az" || name === "gcloud") return readsCloud(name, args) ? "network" : undefined;
  if ((name === "gh" || name === "glab") && args[0] === "api") return getsFromApi(args) ? "network" : undefined;
  const tool = BY_NAME.get(name);
  if (!tool || showsSecrets(name, args) || (name === "aws" && namesOutfile(args))) return undefined;
  return /^(--help|-h|--version)$/.test(text) ? "here" : toolReport(tool, args);
}

function showsSecrets(name: string, args: readonly string[]): boolean {
  if (name !== "kubectl" && name !== "oc") return false;
  return (
    args.some((word) => /(^|,)secrets?\b/i.test(word)) && args.some((word) => /^(-\w*o|--output|--template)/.test(word))
  );
}

/** `aws` saves a stream to a file that is named by an operand. An option with a plural name may take many values. */
function namesOutfile(args: readonly string[]): boolean {
  const start = args.findIndex((word) => word.startsWith("get-"));
  let values = 0;
  for (const word of start < 0 ? [] : args.slice(start + 1)) {
    if (word.startsWith("-")) values = /^--(no-|debug$|$)|=/.test(word) ? 0 : /(s|-by)$/.test(word) ? Infinity : 1;
    else if (values-- <= 0 && word !== "help") return true;
  }
  return false;
}

function toolReport(tool: Tool, args: readonly string[]): Report | undefined {
  if (hasUnsafeOption(args, tool)) return undefined;
  const [valued, flags] = [list(tool.valued ?? ""), list(tool.flags ?? "")];
  const local = tool.service ? "service" : "here";
  const path: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    if (valued.includes(word) && !args[at + 1]?.startsWith("-")) at++;
    else if (!flags.includes(word) && !(word.includes("=") && valued.includes(optionName(word)))) {
      path.push(word);
      const rest = args.slice(at + 1);
      // To npm, the value of an option that takes none is an operand: `npm version --json=patch`.
      const isBare = rest.every((each) => /^-[^=]*$/.test(each) || valued.includes(optionName(each)));
      const names = (subcommands = ""): boolean => list(subcommands).some((each) => isSubcommand(each, path, isBare));
      if (names(tool.not)) return undefined;
      const report = names(tool.reads) ? local : names(tool.fetches) ? "network" : undefined;
      if (report) return hasOnly(rest, tool.only) ? report : undefined;
      // An option that is not listed may take the next word as its value.
      if (word.startsWith("-") || path.length === 3) return undefined;
    }
  }
  return undefined;
}

function isSubcommand(subcommand: string, path: readonly string[], isBare: boolean): boolean {
  if (subcommand.endsWith("!") && !isBare) return false;
  const words = subcommand.replace(/!$/, "").split(":");
  return (
    subcommand !== "" &&
    words.length === path.length &&
    words.every((word, at) => wildcards(word.split("|")).test(path[at] ?? ""))
  );
}

function optionName(word: string): string {
  return word.replace(/=.*/s, "");
}

function hasUnsafeOption(args: readonly string[], { unsafe, valued = "", abbreviates }: Tool): boolean {
  if (!unsafe) return false;
  // The first word must be a listed one anyway. A `--` may be the value of an option, and so end nothing.
  const words = args.slice(1).filter((word) => word !== "--");
  const parsed = new Arguments(words, { joined: [...list(valued), "-q"], exact: !abbreviates });
  const named = wildcards(list(unsafe));
  // kubectl takes `--cache_dir` for `--cache-dir`.
  return parsed.has(...list(unsafe)) || parsed.options.some(({ name }) => named.test(name.replaceAll("_", "-")));
}

function hasOnly(args: readonly string[], options: string | undefined): boolean {
  if (options === undefined) return true;
  const named = wildcards(list(options));
  return args.every((word) => !word.startsWith("-") || named.test(optionName(word)));
}

function getsFromApi(args: readonly string[]): boolean {
  const valued = list("-X -H -q -t -f --method --header --jq --template --raw-field --hostname");
  const parsed = new Arguments(args.slice(1), { valued, exact: true });
  const methods = parsed.values(["-X", "--method"]);
  const allowed = [...valued, ...list("-i --include --paginate --slurp --silent")];
  // Fields make it a POST, unless the method is given.
  const gets = methods.length > 0 ? methods.every((method) => method === "GET") : !parsed.has("-f", "--raw-field");
  return gets && parsed.options.every(({ name }) => allowed.includes(name)) && !/method-override/i.test(args.join(" "));
}

const CLOUD_READ =
  /^(list|list-[\w-]+|show|show-[\w-]+|describe|exists|get-iam-policy|get-value|get-instance-view|get-upgrades|read|ls|version)$/;
const CLOUD_SECRET = /keys|credential|connection-string|secret show|secrets|publishing|token|password/;
/** A word before the verb is a group of commands. One of these would be the verb itself, with `list` as a name. */
const CLOUD_VERB =
  /^(add|remove|set|unset|update|create|delete|undelete|destroy|get|start|stop|reset|restart|resize|resume|suspend|deploy|import|export|enable|disable|attach|detach|move|copy|cp|mv|rm|rsync|ssh|scp|call|invoke|execute|submit|cancel|access|activate|login|revoke|init|install|write|publish|pull|patch|apply|replace|restore|rollback|promote|clone|upgrade|connect|rename|print|sign|encrypt|decrypt|assign|post)(-|$)/;
/** Where a word that is a group elsewhere is a verb, and where `version` is a group. */
const CLOUD_EXCEPTION = /\b(acr (pack )?(build|run)|\w+s run) |\S \S+ version$/;
/** gcloud takes names after its verb, so its groups must be known: plurals, and these. */
const GCLOUD_GROUP =
  /s$|^(alpha|beta|app|auth|config|compute|container|docker|iam|iap|logging|pubsub|run|sql|storage|web|[a-z]+-(manager|security))$/;

/** `az` and `gcloud` name groups, and then a verb. */
function readsCloud(name: string, args: readonly string[]): boolean {
  const global = list(
    "--project --account --region --zone --format --configuration --subscription --query -o --output",
  );
  const words = new Arguments(args, { valued: global, ordered: true, exact: true });
  if (words.options.some((option) => !global.includes(option.name))) return false;
  const path = words.operands.map(String);
  const at = path.findIndex((word) => CLOUD_READ.test(word) || word.startsWith("-"));
  const groups = path.slice(0, at);
  if (!CLOUD_READ.test(path[at] ?? "") || groups.some((word) => CLOUD_VERB.test(word))) return false;
  if (CLOUD_EXCEPTION.test(path.slice(0, at + 1).join(" "))) return false;
  if (hasUnsafeOption(args, { unsafe: "--*-file --file --destination --log-http" })) return false;
  if (name === "gcloud") return groups.every((word) => GCLOUD_GROUP.test(word));
  const showsSecret = CLOUD_SECRET.test(path.slice(Math.max(at - 1, 0), at + 1).join(" "));
  return !showsSecret && (path[at + 1] ?? "-").startsWith("-");
}
