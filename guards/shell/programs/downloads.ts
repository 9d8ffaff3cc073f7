// curl's and wget's options, and when a download changes nothing.
import type { Word } from "../../effect.ts";
import { type Arguments, known, list, textOf } from "../options.ts";
import type { Row } from "./program.ts";

/** With a value, and no effect beyond a plain request. */
const CURL_PLAIN = `-X -H -u -A -e -m -w -b -r -C -z -Y -y --request --header --user --user-agent --referer --max-time --connect-timeout
  --write-out --retry --retry-delay --retry-max-time --cookie --url --max-redirs --max-filesize --noproxy --range --proto --proto-redir
  --limit-rate --rate --continue-at --time-cond --speed-limit --speed-time --oauth2-bearer --keepalive-time --expect100-timeout
  --happy-eyeballs-timeout-ms --parallel-max --tls-max --ciphers --tls13-ciphers --curves --interface --local-port --cert-type
  --key-type --pass --capath --pinnedpubkey --aws-sigv4`;
const CURL_FLAGS = `-s -S -f -L -i -I -v -k -g -N -n -Z -0 -1 -4 -6 -# --silent --show-error --fail --fail-with-body --fail-early --location
  --include --head --verbose --insecure --globoff --no-buffer --netrc --compressed --progress-bar --no-progress-meter --ipv4 --ipv6
  --http1.0 --http1.1 --http2 --http3 --tlsv1.2 --tlsv1.3 --basic --digest --ntlm --retry-connrefused --retry-all-errors --parallel --ssl-reqd`;
const WGET_PLAIN = `-t -T -U -w --tries --timeout --connect-timeout --read-timeout --dns-timeout --wait --waitretry --user-agent --header
  --user --password --http-user --http-password --referer --max-redirect --limit-rate`;
const WGET_FLAGS = "-q -S -4 -6 --quiet --server-response --spider --no-check-certificate --no-verbose";

export const CURL: Row = {
  text: `${CURL_PLAIN} -d -F -x -U -Q -P -t --data --data-raw --data-ascii --data-binary --data-urlencode --json --form --form-string
    --url-query --request-target --proto-default --variable --quote --proxy --preproxy --proxy-user --proxy-header --socks4 --socks4a --socks5
    --socks5-hostname --resolve --connect-to --dns-servers --doh-url --mail-from --mail-rcpt --ftp-port --create-file-mode`,
  reads: "-T -K -E --upload-file --config --cacert --cert --key --netrc-file --unix-socket --etag-compare",
  writes:
    "-o -D -c --output --output-dir --dump-header --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl --hsts --alt-svc",
  exact: true,
};

export const WGET: Row = {
  text: `${WGET_PLAIN} -e -l -A -R -D -Q -X -I -B --execute --level --accept --reject --domains --quota --cut-dirs --post-data --body-data
    --method --progress --bind-address`,
  reads: "-i --input-file --post-file --body-file --config",
  writes: "-O -o -a -P --output-document --output-file --append-output --directory-prefix",
};

/** Whether it only asks web servers for pages, and prints them. */
export function onlyFetches(
  name: string,
  parsed: Arguments,
  urls: readonly Word[],
  requests: readonly string[],
): boolean {
  const isCurl = name === "curl";
  const plain = list(isCurl ? `${CURL_PLAIN} ${CURL_FLAGS}` : `${WGET_PLAIN} ${WGET_FLAGS}`);
  const outputs = list(isCurl ? "-o -D --output --dump-header" : "-O --output-document");
  const isHarmless = ({ name, value = "" }: Arguments["options"][number]): boolean =>
    outputs.includes(name)
      ? value === "-" || value === "/dev/null"
      : plain.includes(name) && !/^@|%output|\n/.test(textOf(value));
  // Without a scheme, curl takes the protocol from a name such as `dict.example`.
  const isWeb = (url: Word): boolean =>
    /^(https?:\/\/|(?!(ftp|dict|ldap|imap|smtp|pop3)\.)[\w.-]+(:\d+)?(\/|$))/i.test(known(url) ?? "");
  return (
    urls.length > 0 &&
    urls.every(isWeb) &&
    parsed.options.every(isHarmless) &&
    requests.every((request) => /^(GET|HEAD|OPTIONS) /.test(request)) &&
    (isCurl || parsed.has("--spider", ...outputs))
  );
}
