//! Has cargo fetch what the build needs, which confined builds could not keep.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use incisor_host::{Exit, Workspace};

use super::Cargo;

/// The flags of `cargo test` that decide which crates it needs, and how it may get them.
const SWITCHES: [&str; 5] =
    ["--all-features", "--no-default-features", "--offline", "--locked", "--frozen"];
const VALUED: [&str; 5] = ["--features", "-F", "--target", "--manifest-path", "--config"];

/// Whether every build can now do without the network. If not, it reports the cause itself.
pub(super) fn download(cargo: &Cargo<'_>, copy: &Workspace) -> bool {
    let mut launch = cargo.project.launch(copy, &cargo.program);
    // Unlike `cargo fetch`, it leaves out the crates for other platforms and unused features.
    let args = ["tree", "--workspace", "--depth=0"].into_iter().chain(choosing_crates(&cargo.args));
    launch.args = args.map(OsString::from).collect();
    let process = copy.spawn_download(launch, &homes());
    process
        .ok()
        .flatten()
        .is_some_and(|mut it| it.wait(&cargo.baseline_deadline()) == Exit::Code(0))
}

/// Cargo's and rustup's.
pub(super) fn homes() -> [PathBuf; 2] {
    [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")].map(|(variable, folder)| {
        let usual = || std::env::home_dir().unwrap_or_default().join(folder);
        std::env::var_os(variable).map_or_else(usual, PathBuf::from)
    })
}

/// Any call of cargo or rustc may then have to download, so this one has to be the first.
pub(super) fn may_install_a_toolchain(dir: &Path) -> bool {
    let names = ["rust-toolchain", "rust-toolchain.toml"];
    dir.ancestors().any(|dir| names.iter().any(|name| dir.join(name).exists()))
}

fn choosing_crates(args: &[String]) -> impl Iterator<Item = &str> {
    let mut is_value = false;
    args.iter().map(String::as_str).take_while(|arg| *arg != "--").filter(move |arg| {
        let flag = arg.split('=').next().unwrap_or(arg);
        std::mem::replace(&mut is_value, VALUED.contains(arg))
            || SWITCHES.contains(arg)
            || VALUED.contains(&flag)
            || arg.starts_with("-F")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flags_that_choose_crates_are_passed_on() {
        let args = "--lib -F a --target-dir x --locked --features=b name -- --offline";
        let args: Vec<String> = args.split(' ').map(String::from).collect();
        assert_eq!(Vec::from_iter(choosing_crates(&args)), ["-F", "a", "--locked", "--features=b"]);
    }
}
