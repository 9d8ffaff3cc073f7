import type { Connection } from "./provider.ts";

/** Anything shorter turns up in ordinary text by chance. */
const DISTINCT = 8;

/** Takes out the key, every configured header's value, and the passwords in addresses. */
export function hideSecrets({ key, headers = {}, base, proxy = "" }: Connection, text: string): string {
  const values = Object.values(headers).flatMap((value) => [value, value.replace(/^\w+ +/, "")]);
  const passwords = [base, proxy].map((address) => URL.parse(address)?.password ?? "");
  const secrets = [key, ...values, ...passwords].map((secret) => secret.trim());
  const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  return spellings
    .filter((secret) => secret.length >= DISTINCT)
    .sort((a, b) => b.length - a.length)
    .reduce((hidden, secret) => hidden.replaceAll(secret, "[key]"), text);
}

/** For errors, where hiding too much does no harm: a short key is hidden too, when it is a whole word. */
export function hideQuotedSecrets(connection: Connection, text: string): string {
  const values = Object.values(connection.headers ?? {}).map((value) => value.replace(/^\w+ +/, ""));
  const short = [connection.key, ...values].filter((secret) => secret.length > 3);
  return hideSecrets(connection, text).replace(/[\w-]+/g, (word) => (short.includes(word) ? "[key]" : word));
}

/** An address without its user name and password. */
export function shownAddress(address: string): string {
  return address.replace(/^(\w+:\/\/)?[^/]*@/, "$1");
}
