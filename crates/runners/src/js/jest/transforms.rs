//! Carries Jest's transformed files between copies and between runs.
//!
//! No test process can write to the kept folder. Each copy has a cache of its own, and only what
//! was transformed with no mutant in place is taken from there.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, SystemTime};

use incisor_host::{Workspace, entries, lock, remove, write_atomically};

use crate::kept::KeptFolder;
use crate::process::ProjectFolder;

/// Jest's keys hold the cache's path, so it has to be the same in every copy.
const IN_PROJECT: &str = ".incisor/jest";
/// The haste map trusts times of change, and its absence shows which files Jest reads.
const TRANSFORMED: &str = "jest-transform-cache-";
/// The shim's list of the project's files that Jest's own process has loaded, one a line.
const LOADED: &str = "loaded";
/// The shim's sign that one file's JavaScript may depend on any other's types.
const USES_PROGRAM: &str = "uses-program";
const MAKERS: &str = "makers.json";
const MANIFESTS: [&str; 6] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "node_modules/.package-lock.json",
];
const INSTRUMENTED: &str = "__incisor_spool";
const OLDEST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Workers take turns, as each would otherwise be given a folder of its own.
static TURN: Mutex<()> = Mutex::new(());

/// Among the makers, stands for this run.
const THIS_RUN: &str = "";
static BEGAN: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);

/// The digests of what a transformer's key may leave out, such as its own code.
type Makers = BTreeMap<PathBuf, String>;

/// One copy's cache. Any failure here costs only time.
pub(crate) struct Transforms {
    root: PathBuf,
    project: PathBuf,
    /// Where we find the copy of `root`.
    copied_root: PathBuf,
    on_disk: PathBuf,
    /// Entries that need no second look.
    known: HashSet<PathBuf>,
}

impl Transforms {
    /// `None` where copies differ in their paths, which transformed code may hold.
    pub fn of(project: &ProjectFolder<'_>, copy: &Workspace) -> Option<Self> {
        let copied_root = copy.on_disk(project.root);
        let on_disk =
            copied_root.join(project.dir.strip_prefix(project.root).ok()?).join(IN_PROJECT);
        let (root, project) = (project.root.to_owned(), project.dir.clone());
        let is_sharable = copy.is_in_place() && copied_root != root;
        is_sharable.then(|| Self { root, project, copied_root, on_disk, known: HashSet::new() })
    }

    /// Fills it if it is new. Returns its path for the copy's processes.
    pub fn open(&self) -> PathBuf {
        if !self.on_disk.exists() && create_inside(&self.copied_root, &self.on_disk) {
            self.take();
        }
        self.project.join(IN_PROJECT)
    }

    /// For a run in which TypeScript has to see every file.
    pub fn empty(&self) {
        if create_inside(&self.copied_root, &self.on_disk) {
            entries(&self.on_disk).for_each(|entry| drop(remove(&entry)));
            fs::write(self.on_disk.join(USES_PROGRAM), "").ok();
        }
    }

    /// Adds the kept entries that it lacks.
    pub fn take(&self) {
        let _turn = lock(&TURN);
        let Some((kept, _)) = self.claim() else { return };
        for name in entries_in(&kept.path) {
            let (from, to) = (kept.path.join(&name), self.on_disk.join(&name));
            let age = from.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > OLDEST) {
                remove(&from).ok();
            } else if to.symlink_metadata().is_err()
                && to.parent().is_some_and(|dir| create_inside(&self.copied_root, dir))
            {
                fs::copy(from, to).ok();
            }
        }
    }

    /// Keeps its new entries. No mutant may have been edited into this copy.
    pub fn give(&mut self) {
        let mut names = entries_in(&self.on_disk);
        names.retain(|name| self.known.insert(name.clone()));
        let _turn = lock(&TURN);
        let Some((kept, mut makers)) = names.first().and_then(|_| self.claim()) else { return };
        let loaded = fs::read_to_string(self.on_disk.join(LOADED)).unwrap_or_default();
        let manifests = self.project.ancestors().flat_map(|dir| MANIFESTS.map(|it| dir.join(it)));
        for file in loaded.lines().map(PathBuf::from).chain(manifests) {
            if let Ok(file) = file.strip_prefix(&self.root) {
                makers.entry(file.into()).or_insert_with(|| self.digest(file));
            }
        }
        // ts-jest's keys reach only as far as a file's own imports.
        if self.on_disk.join(USES_PROGRAM).exists() {
            makers.insert(THIS_RUN.into(), self.digest(THIS_RUN.as_ref()));
        }
        let Ok(makers) = serde_json::to_vec(&makers) else { return };
        if write_atomically(&kept.path.join(MAKERS), &makers).is_err() {
            return;
        }
        for name in names.iter().filter(|name| !kept.path.join(name).exists()) {
            // Instrumented code names its copy's spool, so it serves no other.
            let text = fs::read_to_string(self.on_disk.join(name));
            if let Some(text) = text.ok().filter(|text| !text.contains(INSTRUMENTED)) {
                write_atomically(&kept.path.join(name), text.as_bytes()).ok();
            }
        }
    }

    /// The kept folder, emptied if other code than this copy's has filled it.
    fn claim(&self) -> Option<(KeptFolder, Makers)> {
        let kept = KeptFolder::claim("jest", &self.root, &self.project)?;
        let stored = fs::read(kept.path.join(MAKERS)).unwrap_or_default();
        let makers = serde_json::from_slice::<Makers>(&stored).ok();
        let makers = makers.filter(|it| it.iter().all(|(file, was)| self.digest(file) == *was));
        if makers.is_none() {
            remove(&kept.path).ok()?;
        }
        Some((kept, makers.unwrap_or_default()))
    }

    fn digest(&self, file: &Path) -> String {
        if file == Path::new(THIS_RUN) {
            return format!("{} {:?}", std::process::id(), *BEGAN);
        }
        let path = self.copied_root.join(file);
        let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
        blake3::hash(&bytes.unwrap_or_default()).to_string()
    }
}

/// Their paths from `cache`.
fn entries_in(cache: &Path) -> Vec<PathBuf> {
    let is_wanted = |dir: &PathBuf| {
        dir.file_name().is_some_and(|name| name.to_string_lossy().starts_with(TRANSFORMED))
    };
    let folders = entries(cache).filter(is_wanted).flat_map(|dir| entries(&dir));
    let all = folders.flat_map(|dir| fs::read_dir(dir).into_iter().flatten().flatten());
    let files = all.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    files.filter_map(|file| Some(file.path().strip_prefix(cache).ok()?.into())).collect()
}

/// Creates a folder, but never through a link, which could lead out of the copy.
fn create_inside(root: &Path, dir: &Path) -> bool {
    dir == root
        || dir.parent().is_some_and(|parent| create_inside(root, parent))
            && dir.symlink_metadata().map_or_else(|_| fs::create_dir(dir).is_ok(), |it| it.is_dir())
}
