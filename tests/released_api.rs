//! Stops compiling if a public Rust item of a release goes or changes.
//!
//! Never change a folder of fixtures/released/: a later release adds its own, and a module here.

use std::io::Write;
use std::process::{Command, Stdio};

include!("released_macros.rs");

// Frozen, so neither a later rustfmt nor a later lint may ask for a change.
#[rustfmt::skip]
#[allow(warnings, clippy::all)]
#[path = "fixtures/released/0.1.0/rust/mod.rs"]
mod release_0_1_0;

const LIBRARY: &str = "
    #[derive(Clone)] pub struct Plan { pub size: u32, pub part: Part }
    #[derive(Clone)] pub struct Part { pub line: u8 }
    pub enum Scope { All, Only(String) }
    pub struct Handle(Box<u8>);
    pub type Digest = u64;
    pub fn run(_: &str) {}";

const PINS: &str = "
    items! { run: fn(&str); }
    implement!([Send] Handle);
    structs! { [Clone] Plan { size: u32, part: Part } }
    enums! { [Send] Scope { All, Only(String) } }
    reachable!([Clone] |it: Plan| it.part => { line: u8 });
    aliases! { Digest = u64; }";

#[test]
fn the_macros_allow_an_addition_and_notice_a_change() {
    assert!(pins_compile_with(&format!("{LIBRARY} pub fn new() {{}} impl Copy for Part {{}}")));
    for (old, new) in [
        ("fn run", "fn renamed"),
        ("&str", "&'static str"),
        ("Box", "std::rc::Rc"),
        ("#[derive(Clone)] pub struct Plan", "pub struct Plan"),
        ("size: u32", "size: u64"),
        ("size: u32", "size: u32, pub more: u32"),
        ("All,", ""),
        ("All,", "All, More,"),
        ("String", "u8"),
        ("line: u8", "line: u16"),
        ("= u64", "= u32"),
    ] {
        assert!(!pins_compile_with(&LIBRARY.replace(old, new)), "{old} became {new}");
    }
}

fn pins_compile_with(library: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let mut rustc = Command::new("rustc")
        .args(["-", "--edition=2024", "--crate-type=lib", "--emit=metadata", "--out-dir"])
        .arg(folder.path())
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let source = [include_str!("released_macros.rs"), library, PINS].concat();
    rustc.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    rustc.wait().unwrap().success()
}
