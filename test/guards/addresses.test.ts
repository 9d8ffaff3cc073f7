import { expect, test } from "bun:test";
import fc from "fast-check";
import { hostEffect, normalHost } from "#guards/addresses.ts";

const HOSTS = {
  loopback: `localhost LOCALHOST. app.localhost 127.0.0.1 127.9.9.9. 127.1 2130706433 0177.0.0.1 0x7f000001 0 0.0.0.0
    [::1] [::] [::ffff:127.0.0.1] ①②⑦.0.0.1`,
  private: `10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 0.1.2.3 192.0.0.8 192.0.2.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 [fe80::1] [fd00::1] [fec0::1] [ff02::1] [2001:db8::1] [2001::1] [::a00:1]
    [::ffff:10.0.0.1] [::ffff:0:a00:1] [64:ff9b::7f00:1] [64:ff9b:1::1] [2002:a00:1::] nas.local db.internal. a.home.arpa`,
  public: `example.com localhost.example.com notlocal 8.8.8.8 172.32.0.1 100.128.0.1 [2606:4700::1] [::ffff:8.8.8.8]
    [64:ff9b::808:808] [2002:808:808::]`,
};

test.each(Object.entries(HOSTS))("%s hosts are known in every spelling", (reach, hosts) => {
  expect(hosts.split(/\s+/).filter((host) => hostEffect(`http://${host}:81/`).reach !== reach)).toEqual([]);
});

test("a name is as near as what it resolves to, and a private name never becomes public", () => {
  const reach = (address) => hostEffect("https://example.com", address).reach;
  expect(["8.8.8.8", "10.0.0.1", "::1", "fe80::1%eth0", "?"].map(reach).join()).toBe(
    "public,private,loopback,private,private",
  );
  expect(hostEffect("http://db.internal", "8.8.8.8")).toEqual({ kind: "host", host: "db.internal", reach: "private" });
});

test.each([
  ["Example.COM.:8080", "example.com"],
  ["*.Bücher.example", "*.xn--bcher-kva.example"],
  ["*", "*"],
  ["0:0:0:0:0:0:0:1", "::1"],
  ["[::1]:80", "::1"],
  ["::ffff:10.0.0.1", "10.0.0.1"],
])("%s is compared as %s", (written, normal) => {
  expect(normalHost(written)).toBe(normal);
});

test("a URL without a host is refused", () => {
  for (const url of ["", "example.com", "file:///a", "http://"]) expect(() => hostEffect(url)).toThrow("with a host");
});

test("no spelling of an IPv4 address changes its effect", () => {
  const property = fc.property(fc.ipV4(), (address) => {
    const bytes = address.split(".").map(Number);
    const number = bytes.reduce((sum, byte) => sum * 256 + byte);
    const octal = bytes.map((byte) => `0${byte.toString(8)}`).join(".");
    for (const host of [number, `0x${number.toString(16)}`, octal, `${address}.`, `[::ffff:${address}]`]) {
      expect(hostEffect(`http://${host}/`)).toEqual(hostEffect(`http://${address}/`));
    }
  });
  fc.assert(property, { seed: 1 });
});
