//! Which detectors the user means: by id, by file, or by folder.

use std::path::{Path, PathBuf};

use incisor_host::list_files;
use incisor_model::{Error, Result};
use incisor_scan::{Detector, Settings, Workers, catalog};
use incisor_syntax::Language;

/// A word of the command line.
pub struct Named {
    pub word: String,
    /// What it stands for if it is no id.
    pub path: PathBuf,
}

pub struct Choice {
    /// The chosen detectors, and those that would run beside them.
    pub all: Vec<Box<dyn Detector>>,
    pub workers: Workers,
    chosen: Vec<String>,
    pub unmeasured: Vec<String>,
}

impl Choice {
    pub fn chosen(&self) -> Vec<&dyn Detector> {
        self.all.iter().map(|it| &**it).filter(|it| self.chosen.contains(&it.about().id)).collect()
    }
}

pub fn choose(root: &Path, named: &[Named], settings: &Settings) -> Result<Choice> {
    let mut all = catalog(root, settings)?;
    let place = |it: &Named| it.path.canonicalize().ok();
    let meant = |all: &[Box<dyn Detector>], named: &Named| -> Vec<String> {
        // A category that shares a rule's id is listed under a longer one.
        let ids = all.iter().map(|it| it.about().id.clone());
        let ids: Vec<_> = ids
            .filter(|id| *id == named.word || id.strip_prefix("category/") == Some(&named.word))
            .collect();
        if !ids.is_empty() {
            return ids;
        }
        let Some(place) = place(named) else { return Vec::new() };
        let abouts = all.iter().map(|it| it.about());
        abouts.filter(|it| is_at(root, &it.origin, &place)).map(|it| it.id.clone()).collect()
    };

    // A folder of categories can be tried before the config names it.
    let strangers = named.iter().filter(|it| meant(&all, it).is_empty()).filter_map(place);
    let folders = strangers.filter(|it| holds_json(it));
    let folders: Vec<String> =
        folders.map(|it| it.strip_prefix(root).unwrap_or(&it).to_string_lossy().into()).collect();
    let categories = [&settings.categories[..], &folders].concat();
    let settings = &Settings { categories, ..settings.clone() };
    if !folders.is_empty() {
        all = catalog(root, settings)?;
    }

    let (mut chosen, mut unmeasured) = (Vec::new(), Vec::new());
    for named in named {
        let ids = meant(&all, named);
        if ids.is_empty() && !named.path.is_dir() {
            let ids: Vec<&str> = all.iter().map(|it| &*it.about().id).collect();
            let remedy = format!(
                "Name a file in the folder of detectors, a folder of categories, or one of: {}.",
                ids.join(", ")
            );
            return Err(Error::input(format!("there is no detector `{}`", named.word), remedy));
        }
        unmeasured.extend(ids.is_empty().then(|| format!("{} holds no detector", named.word)));
        chosen.extend(ids);
    }
    if named.is_empty() {
        unmeasured.extend(barren_folder(root, &all, settings));
    }
    all.retain(|it| chosen.contains(&it.about().id) || !settings.disabled.contains(&it.about().id));
    if named.is_empty() {
        chosen = all.iter().map(|it| it.about().id.clone()).collect();
    }
    Ok(Choice { all, workers: Workers::new(root, settings), chosen, unmeasured })
}

/// A category's origin is its `.json`, and its `.md` stands for it too.
fn is_at(root: &Path, origin: &str, place: &Path) -> bool {
    let file = root.join(origin);
    let folder = file.parent().and_then(|it| it.canonicalize().ok());
    folder.is_some_and(|folder| {
        folder.starts_with(place)
            || place.parent() == Some(&folder) && place.file_stem() == file.file_stem()
    })
}

fn holds_json(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|it| it.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("json")))
}

/// The built-in detectors must not make a folder pass in which the project's own were not found.
/// One that is merely named `detectors`, and holds source code, is no such folder.
fn barren_folder(root: &Path, all: &[Box<dyn Detector>], settings: &Settings) -> Option<String> {
    let name = settings.detectors_folder();
    let folder = root.join(name).canonicalize().ok().filter(|it| it.is_dir())?;
    if all.iter().any(|it| is_at(root, &it.about().origin, &folder)) {
        return None;
    }
    let files = list_files(&folder).unwrap_or_default();
    let is_for_more = |path: &String| Language::of(path).is_some() || path == "taxonomy.json";
    (!files.iter().any(is_for_more)).then(|| format!("{name} holds no detector"))
}
