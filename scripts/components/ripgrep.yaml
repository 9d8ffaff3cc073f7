# From the Cargo.lock of ripgrep 15.0.0, less the crates that only build or test it. musl and jemalloc are in Linux builds.
name: ripgrep
source: https://github.com/BurntSushi/ripgrep
package: "@vscode/ripgrep"
version: 1.18.0
components:
  Apache-2.0:
    David Tolnay: [ryu]
  BSD-2-Clause:
    Jason Evans, Mozilla Foundation, Facebook: [jemalloc]
    Zoltan Herczeg: [sljit]
  BSD-3-Clause:
    University of Cambridge, Zoltan Herczeg: [PCRE2]
  MIT:
    Alex Crichton: [cfg-if, tikv-jemalloc-sys, tikv-jemallocator]
    Andrew Gallant:
      [
        ripgrep,
        aho-corasick,
        bstr,
        encoding_rs_io,
        memchr,
        pcre2,
        pcre2-sys,
        same-file,
        termcolor,
        walkdir,
        winapi-util,
      ]
    David Tolnay: [anyhow, itoa, quote, syn]
    David Tolnay, Alex Crichton: [proc-macro2]
    Erick Tryzelaar, David Tolnay: [serde, serde_core, serde_derive, serde_json]
    Jan Verbeek: [lexopt]
    Martin Geisler: [textwrap]
    Microsoft Corporation: [windows-link, windows-sys]
    Rich Felker and contributors: [musl]
    The Crossbeam Project Developers: [crossbeam-channel, crossbeam-deque, crossbeam-epoch, crossbeam-utils]
    The Rust Project Developers: [Rust standard library, libc, log, regex, regex-automata, regex-syntax]
    The rust-random Project Developers, The Rust Project Developers: [getrandom]
    Yevhenii Reizner, Dan Burkert: [memmap2]
  MIT AND BSD-3-Clause:
    Mozilla Foundation: [encoding_rs]
  MIT AND Unicode-3.0:
    Unicode, Inc: [unicode-ident]
