//! Stands between cargo and the programs it starts. The name it is called by says which.
//!
//! The project's own compiler builds it, and that may be an old one. A shell script would not do,
//! since shells drop variables such as `CARGO_BIN_EXE_my-tool`.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::{SystemTime, UNIX_EPOCH};

/// Names the program that merged doctests start for each test.
const MERGED_RUNNER: &str = "RUSTDOC_DOCTEST_BIN_PATH";

fn main() -> io::Result<()> {
    let mut args: Vec<OsString> = env::args_os().collect();
    let called = PathBuf::from(args.remove(0));
    let home = called.parent().ok_or(ErrorKind::NotFound)?;
    match called.file_name().and_then(|name| name.to_str()) {
        Some("relay-rustc") => compile(home, &args),
        Some("relay-rustdoc") => document(home, &args),
        Some("relay-merged") => {
            let program = env::var_os("INCISOR_MERGED").ok_or(ErrorKind::NotFound)?;
            capture_doctest(home, program)
        }
        // nextest asks each program for its tests, and then starts it once for each.
        _ if args.iter().any(|arg| arg == "--list") => {
            Err(Command::new(&args[0]).args(&args[1..]).exec())
        }
        _ if env::var_os("INCISOR_DOCTEST").is_some() => keep_doctests(home, &args),
        _ => capture(home, &args).map(drop),
    }
}

/// Compiles a crate of the workspace, and notes its `cfg` and where its files are listed.
fn compile(home: &Path, args: &[OsString]) -> io::Result<()> {
    let mut rustc = Command::new(&args[0]);
    rustc.args(&args[1..]);
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let value = |flag| words.windows(2).find(|pair| pair[0] == flag).map(|pair| &pair[1]);
    if let (Some(name), Some(out)) = (value("--crate-name"), value("--out-dir")) {
        let suffix = words.iter().find_map(|word| word.strip_prefix("extra-filename="));
        let unit = format!("{}{}", name, suffix.unwrap_or_default());
        let cfg = Command::new(&args[0]).args(&args[1..]).arg("--print=cfg").output()?.stdout;
        let note = format!("{}/{}.d\n{}", out, unit, String::from_utf8_lossy(&cfg));
        fs::write(home.join("units").join(unit), note)?;
        link_probe(home, &mut rustc);
        // The profile may have to be the user's, for the sake of the dependencies.
        if words.iter().any(|word| word.starts_with("debuginfo=")) {
            rustc.args(["-Cdebuginfo=0", "-Cstrip=debuginfo"]);
        }
        if env::var_os("INCISOR_CAP_LINTS").is_some() {
            rustc.arg("--cap-lints=warn");
        }
    }
    Err(rustc.exec())
}

fn document(home: &Path, args: &[OsString]) -> io::Result<()> {
    let mut rustdoc = Command::new(env::var_os("INCISOR_RUSTDOC").ok_or(ErrorKind::NotFound)?);
    rustdoc.args(args).arg("-Cstrip=symbols").env("INCISOR_DOCTEST", "1");
    link_probe(home, &mut rustdoc);
    // A switch has brackets that a denied lint would refuse. The doctests keep their own lints.
    rustdoc.arg("--cap-lints=warn");
    println!("\nincisor starts rustdoc");
    Err(rustdoc.exec())
}

fn link_probe(home: &Path, compiler: &mut Command) {
    let library = home.join("libincisor_probe.rlib");
    if library.exists() {
        compiler.arg(format!("--extern=incisor_probe={}", library.display()));
        compiler.arg(format!("-Ldependency={}", home.display()));
    }
}

/// Saves a program that rustdoc is about to remove. From edition 2024 on it may hold many doctests.
fn keep_doctests(home: &Path, args: &[OsString]) -> io::Result<()> {
    let kept = home.join("doctests").join(unique_name());
    fs::hard_link(&args[0], &kept).or_else(|_| fs::copy(&args[0], &kept).map(drop))?;
    if !String::from_utf8_lossy(&fs::read(&kept)?).contains(MERGED_RUNNER) {
        return capture_doctest(home, kept.into());
    }
    let mut harness = Command::new(&args[0]);
    harness.args(&args[1..]).env(MERGED_RUNNER, home.join("relay-merged"));
    Err(harness.env("INCISOR_MERGED", kept).exec())
}

/// Only of a doctest that fails does rustdoc print the name beside the output.
fn capture_doctest(home: &Path, program: OsString) -> io::Result<()> {
    env::remove_var(MERGED_RUNNER);
    eprintln!("incisor captured {}", capture(home, &[program])?);
    process::exit(1)
}

/// Writes down how a test program would be run: folder, arguments and variables, parted by NUL.
fn capture(home: &Path, args: &[OsString]) -> io::Result<String> {
    let mut fields: Vec<OsString> = vec![env::current_dir()?.into(), args.len().to_string().into()];
    fields.extend_from_slice(args);
    fields.extend(env::vars_os().flat_map(|(name, value)| [name, value]));
    let bytes: Vec<&[u8]> = fields.iter().map(|field| field.as_bytes()).collect();
    let name = unique_name();
    fs::write(home.join("captures").join(&name), bytes.join(&0))?;
    Ok(name)
}

fn unique_name() -> String {
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    format!("{}-{}", time, process::id())
}
