//! Finds the local clone that holds a commit. Nothing is ever fetched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use incisor_host::objects::Repository;
use incisor_model::Result;
use rayon::prelude::*;

use super::read::{children, name_of};

/// As in `clones/host/owner/name`.
const DEPTH: usize = 3;
pub(super) const REMEDY: &str = "Clone the repository, and name its folder with --clones.";

/// Where to look.
pub struct Clones {
    repositories: Vec<Repository>,
    /// Folders in which a clone is looked for by its name alone.
    near: Vec<PathBuf>,
}

impl Clones {
    /// Every repository in or below `named`, the project's own, and those beside the project.
    pub fn new(root: &Path, named: &[PathBuf]) -> Result<Self> {
        let mut repositories = Vec::new();
        for folder in named {
            children(folder)?;
            gather(folder, DEPTH, &mut repositories);
        }
        repositories.extend(Repository::open(root));
        let near = [Some(root), root.parent()].into_iter().flatten().map(PathBuf::from).collect();
        Ok(Self { repositories, near })
    }

    pub(super) fn look_in(&mut self, folder: &Path) {
        self.near.push(folder.into());
    }

    /// For each repository's name and commit's id, a clone that has the commit; a whole one if
    /// there is a choice.
    pub(super) fn find(&self, wanted: &[(Option<&str>, &str)]) -> Vec<Option<Repository>> {
        let places = |repo: &str| {
            let mut parts = repo.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
            let (name, owner) = (parts.next().unwrap_or(repo), parts.next().unwrap_or("."));
            let ways = [repo.into(), name.into(), format!("{name}.git"), format!("{owner}/{name}")];
            self.near.iter().flat_map(move |folder| ways.clone().map(|it| folder.join(it)))
        };
        let named = wanted.iter().filter_map(|it| it.0).flat_map(places);
        let all = named.filter_map(|it| Repository::at(&it)).chain(self.repositories.clone());
        let all: BTreeMap<_, _> = all.map(|it| (it.dir.clone(), it)).collect();
        let ids: Vec<&str> = wanted.iter().map(|it| it.1).collect();
        let mut held: Vec<_> = all.par_iter().map(|(_, it)| (it, it.holds(&ids))).collect();
        held.retain(|it| !it.1.is_empty());
        held.sort_by_cached_key(|it| it.0.is_shallow());
        let holder = |id: &&str| {
            let id = id.to_ascii_lowercase();
            let has = |all: &[String]| !id.is_empty() && all.iter().any(|it| it.starts_with(&id));
            held.iter().find(|it| has(&it.1)).map(|it| it.0.clone())
        };
        ids.iter().map(holder).collect()
    }
}

/// A checkout can hold clones too, as a project does that keeps them in a folder of its own.
pub(crate) fn gather(folder: &Path, depth: usize, found: &mut Vec<Repository>) {
    let repository = Repository::at(folder);
    let goes_on = depth > 0 && (repository.is_none() || depth == DEPTH);
    found.extend(repository);
    let inner = goes_on.then(|| children(folder).ok()).flatten().unwrap_or_default();
    for child in inner.iter().filter(|it| it.is_dir() && !name_of(it).starts_with('.')) {
        gather(child, depth - 1, found);
    }
}

/// An address without the user name and password that may be in it.
pub(crate) fn public(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.into() };
    let host = rest.split('/').next().unwrap_or(rest);
    format!("{scheme}://{}", &rest[host.rfind('@').map_or(0, |at| at + 1)..])
}

/// Such as `minimist-c2b9819`.
pub(super) fn id(repository: &Repository, address: Option<&str>, commit: &str) -> String {
    let address = address.map_or_else(|| name_of(&repository.dir), String::from);
    let name = address.trim_end_matches(".git").trim_end_matches('/').rsplit(['/', ':']).next();
    let words = name.unwrap_or_default().split(|it: char| !it.is_ascii_alphanumeric());
    words.filter(|it| !it.is_empty()).chain([&commit[..7]]).collect::<Vec<_>>().join("-")
}
