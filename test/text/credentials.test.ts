import { expect, test } from "bun:test";
import { credentialsIn } from "#text/credentials.ts";

test("a short text gives the same answer each time, however many came between", () => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  for (let round = 0; round < 250; round++) {
    const entry = { program: `toolu_01A09q90qw90lq917835l${round >> 1}`, args: { command: `login ${token}` } };
    expect(credentialsIn(entry)).toEqual([token]);
  }
});
