//! Turns the test files that a declared mutant names into the flags that pick their targets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, Package, Target, TargetKind};

/// The arguments of `cargo test`, narrowed to the targets that hold `files`, which are absolute.
/// They stay as they are if a file is in no target.
pub(super) fn narrowed(args: &[String], metadata: &Metadata, files: &[PathBuf]) -> Vec<String> {
    let flags: Option<Vec<[String; 2]>> = files.iter().map(|it| flags_for(metadata, it)).collect();
    let Some(flags) = flags.filter(|flags| !flags.is_empty()) else { return args.to_vec() };
    let mut chosen = Vec::from_iter(BTreeSet::from_iter(flags.into_iter().flatten()));
    // Features are unified over the packages that are chosen, so the workspace stays if it can.
    let all_flags = || metadata.packages.iter().flat_map(|it| &it.targets).filter_map(flag);
    let is_package = |arg: &String| arg.starts_with("--package=");
    let is_unique = |arg: &String| all_flags().filter(|it| it == arg).count() == 1;
    let has_workspace = args.iter().take_while(|it| *it != "--").any(|it| it == "--workspace");
    if has_workspace
        && !args.iter().any(|it| it.starts_with("--exclude"))
        && chosen.iter().all(|arg| is_package(arg) || is_unique(arg))
    {
        chosen.retain(|arg| !is_package(arg));
        chosen.push("--workspace".into());
    }
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        let (name, has_value) = arg.split_once('=').map_or((&**arg, false), |it| (it.0, true));
        match name {
            "--" => chosen.extend([arg].into_iter().chain(&mut rest).cloned()),
            "--workspace" | "--all" | "--lib" | "--bins" | "--tests" | "--all-targets"
            | "--doc" => {}
            "-p" | "--package" | "--exclude" | "--test" | "--bin" if has_value => {}
            "-p" | "--package" | "--exclude" | "--test" | "--bin" => drop(rest.next()),
            _ => chosen.push(arg.clone()),
        }
    }
    chosen
}

fn flags_for(metadata: &Metadata, file: &Path) -> Option<[String; 2]> {
    let all =
        metadata.packages.iter().flat_map(|it| it.targets.iter().map(move |target| (it, target)));
    let closeness = |(_, target): &(&Package, &Target)| {
        let is_library = flag(target).as_deref() == Some("--lib");
        let owns_folder = is_library || target.src_path.ends_with("main.rs");
        let folder = target.src_path.parent().filter(|it| owns_folder && file.starts_with(it));
        let depth = if target.src_path == file { usize::MAX } else { folder?.components().count() };
        Some((depth, is_library))
    };
    let (package, target) = all.filter(|it| closeness(it).is_some()).max_by_key(closeness)?;
    Some([format!("--package={}", package.name), flag(target)?])
}

fn flag(target: &Target) -> Option<String> {
    match target.kind.first()? {
        TargetKind::CustomBuild => None,
        kind @ (TargetKind::Bin | TargetKind::Test | TargetKind::Example | TargetKind::Bench) => {
            Some(format!("--{kind}={}", target.name))
        }
        _ => Some("--lib".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(args: &str, file: &str) -> String {
        let target = |kind: &str, name: &str, path: &str| serde_json::json!({ "kind": [kind], "name": name, "src_path": path });
        let targets = [
            target("lib", "a", "/a/src/lib.rs"),
            target("bin", "tool", "/a/src/main.rs"),
            target("test", "flat", "/a/tests/flat.rs"),
            target("test", "deep", "/a/tests/deep/main.rs"),
        ];
        let package = serde_json::json!({
            "name": "a", "version": "1.0.0", "id": "a", "features": {},
            "manifest_path": "/a/Cargo.toml", "dependencies": [], "targets": targets,
        });
        let metadata = serde_json::json!({
            "workspace_root": "/", "packages": [package], "workspace_members": ["a"],
            "target_directory": "/target", "version": 1,
        });
        let args: Vec<String> = args.split_whitespace().map(String::from).collect();
        narrowed(&args, &serde_json::from_value(metadata).unwrap(), &[file.into()]).join(" ")
    }

    #[test]
    fn a_file_picks_the_target_that_holds_it_and_other_flags_stay() {
        assert_eq!(picked("", "/a/src/sum.rs"), "--lib --package=a");
        assert_eq!(picked("--workspace", "/a/tests/flat.rs"), "--test=flat --workspace");
        assert_eq!(picked("", "/a/src/main.rs"), "--bin=tool --package=a");
        assert_eq!(
            picked("-p b -F x -- --lib", "/a/tests/flat.rs"),
            "--package=a --test=flat -F x -- --lib"
        );
        assert_eq!(picked("--package=b", "/a/tests/deep/part.rs"), "--package=a --test=deep");
        assert_eq!(picked("--workspace", "/a/tests/common/mod.rs"), "--workspace");
    }
}
