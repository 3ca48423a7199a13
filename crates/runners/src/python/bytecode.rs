//! Keeps the bytecode that is slow to make between runs: of libraries that have none of their own,
//! and of the test files that pytest has rewritten.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::Duration;

use incisor_host::{Workspace, entries, lock};

use super::environment;
use crate::kept::KeptFolder;

/// Python knows a source by its size and whole-second mtime, which a newer file could still keep.
const SETTLED: Duration = Duration::from_secs(2);

/// The flags of a file that holds a hash of its source instead, as pytest 9.2 writes it.
const CHECKED_BY_HASH: [u8; 4] = [3, 0, 0, 0];
const PROBE: &[u8] = b"__incisor__";

/// Tests never get the kept folder, only copies of its files, so no mutant can write there.
/// Python checks each file against its source.
pub(super) struct Bytecode {
    root: PathBuf,
    project: PathBuf,
    /// The folders of installed packages and of the standard library.
    libraries: Vec<PathBuf>,
    kept: OnceLock<Option<KeptFolder>>,
    /// The prefixes of the copies in which tests have run.
    used: Mutex<HashSet<PathBuf>>,
    keeping: Once,
}

/// One copy's way back into the kept folder.
pub(super) struct Harvest {
    bytecode: Arc<Bytecode>,
    prefix: PathBuf,
}

impl Bytecode {
    pub fn new(root: &Path, project: &Path, python: &Path) -> Arc<Self> {
        let real = python.canonicalize().ok();
        let standard =
            real.as_deref().and_then(|it| it.ancestors().nth(2)).map(|it| it.join("lib"));
        let libraries = environment::sites(python).into_iter().chain(standard);
        Arc::new(Self {
            root: root.into(),
            project: project.into(),
            libraries: libraries.filter(|dir| !root.starts_with(dir)).collect(),
            kept: OnceLock::new(),
            used: Mutex::default(),
            keeping: Once::new(),
        })
    }

    /// The copy's `PYTHONPYCACHEPREFIX`, which starts with all that was kept.
    pub fn prefix(&self, copy: &Workspace) -> PathBuf {
        let prefix = copy.private_dir().join("pyc");
        if let Some(kept) = self.kept().filter(|_| !prefix.exists()) {
            transfer(kept, &prefix, &|_| true);
        }
        prefix
    }

    pub fn harvest(self: &Arc<Self>, copy: &Workspace) -> Harvest {
        Harvest { bytecode: self.clone(), prefix: self.prefix(copy) }
    }

    /// Returns whether this is the first run of tests there. Any later one may follow a mutant.
    pub fn note_run(&self, prefix: &Path) -> bool {
        lock(&self.used).insert(prefix.into())
    }

    /// Below a prefix, each file lies at the whole path of its source's folder.
    fn keep(&self, prefix: &Path, kept: &Path) {
        let is_wanted = |file: &Path| {
            let (place, name) = (file.strip_prefix(prefix).ok()?, file.file_name()?.to_str()?);
            let (folder, bytes) = (Path::new("/").join(place.parent()?), fs::read(file).ok()?);
            let lacks = |known: PathBuf| fs::read(known).ok().is_none_or(|it| it != bytes);
            let is_useful = if self.libraries.iter().any(|dir| folder.starts_with(dir)) {
                lacks(folder.join("__pycache__").join(name))
            } else {
                is_rewritten_from_the_owners(&folder, name, &bytes)?
            };
            Some(is_useful && lacks(kept.join(place)))
        };
        transfer(prefix, kept, &|file| is_wanted(file) == Some(true));
    }

    fn kept(&self) -> Option<&Path> {
        let claim = || KeptFolder::claim("python", &self.root, &self.project);
        self.kept.get_or_init(claim).as_ref().map(|it| it.path.as_path())
    }
}

