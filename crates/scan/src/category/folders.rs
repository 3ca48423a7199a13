//! Finds the folders of categories: the built-in one, and the project's.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_model::{Error, Result};

use super::{Category, read};
use crate::Settings;
use crate::definition::BUILT_IN;
use incisor_project::decode;

/// In a domain's folder.
const CATEGORIES: &str = "categories";
/// Of the categories in a folder that the config names.
const USUAL_DOMAIN: &str = "security";

pub fn built_in() -> Vec<Category> {
    let mut all = Vec::new();
    for domain in BUILT_IN.dirs().map(|it| it.path()) {
        let Some(folder) = BUILT_IN.get_dir(domain.join(CATEGORIES)) else { continue };
        let files = folder.files().filter_map(|file| {
            Some((file.path().file_name()?.to_str()?.into(), Ok(file.contents_utf8()?.into())))
        });
        let origin = format!("built-in {}", folder.path().display());
        all.extend(read(&domain.to_string_lossy(), &origin, &files.collect()));
    }
    all.into_iter().map(|category| Category { is_built_in: true, ..category }).collect()
}

/// Those beside the project's detectors, and those in the folders that the config names.
pub fn own(root: &Path, settings: &Settings) -> Result<Vec<Category>> {
    let detectors = settings.detectors_folder();
    let mut folders: BTreeMap<_, _> =
        settings.categories.iter().map(|it| (it.clone(), USUAL_DOMAIN.to_owned())).collect();
    for domain in std::fs::read_dir(root.join(detectors)).into_iter().flatten().flatten() {
        if domain.path().join(CATEGORIES).is_dir() {
            let domain = domain.file_name().to_string_lossy().into_owned();
            folders.insert(format!("{detectors}/{domain}/{CATEGORIES}"), domain);
        }
    }
    let mut all: Vec<Category> = Vec::new();
    for (folder, domain) in folders {
        let remedy = "Name a readable folder that holds pairs of <id>.json and <id>.md.";
        let files = texts(&root.join(&folder))
            .map_err(|error| Error::input(format!("{folder}: cannot read: {error}"), remedy))?;
        let found = read(&domain, &folder, &files);
        if found.is_empty() && settings.categories.contains(&folder) {
            return Err(Error::input(format!("{folder}: it holds no category"), remedy));
        }
        for category in found {
            let about = &category.about;
            if let Some(twin) = all.iter().find(|it| it.about.id == about.id) {
                let (here, there) = (&about.origin, &twin.about.origin);
                let message = format!("{here}: the id `{}` is taken by {there}", about.id);
                return Err(Error::input(message, "Give each category an id of its own."));
            }
            all.push(category);
        }
    }
    Ok(all)
}

fn texts(folder: &Path) -> std::io::Result<BTreeMap<String, std::result::Result<String, String>>> {
    let text = |entry: std::fs::DirEntry| {
        let text = std::fs::read(entry.path()).map(|bytes| decode(&bytes).to_string());
        (entry.file_name().to_string_lossy().into_owned(), text.map_err(|it| it.to_string()))
    };
    std::fs::read_dir(folder)?.map(|entry| entry.map(text)).collect()
}
