# From the Cargo.lock of ast-grep 0.45.1, less the crates that only build or test it, and the crates that the program of 0.51.3 names.
name: ast-grep
source: https://github.com/ast-grep/ast-grep
package: "@ast-grep/cli"
version: 0.51.3
components:
  Apache-2.0:
    Actyx AG: [sync_wrapper]
    Armin Ronacher, Pierre-Étienne Meunier, Brandon Williams: [similar]
    Brendan Zabarauskas: [codespan-reporting]
    David Tolnay: [ryu]
    the authors of each: [tree-sitter-elixir, tree-sitter-hcl]
  ISC:
    Simonas Kazlauskas: [libloading]
  MIT:
    Acrimon: [dashmap]
    Aleksey Kladov: [once_cell]
    Alex Crichton: [cfg-if]
    Alex Crichton, The Tokio Authors:
      [
        futures,
        futures-channel,
        futures-core,
        futures-executor,
        futures-io,
        futures-macro,
        futures-sink,
        futures-task,
        futures-util,
      ]
    Amanieu d'Antras: [hashbrown]
    Andrew Gallant:
      [aho-corasick, bstr, encoding_rs_io, globset, ignore, memchr, same-file, termcolor, walkdir, winapi-util]
    Benjamin Sago: [ansi_term]
    Benjamin Sago, The Nushell Project Developers: [nu-ansi-term]
    Canop: [coolor, crokey, lazy-regex, minimad, strict, termimad, terminal-light, xterm-query]
    Carl Lerche: [bytes, slab]
    Carl Lerche + nix-rust Authors: [nix]
    Carl Lerche and other MIO contributors: [mio]
    Charles Strahan: [tree-sitter-nix]
    Chris Wong: [errno]
    Dan Gohman: [linux-raw-sys]
    Dan Gohman, Jakub Konka: [rustix]
    Danny Guo, Titus Wormer, Akash Kurdekar: [strsim]
    David Tolnay:
      [anyhow, dyn-clone, itoa, quote, ref-cast, ref-cast-impl, semver, syn, thiserror, thiserror-impl, zmij]
    David Tolnay, Alex Crichton: [proc-macro2]
    Eliza Weisman: [matchers, sharded-slab]
    Erick Tryzelaar, David Tolnay: [serde, serde_core, serde_derive, serde_derive_internals, serde_json]
    Graham Esau: [schemars, schemars_derive]
    Herrington Darkholme: [ast-grep]
    Jelte Fennema: [derive_more, derive_more-impl]
    Jinzhou Zhang: [fuzzy-matcher]
    Joe Wilm: [utf8parse]
    Joe Wilm and individual contributors: [anstyle-parse]
    Joran Honig: [tree-sitter-solidity]
    Jorge Aparicio: [libm]
    Josh Triplett, The rust-cli Developers: [anstyle-wincon]
    Josh Vera, GitHub, Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White: [tree-sitter-php]
    Max Brunsfeld:
      [
        tree-sitter,
        tree-sitter-bash,
        tree-sitter-c,
        tree-sitter-css,
        tree-sitter-go,
        tree-sitter-javascript,
        tree-sitter-python,
      ]
    Max Brunsfeld and GitHub: [tree-sitter-scala]
    Microsoft Corporation: [windows-link, windows-sys, windows-targets, windows_x86_64_msvc]
    Milo Moisson: [ls-types, tower-lsp-server]
    Near Inc: [borsh, borsh-derive]
    Olivier Goffart: [document-features]
    Paul Sastrasinh: [serde-sarif]
    Peter Glotfelty: [strum, strum_macros]
    rutrum: [convert_case]
    Scallop Ye: [fluent-uri]
    Sean McArthur: [httparse]
    Steven Fackler: [streaming-iterator]
    Stjepan Glavina: [fastrand]
    The Crossbeam Project Developers:
      [crossbeam, crossbeam-channel, crossbeam-deque, crossbeam-epoch, crossbeam-queue, crossbeam-utils]
    The Rust Project Developers:
      [
        Rust standard library,
        bit-set,
        bit-vec,
        bitflags,
        heck,
        lazy_static,
        libc,
        lock_api,
        log,
        num-traits,
        parking_lot,
        parking_lot_core,
        regex,
        regex-automata,
        regex-syntax,
        thread_local,
        unicode-segmentation,
        unicode-width,
      ]
    The rust-cli Developers: [anstyle]
    The rust-random Project Developers, The Rust Project Developers: [getrandom]
    The rust-url developers: [percent-encoding]
    The Servo Project Developers: [smallvec]
    The winapi-rs Developers: [winapi]
    Timon: [crossterm, crossterm_winapi]
    Tokio Contributors:
      [tokio, tokio-stream, tokio-util, tracing, tracing-attributes, tracing-core, tracing-log, tracing-subscriber]
    tokio-jsonrpc developers: [signal-hook, signal-hook-mio, signal-hook-registry]
    Tower Contributors: [tower, tower-layer, tower-service]
    tree-sitter-grammars contributors, Ika: [tree-sitter-yaml]
    Ulrik Sverdrup and scopeguard developers: [scopeguard]
    Yoshua Wuyts, Tokio Contributors: [tokio-macros]
    the authors of each:
      [
        annotate-snippets,
        anstream,
        anstyle-query,
        arraydeque,
        clap,
        clap_builder,
        clap_complete,
        clap_derive,
        clap_lex,
        colorchoice,
        crokey-proc_macros,
        equivalent,
        fnv,
        granit-parser,
        indexmap,
        inquire,
        is_terminal_polyfill,
        lazy-regex-proc_macros,
        litrs,
        once_cell_polyfill,
        pin-project-lite,
        serde-saphyr,
        serde_regex,
        serde_yaml,
        target-triple,
        toml_datetime,
        toml_edit,
        toml_parser,
        toml_writer,
        tree-sitter-c-sharp,
        tree-sitter-cpp,
        tree-sitter-dart,
        tree-sitter-haskell,
        tree-sitter-html,
        tree-sitter-java,
        tree-sitter-json,
        tree-sitter-kotlin-sg,
        tree-sitter-language,
        tree-sitter-lua,
        tree-sitter-md,
        tree-sitter-ruby,
        tree-sitter-rust,
        tree-sitter-swift,
        tree-sitter-typescript,
        typed-builder,
        typed-builder-macro,
        unsafe-libyaml,
        uriparse,
        winnow,
      ]
  MIT AND BSD-3-Clause:
    Mozilla Foundation: [encoding_rs]
  MIT AND Unicode-3.0:
    Unicode, Inc: [unicode-ident]
  MIT-0:
    Scallop Ye: [borrow-or-share]
