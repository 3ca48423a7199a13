//! Finds likely security fixes in histories, and ranks their classes by how widespread they are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use incisor_host::objects::{Repository, Revision};
use incisor_model::Result;
use incisor_model::bench::Bench;
use incisor_model::cells::{Harvest, Harvested, LikelyFix, Searched};
use incisor_scan::taxonomy::Taxonomy;
use incisor_scan::{Settings, Sources, shipped};
use rayon::prelude::*;

use crate::cells::clones;
use crate::signs;

/// A commit that changes more source files is a release or a rewrite.
const MOST_FILES: usize = 20;
const VULNERABLE_DEPENDENCY: u32 = 1395;

struct History {
    searched: Searched,
    /// Its commits and addresses. Two repositories that share one are not independent.
    marks: Vec<String>,
    fixes: Vec<(Option<u32>, LikelyFix)>,
}

/// Each path is a repository, or a folder of them. Paths are shown from `cwd`.
pub fn harvest(
    paths: &[PathBuf],
    cwd: &Path,
    taxonomy: &Taxonomy,
    bench: Option<&Bench>,
) -> Result<Harvest> {
    let repositories = repositories(paths)?;
    let histories: Vec<_> =
        repositories.par_iter().map(|it| read(it, cwd)).collect::<Result<_>>()?;
    let families = families(&histories);
    let mut harvest = Harvest::default();
    let mut classes: BTreeMap<String, (BTreeSet<usize>, Vec<LikelyFix>)> = BTreeMap::new();
    let mut seen = HashSet::new();
    for (at, (history, &family)) in histories.into_iter().zip(&families).enumerate() {
        let same_as = (family != at).then(|| harvest.repositories[family].path.clone());
        harvest.independent += usize::from(same_as.is_none());
        harvest.repositories.push(Searched { same_as, ..history.searched });
        // A backport has another id, and the same subject and files.
        let is_new =
            |(_, it): &(_, LikelyFix)| seen.insert((family, it.subject.clone(), it.files.clone()));
        for (cwe, fix) in history.fixes.into_iter().filter(is_new) {
            let Some(cwe) = cwe else {
                harvest.unclassified.push(fix);
                continue;
            };
            let (families, fixes) = classes.entry(signs::class_of(cwe, taxonomy)).or_default();
            families.insert(family);
            fixes.push(fix);
        }
    }
    for (class, (families, fixes)) in classes {
        if bench.is_some_and(|it| it.catches_class(&class)) {
            harvest.already_caught.push(class);
            continue;
        }
        let is_narrow =
            |it: &&LikelyFix| it.files.iter().filter(|it| !signs::is_manifest(it)).count() <= 1;
        let band =
            signs::proposed_band(&class, 2 * fixes.iter().filter(is_narrow).count() >= fixes.len());
        let title = signs::title_of(&class, taxonomy);
        harvest.classes.push(Harvested { class, title, repositories: families.len(), band, fixes });
    }
    harvest.classes.sort_by_key(|it| Reverse((it.repositories, it.fixes.len())));
    Ok(harvest)
}

fn repositories(paths: &[PathBuf]) -> Result<Vec<Repository>> {
    let mut all = Vec::new();
    for path in paths {
        let mut found = Vec::new();
        clones::gather(path, 2, &mut found);
        all.extend(if found.is_empty() { vec![Repository::open(path)?] } else { found });
    }
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.dir.clone()));
    Ok(all)
}

fn read(repository: &Repository, cwd: &Path) -> Result<History> {
    let path = repository.dir.strip_prefix(cwd).unwrap_or(&repository.dir).to_string_lossy();
    let path = if path.is_empty() { ".".into() } else { path.into_owned() };
    let commits = repository.history()?;
    let mut fixes = Vec::new();
    for commit in commits.iter().filter(|it| it.parents.len() == 1) {
        if let Some(cwe) = signs::read(&commit.message) {
            fixes.extend(fix(repository, &path, commit, cwe)?);
        }
    }
    let addresses = repository.origin().into_iter().chain([repository.dir.display().to_string()]);
    let shallow = repository.is_shallow();
    Ok(History {
        searched: Searched { path, commits: commits.len(), shallow, same_as: None },
        marks: commits.into_iter().map(|it| it.id).chain(addresses.map(|it| plain(&it))).collect(),
        fixes,
    })
}

/// `None` unless it changes something that ships.
fn fix(
    repository: &Repository,
    path: &str,
    commit: &Revision,
    cwe: Option<u32>,
) -> Result<Option<(Option<u32>, LikelyFix)>> {
    let mut files = repository.changed(commit)?;
    let sources = Sources::new(&repository.dir, files.clone(), BTreeSet::new());
    let ships = shipped(&sources, &Settings::default());
    files.retain(|it| ships(it) && !signs::is_prose(it));
    if files.is_empty() || files.len() > MOST_FILES {
        return Ok(None);
    }
    // The defect that an upgrade names is somebody else's.
    let is_upgrade = files.iter().all(|it| signs::is_manifest(it));
    let subject = commit.message.lines().next().unwrap_or_default().into();
    let fix = LikelyFix { repository: path.into(), commit: commit.id.clone(), subject, files };
    Ok(Some((if is_upgrade { Some(VULNERABLE_DEPENDENCY) } else { cwe }, fix)))
}

/// One spelling for the addresses of a repository.
fn plain(address: &str) -> String {
    let address = clones::public(address).to_lowercase();
    let rest = address.split_once("://").map_or(address.trim_start_matches("git@"), |it| it.1);
    rest.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').replace(':', "/")
}

/// For each history, the first one that it is related to, however indirectly.
fn families(histories: &[History]) -> Vec<usize> {
    let mut families: Vec<usize> = (0..histories.len()).collect();
    let mut owners: HashMap<&str, usize> = HashMap::new();
    for (at, history) in histories.iter().enumerate() {
        for mark in &history.marks {
            let (a, b) = (families[*owners.entry(mark).or_insert(at)], families[at]);
            if a != b {
                families.iter_mut().filter(|it| **it == a.max(b)).for_each(|it| *it = a.min(b));
            }
        }
    }
    families
}
