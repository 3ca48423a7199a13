//! Starts a target folder from the dependencies that the user has compiled. Cargo's own
//! fingerprints then decide which of them are still good.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use incisor_host::entries;
use toml::{Table, Value};

use super::cache::name_and_hash;

/// Tells later runs to keep to the user's profile, with which the dependencies were built.
const MARK: &str = "seeded";
/// A folder that has grown past this holds mostly old builds, and copying would not pay.
const MOST_BYTES: u64 = 8 << 30;

/// Fills `ours` from `theirs` if it has no build yet. Returns whether it has ever been filled.
pub(super) fn seed(ours: &Path, theirs: &Path, lockfile: &Path) -> bool {
    let (to, from) = (ours.join("debug"), theirs.join("debug"));
    if !to.exists() && copy_units(&from, &to, lockfile).is_err() {
        // Without the mark, whatever is left has the wrong profile and is not used.
        incisor_host::remove(&to).ok();
    }
    to.join(MARK).exists()
}

fn copy_units(from: &Path, to: &Path, lockfile: &Path) -> io::Result<()> {
    // A build that is running holds it.
    let lock = File::open(from.join(".cargo-lock"))?;
    lock.try_lock_shared()?;
    let published = published(&fs::read_to_string(lockfile)?);
    let mut by_hash: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for path in ["deps", "build"].iter().flat_map(|folder| entries(&from.join(folder))) {
        by_hash.entry(name_and_hash(&path).unwrap_or_default().1).or_default().push(path);
    }
    let mut paths = Vec::new();
    for fingerprint in entries(&from.join(".fingerprint")) {
        let unit = name_and_hash(&fingerprint).filter(|(name, _)| published.contains(name));
        if let Some(own) = unit.and_then(|(_, hash)| by_hash.remove(&hash))
            && is_of_use(&own, from)
        {
            paths.extend(own.into_iter().chain([fingerprint]));
        }
    }
    let mut files = Vec::new();
    for entry in paths.iter().flat_map(walkdir::WalkDir::new) {
        let entry = entry?;
        files.push((entry.metadata()?, entry.into_path()));
    }
    if files.is_empty() || files.iter().map(|(found, _)| found.len()).sum::<u64>() > MOST_BYTES {
        return Ok(());
    }
    for (found, path) in files {
        let copy = to.join(path.strip_prefix(from).map_err(io::Error::other)?);
        fs::create_dir_all(if found.is_dir() { &copy } else { copy.parent().unwrap_or(to) })?;
        if found.is_symlink() {
            std::os::unix::fs::symlink(fs::read_link(&path)?, &copy)?;
        } else if found.is_file() {
            // Never a hard link, since cargo writes some files in place.
            fs::copy(&path, &copy)?;
            File::open(&copy)?.set_modified(found.modified()?)?;
        }
    }
    fs::write(to.join(MARK), "")
}

/// The names that only packages from a registry or from git have. Any other could be mutated.
fn published(lockfile: &str) -> HashSet<String> {
    let lock: Table = lockfile.parse().unwrap_or_default();
    let names = |has_source: bool| -> HashSet<String> {
        let packages = lock.get("package").and_then(Value::as_array).into_iter().flatten();
        let wanted = packages.filter(|it| it.get("source").is_some() == has_source);
        wanted.filter_map(|it| Some(it.get("name")?.as_str()?.into())).collect()
    };
    &names(true) - &names(false)
}

/// Not if it was only checked, or if it may look for files in the user's folder when it runs.
fn is_of_use(unit: &[PathBuf], folder: &Path) -> bool {
    let has = |path: &&PathBuf, ending: &str| path.extension().is_some_and(|it| it == ending);
    let is_built = unit.iter().any(|path| !has(&path, "d") && !has(&path, "rmeta"));
    let mut inputs = unit.iter().filter(|path| has(path, "d")).flat_map(fs::read_to_string);
    is_built && !inputs.any(|text| holds_a_path(&text, &folder.to_string_lossy()))
}

/// Given rustc's list of a crate's inputs. `OUT_DIR` is harmless where it served to include a file.
fn holds_a_path(inputs: &str, folder: &str) -> bool {
    let mut variables =
        inputs.lines().filter_map(|it| it.strip_prefix("# env-dep:")?.split_once('='));
    variables.any(|(name, value)| {
        value.contains(folder) && !(name == "OUT_DIR" && inputs.contains(&format!("{value}/")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_built_and_published_crates_that_hold_no_path_are_taken_and_only_once() {
        let dir = tempfile::tempdir().unwrap();
        let (ours, theirs) = (dir.path().join("ours"), dir.path().join("theirs"));
        let write = |name: &str, text: &str| {
            let path = theirs.join("debug").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        let out = theirs.join("debug/build/x/out").display().to_string();
        let mut lock = "[[package]]\nname = 'patched'\n[[package]]\nname = 'own'\n".to_owned();
        for (name, ending, inputs) in [
            ("plain", "rlib", String::new()),
            ("including", "rlib", format!("a: {out}/a.rs\n# env-dep:OUT_DIR={out}\n")),
            ("holding", "rlib", format!("# env-dep:OUT_DIR={out}\n")),
            ("checked", "rmeta", String::new()),
            ("patched", "rlib", String::new()),
        ] {
            write(&format!(".fingerprint/{name}-{name}1/lib"), "");
            write(&format!("deps/lib{name}-{name}1.{ending}"), "");
            write(&format!("deps/{name}-{name}1.d"), &inputs);
            lock += &format!("[[package]]\nname = '{name}'\nsource = 'registry'\n");
        }
        write("Cargo.lock", &lock);
        write(".cargo-lock", "");
        let seed = || seed(&ours, &theirs, &theirs.join("debug/Cargo.lock"));
        let building = File::open(theirs.join("debug/.cargo-lock")).unwrap();
        building.lock().unwrap();
        assert!(!seed());
        building.unlock().unwrap();
        assert!(seed());
        write(".fingerprint/plain-2/lib", "");
        write("deps/libplain-2.rlib", "");
        assert!(seed());
        let units = entries(&ours.join("debug/.fingerprint")).filter_map(|it| name_and_hash(&it));
        let mut names = Vec::from_iter(units.map(|(name, _)| name));
        names.sort();
        assert_eq!(names, ["including", "plain"]);
    }
}
