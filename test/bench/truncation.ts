// What each protocol saves of a reply with two calls, when it is cut at every byte. These are counts, the same on any machine.
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import { CODES, CUTS } from "../model/protocols/cutting.ts";

export async function* figures() {
  for (const [cause, cuts] of Object.entries(CUTS)) {
    for (const protocol of PROTOCOLS) {
      const ran = (await Array.fromAsync(cuts(protocol))).map(({ codes }) => codes);
      const damaged = ran.filter((codes) => codes.some((code, place) => code !== CODES[place]));
      yield [`${protocol}, ${cause}`, ran.length, "cuts"];
      for (const [count, label] of ["no call runs", "the first call runs", "both calls run"].entries())
        yield [`  ${label}`, ran.filter(({ length }) => length === count).length, "cuts"];
      yield ["  part of a call runs", damaged.length, "cuts"];
    }
  }
}
