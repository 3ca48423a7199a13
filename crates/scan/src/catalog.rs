//! Finds the detectors by convention: the built-in ones, and those in the project's folder.

use std::path::Path;
use std::sync::Arc;

use incisor_flow::{Kind, Libraries};
use incisor_model::{Band, Error, Result};
use include_dir::Dir;
use rayon::prelude::*;

use crate::bands::Review;
use crate::category::{self, Category};
use crate::definition::{BUILT_IN, Document, is_yaml};
use crate::external::External;
use crate::rules::{Rules, Utils};
use crate::sweep::Sweep;
use crate::{Detector, Settings};
use incisor_project::decode;

/// In a domain's folder: the ast-grep utility rules that its detectors share.
const UTILS: &str = "utils";

/// In the order of their ids. A project's detector replaces a built-in one with its id.
pub fn catalog(root: &Path, settings: &Settings) -> Result<Vec<Box<dyn Detector>>> {
    let taxonomy = Arc::new(settings.read_taxonomy(root)?);
    let home = settings.definitions_root.as_deref().unwrap_or(root);
    let libraries = Some(Libraries::of_project(home, settings.detectors_folder())?);
    let settings = &Settings { taxonomy, libraries, ..settings.clone() };
    let own = load(&own_documents(home, settings)?, Some(root), settings)?;
    let mut all = built_in(settings)?;
    all.retain(|it| own.iter().all(|own| own.about().id != it.about().id));
    all.extend(own);
    for mut category in category::own(home, settings)? {
        all.retain(|it| it.category().is_none() || it.about().id != category.about.id);
        // A category that was written for another tool must not displace a rule by chance.
        if all.iter().any(|it| it.about().id == category.about.id) {
            category.about.id.insert_str(0, "category/");
        }
        all.push(sweep(category, settings));
    }
    all.sort_by(|a, b| a.about().id.cmp(&b.about().id));
    Ok(all)
}

/// Those that the settings ask for.
pub fn select(
    mut all: Vec<Box<dyn Detector>>,
    settings: &Settings,
) -> Result<Vec<Box<dyn Detector>>> {
    let ids: Vec<&str> = all.iter().map(|it| &*it.about().id).collect();
    let mut named = settings.only.iter().chain(&settings.disabled);
    if let Some(unknown) = named.find(|id| !ids.contains(&id.as_str())) {
        let remedy = format!("The detectors are: {}.", ids.join(", "));
        return Err(Error::input(format!("there is no detector `{unknown}`"), remedy));
    }
    all.retain(|detector| {
        let about = detector.about();
        settings.only.contains(&about.id)
            || settings.asks_for(&about.id, about.band) && !settings.disabled.contains(&about.id)
    });
    Ok(all)
}

pub fn built_in(settings: &Settings) -> Result<Vec<Box<dyn Detector>>> {
    let folders = BUILT_IN.dirs().flat_map(|domain| domain.dirs().chain([domain]));
    let documents = folders.flat_map(Dir::files).filter_map(|file| {
        let path = file.path().to_str().filter(|path| is_yaml(path))?;
        let (origin, text) = (format!("built-in {path}"), file.contents_utf8()?.into());
        Some(Document { origin, path: path.into(), text })
    });
    let mut all = load(&documents.collect::<Vec<_>>(), None, settings)?;
    all.extend(category::built_in().into_iter().map(|it| sweep(it, settings)));
    Ok(all)
}

fn sweep(category: Category, settings: &Settings) -> Box<dyn Detector> {
    Box::new(Sweep::new(category, settings))
}

