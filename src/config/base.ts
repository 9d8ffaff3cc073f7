/** An API's base as it is kept, from a URL that may end in a slash or a route. Undefined for one that cannot be a base. */
export function tidyBase(given: string): string | undefined {
  const text = given.trim();
  const url = URL.parse(text);
  if (!url || !/^https?:\/\/[^\s?#]+$/i.test(text) || url.username || url.password) return undefined;
  return text.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, "");
}

export const BASE_WANTED = "a URL such as https://api.example.com/v1, with no password or query in it";

/** The parts of a built-in base that the user has still to give, such as `{region}`. */
export function blanksIn(base: string): string[] {
  return base.match(/\{\w+\}/g) ?? [];
}
