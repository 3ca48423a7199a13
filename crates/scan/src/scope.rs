//! Chooses the files in which findings are sought.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use incisor_host::list_files;
use incisor_model::{Error, Result};

use crate::definition::is_definition;
use crate::globs::{covers, globs};
use crate::{Settings, Sources};

/// Wherever they are, these hold no code that ships.
const SKIPPED_FOLDERS: &str = "test tests __tests__ __test__ __mocks__ __fixtures__ __snapshots__ \
    fixtures testdata test-data test_data e2e cypress node_modules bower_components third_party \
    third-party vendored _vendor site-packages .yarn .next .nuxt .output .svelte-kit .tox .venv";
/// These are also common names for routes and modules, so they count only beside a manifest.
const SKIPPED_IN_PACKAGES: &str = "spec specs example examples sample samples demo demos doc docs \
    docs_src bench benches benchmark benchmarks fuzz mocks vendor dist build out coverage target";
const MANIFESTS: [&str; 5] = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod"];
/// As in `cart.test.ts`.
const SKIPPED_MARKS: &str = "test spec test-d e2e e2e-spec cy stories bench min bundle";
const SKIPPED_NAMES: &str = "conftest.py tests.py tests.rs test.js test.ts test.mjs test.cjs";
const SMALLEST_BUNDLE: u64 = 20_000;
const MEAN_LINE_OF_A_BUNDLE: usize = 200;

pub struct Scope {
    pub sources: Sources,
    /// Left out by default, not by the config.
    pub skipped: Vec<String>,
}

/// `named` holds absolute paths; with none, the whole project is meant.
pub fn choose(root: &Path, named: &[PathBuf], settings: &Settings) -> Result<Scope> {
    let mut files: BTreeSet<String> = list_files(root)?.into_iter().collect();
    let mut starts = Vec::new();
    for path in named {
        starts.push(admit(root, path, &mut files)?);
    }
    if starts.is_empty() {
        starts.push(String::new());
    }

    let (include, exclude) = (globs(&settings.include)?, globs(&settings.exclude)?);
    let (mut scope, mut skipped) = (BTreeSet::new(), Vec::new());
    for file in &files {
        // The nearest path that the user named. What would skip that path skips nothing below it.
        let Some(start) = starts.iter().filter(|it| holds(it, file)).max_by_key(|it| it.len())
        else {
            continue;
        };
        let is_named = start == file;
        let is_excluded = covers(&exclude, file) && (start.is_empty() || !covers(&exclude, start));
        if !is_named && (is_excluded || is_definition(file, settings)) {
            continue;
        }
        let is_meant = is_named || in_skipped_folder(&format!("{start}/"), &files);
        let is_aside = is_aside(root, file, &files);
        if is_aside && !is_meant && !covers(&include, file) {
            skipped.push(file.clone());
        } else {
            scope.insert(file.clone());
        }
    }
    let sources = Sources::new(root, files.into_iter().collect(), scope);
    Ok(Scope { sources: sources.withholding(&settings.exclude)?, skipped })
}

/// Tells the files that a scan of the whole project would cover.
pub fn shipped(sources: &Sources, settings: &Settings) -> impl Fn(&str) -> bool + use<> {
    let files: BTreeSet<String> = sources.all().map(String::from).collect();
    let [include, exclude] =
        [&settings.include, &settings.exclude].map(|it| globs(it).unwrap_or_default());
    let root = sources.root().to_owned();
    move |file| {
        !covers(&exclude, file) && (!is_aside(&root, file, &files) || covers(&include, file))
    }
}

fn is_aside(root: &Path, file: &str, files: &BTreeSet<String>) -> bool {
    in_skipped_folder(file, files) || has_skipped_name(file) || is_bundle(&root.join(file))
}

/// Bundlers give their output any name, but no person writes such lines.
fn is_bundle(path: &Path) -> bool {
    let is_script = path.extension().is_some_and(|it| among("js mjs cjs", &it.to_string_lossy()));
    let is_large = || path.metadata().is_ok_and(|it| it.len() >= SMALLEST_BUNDLE);
    let is_packed = |bytes: Vec<u8>| {
        bytes.len() / bytes.split(|byte| b"\r\n".contains(byte)).count() >= MEAN_LINE_OF_A_BUNDLE
    };
    is_script && is_large() && std::fs::read(path).is_ok_and(is_packed)
}

/// The path from the root. Its files join the project even if git ignores them.
fn admit(root: &Path, path: &Path, files: &mut BTreeSet<String>) -> Result<String> {
    let fail = |why: String, remedy| Error::input(format!("{}: {why}", path.display()), remedy);
    let slashed = PathBuf::from(path.to_string_lossy().replace('\\', "/"));
    let real = (path.canonicalize().or_else(|_| slashed.canonicalize()))
        .map_err(|it| fail(it.to_string(), "Name a file or folder, from the current folder."))?;
    let relative = real.strip_prefix(root).map_err(|_| {
        let why = format!("outside the project at {}", root.display());
        fail(why, "Run incisor in that path's project, or name it with -C DIR.")
    })?;
    let start = relative.to_string_lossy().into_owned();
    if real.is_file() {
        files.insert(start.clone());
    } else if !start.is_empty() && !files.iter().any(|file| holds(&start, file)) {
        files.extend(list_files(&real)?.iter().map(|file| format!("{start}/{file}")));
    }
    Ok(start)
}

fn holds(start: &str, file: &str) -> bool {
    start.is_empty()
        || file.strip_prefix(start).is_some_and(|it| it.is_empty() || it.starts_with('/'))
}

fn among(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(name))
}

fn in_skipped_folder(path: &str, files: &BTreeSet<String>) -> bool {
    path.match_indices('/').any(|(end, _)| {
        let (parent, name) = path[..end].split_at(path[..end].rfind('/').map_or(0, |at| at + 1));
        let has = |manifest: &&str| files.contains(&format!("{parent}{manifest}"));
        among(SKIPPED_FOLDERS, name)
            // A cell of a corpus holds its defect on purpose.
            || files.contains(&format!("{}/canonical.json", &path[..end]))
            || name == "vendor" && parent.split('/').any(|it| among("static public assets", it))
            || among(SKIPPED_IN_PACKAGES, name) && (parent.is_empty() || MANIFESTS.iter().any(has))
    })
}

fn has_skipped_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    among(SKIPPED_NAMES, &name)
        || stem.rsplit_once('.').is_some_and(|(_, mark)| among(SKIPPED_MARKS, mark))
        || extension == "js" && (stem.ends_with("-min") || stem.ends_with("-bundle"))
        || extension == "py" && stem.starts_with("test_")
        || among("py rs go ts js", extension)
            && (stem.ends_with("_test") || stem.ends_with("_tests"))
        || among("example sample", extension)
}