/// Other folders below a domain's are the detectors' own, for such things as a tool's rules.
fn own_documents(root: &Path, settings: &Settings) -> Result<Vec<Document>> {
    let folder = settings.detectors_folder();
    if settings.folder.is_none() && !root.join(folder).is_dir() {
        return Ok(Vec::new());
    }
    let unreadable = |path: &str, error: std::io::Error| {
        let message = format!("{folder}/{path}: cannot read: {error}");
        Error::input(message, "Make it readable, or remove it.")
    };
    let (mut documents, mut pending) = (Vec::new(), vec![String::new()]);
    while let Some(below) = pending.pop() {
        let entries = std::fs::read_dir(root.join(folder).join(&below));
        for entry in entries.map_err(|it| unreadable(&below, it))? {
            let entry = entry.map_err(|it| unreadable(&below, it))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{below}{name}");
            if name.starts_with('.') {
                continue;
            } else if is_yaml(&name) {
                let bytes = std::fs::read(entry.path()).map_err(|it| unreadable(&path, it))?;
                let (origin, text) = (format!("{folder}/{path}"), decode(&bytes).to_string());
                documents.push(Document { origin, path, text });
            } else if entry.path().is_dir()
                && (below.is_empty() || name == UTILS && below.matches('/').count() == 1)
            {
                pending.push(path + "/");
            }
        }
    }
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(documents)
}

/// `root` is that of the project whose documents these are.
fn load(
    documents: &[Document],
    root: Option<&Path>,
    settings: &Settings,
) -> Result<Vec<Box<dyn Detector>>> {
    let (utils, definitions): (Vec<_>, Vec<_>) =
        documents.iter().partition(|it| it.path.split('/').rev().nth(1) == Some(UTILS));
    let utils = Arc::new(Utils::read(&utils)?);
    let built: Vec<_> =
        definitions.par_iter().map(|it| build(it, root, &utils, settings)).collect();
    let detectors = built.into_iter().collect::<Result<Vec<_>>>()?;
    for (at, detector) in detectors.iter().enumerate() {
        let about = detector.about();
        if let Some(twin) = detectors[..at].iter().find(|it| it.about().id == about.id) {
            let (here, there) = (&about.origin, &twin.about().origin);
            let message = format!("{here}: the id `{}` is taken by {there}", about.id);
            return Err(Error::input(message, "Give each detector an id of its own."));
        }
        // Ours are tested, and so can wait until a file needs them.
        if root.is_some() {
            detector.rules().map(Rules::check).transpose()?;
        }
    }
    Ok(detectors)
}

fn build(
    document: &Document,
    root: Option<&Path>,
    utils: &Arc<Utils>,
    settings: &Settings,
) -> Result<Box<dyn Detector>> {
    let definition = document.definition()?;
    match (&definition.rules, &definition.command, &definition.engine) {
        (Some(rules), None, None) => Ok(Box::new(Rules::new(document, &definition, rules, utils)?)),
        (None, Some(command), None) => {
            let file = root.unwrap_or(Path::new("")).join(&document.origin);
            let here = file.parent().unwrap_or(&file);
            Ok(Box::new(External::new(document, &definition, command, here, &settings.taxonomy)?))
        }
        (None, None, Some(name)) if let Some(band) = model_band(&name.value) => {
            let (about, brief) = (definition.about(document, &[])?, definition.prompt.as_deref());
            Ok(Box::new(Review::new(band, about, brief, settings)))
        }
        (None, None, Some(name)) => engine(&name.value, definition.about(document, &[])?, settings)
            .ok_or_else(|| {
                let message = format!("there is no engine `{}`", name.value);
                let error = Error::input(message, "Write `rules` or a `command` in its place.");
                document.blame(Some(name.referenced), error)
            }),
        _ => {
            let message = "a detector has exactly one of `rules`, `command` and `engine`";
            Err(document.blame(None, Error::input(message, "Keep one, or add one.")))
        }
    }
}

/// The bands that need a model are engines too.
fn model_band(engine: &str) -> Option<Band> {
    Band::parse(engine).filter(|band| band.needs_model())
}

/// The detectors that are written in Rust.
fn engine(name: &str, about: crate::About, settings: &Settings) -> Option<Box<dyn Detector>> {
    match name {
        "dependencies" => Some(crate::dependencies::detector(about, &settings.dependencies)),
        "headers" => Some(crate::headers::detector(about)),
        "mediation" => Some(crate::mediation::detector(about, settings)),
        "secrets" => Some(crate::secrets::detector::detector(about)),
        _ => Some(crate::flows::detector(about, Kind::parse(name)?, settings)),
    }
}
