# From Bun's licence page and process.versions. The crates are from a Cargo.lock of Bun that may be of another version.
name: Bun
source: https://github.com/oven-sh/bun
package: bun
version: 1.5.0
components:
  Apache-2.0:
    Cesar Eduardo Barros: [constant_time_eq]
    the authors of each: [simdutf, uSockets, uWebsockets, highway, Tigerbeetle]
  Apache-2.0 AND OpenSSL AND ISC:
    Google Inc., The OpenSSL Project, Eric Young: [boringssl]
  BSD-2-Clause:
    Alfred Klomp and contributors: [libbase64]
    David Roundy: [arrayref]
    Gil Tene, Michael Barker, Matt Warren: [HdrHistogram_c]
    Tim Kientzle and contributors: [libarchive]
    Yann Collet: [xxhash]
  BSD-2-Clause AND libpng-2.0:
    Randy, The PNG Reference Library Authors: [libspng]
  BSD-3-Clause:
    Cloudflare, Inc.: [lol-html]
    Google Inc.: [libwebp]
    Isis Agora Lovecruft, Henry de Valence, Isis Agora Lovecruft: [subtle]
    Meta Platforms, Inc. and affiliates: [zstd]
  BSD-3-Clause AND IJG AND Zlib:
    D. R. Commander, Thomas G. Lane, Guido Vollbeding and others: [libjpeg-turbo]
  LGPL-2.0-or-later AND BSD-2-Clause:
    Apple Inc. and other contributors: [JavaScriptCore, WebKit]
  LGPL-2.1-only:
    Fabrice Bellard and contributors: [tinycc]
  MIT:
    Alex Crichton: [cfg-if]
    Alice Maz: [base64]
    Amanieu d'Antras: [hashbrown]
    Andrew Gallant: [bstr, byteorder, memchr]
    Artyom Pavlov: [digest]
    Bartłomiej Kamiński: [generic-array]
    Chris Wong: [errno]
    Dan Gohman: [linux-raw-sys]
    Dan Gohman, Jakub Konka: [rustix]
    Daniel Gee: [bytemuck]
    David Tolnay: [dtoa, itoa, thiserror]
    Emilio Cobos Álvarez: [precomputed-hash]
    Eric Biggers: [libdeflate]
    Erick Tryzelaar, David Tolnay: [serde, serde_core]
    Evan Wallace: [esbuild]
    Fedor Indutny: [llhttp]
    Feross Aboukhadijeh and contributors: [buffer]
    Frank Denis: [siphasher]
    Jack O'Connor: [blake2b_simd]
    Jelte Fennema: [derive_more]
    Jonathan Reem: [new_debug_unreachable]
    Joyent, Inc. and other Node contributors: [Node.js, assert, events, string_decoder, url, util]
    Kazuho Oku, Tokuhiro Matsuno, Daisuke Murase, Shigeo Mitsunari: [picohttp]
    libuv project contributors, Joyent, Inc. and other Node contributors: [libuv]
    LiteSpeed Technologies Inc: [ls-hpack, ls-qpack]
    Massachusetts Institute of Technology, Daniel Stenberg and contributors: [c-ares]
    Mathias Bynens: [punycode]
    Microsoft Corporation, Daan Leijen: [mimalloc]
    Nick Fitzgerald: [bumpalo]
    Oven and contributors: [Bun]
    Paho Lurie-Gregg: [typenum]
    Peter Glotfelty: [strum]
    Robert Grosse: [stable_deref_trait]
    Sean McArthur: [mime]
    Steven Fackler, Yuki Okushi: [phf, phf_shared]
    The Brotli Authors: [brotli]
    The Crossbeam Project Developers: [crossbeam-utils]
    The Rust Project Developers: [Rust standard library, bitflags, libc, log, rustc-hash]
    The rust-random Project Developers, The Rust Project Developers: [getrandom]
    The RustCrypto Project Developers:
      [blake2, block-buffer, blowfish, cipher, cpufeatures, crypto-common, keccak, sha3, zeroize]
    The RustCrypto Project Developers, Artyom Pavlov: [inout]
    The Servo Project Developers: [servo_arc, smallvec]
    The typed-arena developers: [typed-arena]
    Ulrik Sverdrup: [arrayvec]
    Ulrik Sverdrup and scopeguard developers: [scopeguard]
    Vincent Prouillet: [bcrypt]
    Zakarum: [allocator-api2]
    the authors of each:
      [
        acorn,
        acorn-walk,
        browserify-zlib,
        constants-browserify,
        crypto-browserify,
        domain-browser,
        https-browserify,
        os-browserify,
        path-browserify,
        process,
        querystring-es3,
        stream-browserify,
        stream-http,
        timers-browserify,
        tty-browserify,
        vm-browserify,
        enum-map,
        enumset,
        equivalent,
        rust-argon2,
      ]
  MIT AND BSD-3-Clause:
    LiteSpeed Technologies Inc, The Chromium Authors: [lsquic]
    Mozilla Foundation: [encoding_rs]
  MPL-2.0:
    Simon Sapin: [cssparser]
    The Servo Project Developers: [selectors]
    Xidorn Quan: [dtoa-short]
    the authors of each: [Lightning CSS, Servo]
  Unicode-3.0 AND ICU:
    Unicode, Inc., IBM and others: [libicu]
  Zlib:
    Jean-loup Gailly, Mark Adler: [zlib-ng]
    Matias Rodriguez: [const_format, konst]
    Orson Peters: [foldhash]
  blessing:
    nobody, as it is in the public domain: [sqlite]