impl Harvest {
    pub fn after_trial(&self, had_mutant: bool) {
        let Self { bytecode, prefix } = self;
        let is_untouched = bytecode.note_run(prefix) && !had_mutant;
        if let Some(kept) = bytecode.kept().filter(|_| is_untouched) {
            bytecode.keeping.call_once(|| bytecode.keep(prefix, kept));
        }
    }
}

/// Whether pytest made it from the file that is in the owner's `folder`, and so not from a copy
/// with switches or an edit.
fn is_rewritten_from_the_owners(folder: &Path, name: &str, bytes: &[u8]) -> Option<bool> {
    let (stem, _) = name.split_once('.').filter(|(_, tags)| tags.contains("-pytest-"))?;
    let source = folder.join(format!("{stem}.py")).metadata().ok()?;
    if bytes.get(4..8)? == CHECKED_BY_HASH {
        return Some(!bytes.windows(PROBE.len()).any(|it| it == PROBE));
    }
    let stamp = [source.mtime() as u32, source.len() as u32].map(u32::to_le_bytes).concat();
    Some(bytes.get(8..16)? == stamp && source.modified().ok()?.elapsed().ok()? > SETTLED)
}

/// A file that does not arrive is only compiled again.
fn transfer(from: &Path, to: &Path, is_wanted: &dyn Fn(&Path) -> bool) {
    for path in entries(from).filter(|path| !path.is_symlink()) {
        let target = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() {
            transfer(&path, &target, is_wanted);
        } else if path.extension().is_some_and(|it| it == "pyc") && is_wanted(&path) {
            // Python would not notice that a file was cut short until it failed to load it.
            let partial = target.with_extension("part");
            let copied = fs::create_dir_all(to).and_then(|()| fs::copy(&path, &partial));
            copied.and_then(|_| fs::rename(&partial, &target)).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::tests::{project, write};

    #[test]
    fn nothing_is_kept_of_instrumented_code_or_after_the_first_trial() {
        let dir = project("=== site/__pycache__/has.pyc\nsame");
        let (top, cache) = (dir.path(), tempfile::tempdir().unwrap());
        let place = top.strip_prefix("/").unwrap();
        let prefix = top.join("pyc");
        write(&prefix.join(place), "=== site/has.pyc\nsame\n=== site/a/lacks.pyc\n=== app.pyc");
        let rewritten =
            [("a", 0, 4, ""), ("b", 0, 5, ""), ("c", 3, 9, ""), ("d", 3, 9, "__incisor__")];
        for (name, flags, size, code) in rewritten {
            write(top, &format!("=== {name}.py\npass"));
            let source = fs::File::open(top.join(format!("{name}.py"))).unwrap();
            source.set_modified(std::time::UNIX_EPOCH).unwrap();
            let bytes = [[0, flags, 0, size].map(u32::to_le_bytes).concat(), code.into()].concat();
            fs::write(prefix.join(place).join(format!("{name}.c-pytest-9.pyc")), bytes).unwrap();
        }
        let kept = KeptFolder::claim_in(cache.path(), top);
        let folder = kept.as_ref().unwrap().path.join(place);
        let bytecode = Bytecode {
            root: top.into(),
            project: top.into(),
            libraries: vec![top.join("site")],
            kept: kept.into(),
            used: Mutex::default(),
            keeping: Once::new(),
        };
        let harvest = Harvest { bytecode: bytecode.into(), prefix: prefix.clone() };
        let mutated = Harvest { bytecode: harvest.bytecode.clone(), prefix: top.join("other") };
        write(&mutated.prefix.join(place), "=== site/later.pyc");
        mutated.after_trial(true);
        mutated.after_trial(false);
        harvest.after_trial(false);
        let names = ["site/a/lacks.pyc", "site/has.pyc", "app.pyc", "site/later.pyc"];
        assert_eq!(names.map(|name| folder.join(name).exists()), [true, false, false, false]);
        let is_kept = |name| folder.join(format!("{name}.c-pytest-9.pyc")).exists();
        assert_eq!(["a", "b", "c", "d"].map(is_kept), [true, false, true, false]);
    }
}
