//! Lists the `.wit` files, so that a new interface cannot be left out of an export.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let mut entries = Vec::new();
    for entry in fs::read_dir(".")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".wit") {
            entries.push(format!("({name:?}, {:?})", fs::read_to_string(&name)?));
        }
    }
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join("files.rs"), format!("&[{}]", entries.join(",")))
}
