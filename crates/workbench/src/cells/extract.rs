//! Makes a cell from a fix: its two sides, and the label.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use incisor_host::objects::{Hunk, Repository};
use incisor_model::{Band, Error, Result};
use incisor_project::{Graph, decode};
use incisor_scan::{Settings, secrets, shipped};
use incisor_syntax::Language;
use regex::Regex;

use super::canonical::{VERSION, security};
use super::needs::{self, Needs};
use super::snapshot::{Snapshot, flaw, scrub};
use super::{Canonical, Cell, Dependency, Lines, Shape, Side, clones, place};
use crate::signs::{is_prose, proposed_band};

/// A secret or a safeguard that has a literal to fall back on.
static FALLBACK: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:secret|passw|token|key|salt|debug|verify|origin|secure|auth)";
    let or = r#"\w*['"]?(?:[\])]*\s*(?:\|\||\?\?|\bor\b)|\s*,\s*(?:default\s*=)?)"#;
    Regex::new(&format!(r#"(?i)env[^\n]*?{name}{or}\s*(?:['"`]|true|false)"#))
        .expect("the tests compile this pattern")
});

/// What is known of a fix. Whatever is absent is worked out from git.
#[derive(Debug, Clone, Default)]
pub struct Fix {
    pub id: Option<String>,
    pub commit: String,
    /// The vulnerable commit.
    pub before: Option<String>,
    pub class: String,
    /// From the top of the repository.
    pub file: Option<String>,
    pub lines: Vec<Lines>,
    pub cwe: Vec<u32>,
    pub repo: Option<String>,
    pub why: Option<String>,
    pub symbol: Option<String>,
    pub band: Option<Band>,
    pub shape: Option<Shape>,
    pub labelled_by: Option<String>,
}

/// The repository before and after a fix.
struct Pair<'r> {
    repository: &'r Repository,
    old: Snapshot<'r>,
    new: Snapshot<'r>,
    renames: BTreeMap<String, String>,
}

pub fn extract(repository: &Repository, fix: &Fix, settings: &Settings) -> Result<Cell> {
    let commit = repository.commit(&fix.commit)?;
    let before = match &fix.before {
        Some(name) => repository.commit(name)?.id,
        None => repository.first_parent(&commit)?,
    };
    let pair = Pair {
        repository,
        old: Snapshot::new(repository, &before)?,
        new: Snapshot::new(repository, &commit.id)?,
        renames: repository.renames(&before, &commit.id)?,
    };
    let [old, new] = [&pair.old, &pair.new].map(|it| Graph::new(&it.sources, &settings.aliases));
    let touched = pair.touched();
    let file = fix.file.clone().map_or_else(|| pair.chief_file(&old, &touched), Ok)?;
    let file = pair.old_path(&file).to_owned();
    let safe_file = pair.new_path(&file);
    pair.check_syntax(&file)?;

    let hunks = pair.hunks(&file)?;
    let (lines, safe_lines) = pair.locate(&old, &file, &hunks, &fix.lines)?;
    let needs = needs::of(&old, &file, &lines);
    let safe_needs = needs::of(&new, safe_file, &safe_lines);
    let mut paths = BTreeSet::from([file.clone()]);
    paths.extend(needs.keys().cloned());
    paths.extend(safe_needs.keys().map(|it| pair.old_path(it).to_owned()));
    // Unless one file was named and the fix is in what it needs, all of the fix belongs here.
    if fix.file.is_none() || paths.iter().all(|it| !pair.differs(it)) {
        for path in touched.iter().filter(|it| pair.is_on_both_sides(it)) {
            pair.check_syntax(path)?;
        }
        paths.extend(touched);
    }
    let safe_paths = paths.iter().map(|it| pair.new_path(it).to_owned()).collect();
    let mut scrubbed = 0;
    let mut side = |snapshot: &Snapshot, paths, file: &str, lines: &[Lines], wanted: &Needs| {
        let resolves = |paths: &BTreeSet<String>| {
            let sources = snapshot.only(paths);
            needs::of(&Graph::new(&sources, &settings.aliases), file, lines) == *wanted
        };
        let paths = &needs::manifests(snapshot, &paths, resolves) | &paths;
        let present = paths.into_iter().filter(|it| snapshot.blobs.contains_key(it));
        let read = |path: String| {
            let (bytes, count) = scrub(snapshot.bytes(&path)?);
            scrubbed += count;
            Ok((path, bytes))
        };
        present.map(read).collect::<Result<Side>>()
    };
    let vuln = side(&pair.old, paths, &file, &lines, &needs)?;
    let safe = side(&pair.new, safe_paths, safe_file, &safe_lines, &safe_needs)?;
    if are_alike(&vuln, &safe) {
        return Err(identical(
            &file,
            if scrubbed > 0 { ", once secrets are scrubbed" } else { "" },
        ));
    }

    let shape = match &fix.shape {
        Some(shape) => shape.clone(),
        None if vuln.len() == 1 && safe.len() == 1 => Shape::SingleFile,
        None if pair.imports_default(&old, &file, &needs) => Shape::ImportedInsecureDefault,
        None => Shape::CrossFile,
    };
    let line = place::chief(&old, &file, &lines, &hunks);
    let symbol = || place::symbol(&old, &file, &decode(&vuln[&file]), line);
    let subject = commit.message.lines().next().unwrap_or_default();
    let repo = fix.repo.clone().or_else(|| repository.origin()).map(|it| clones::public(&it));
    let canonical = Canonical {
        version: Some(VERSION),
        id: fix.id.clone().unwrap_or_else(|| clones::id(repository, repo.as_deref(), &commit.id)),
        domain: security(),
        class: fix.class.clone(),
        band: fix.band.unwrap_or(proposed_band(&fix.class, shape == Shape::SingleFile)),
        shape,
        line,
        canonical_symbol: fix.symbol.clone().unwrap_or_else(symbol),
        why: secrets::scrub(fix.why.as_deref().unwrap_or(subject)).0,
        requires_resolution: needs.keys().any(|it| *it != file),
        library: old.offered().into_iter().any(|it| old.path(it) == file),
        synthetic: false,
        labelled_by: fix.labelled_by.clone(),
        cwe: fix.cwe.clone(),
        repo,
        vuln_sha: Some(before),
        fix_sha: commit.id,
        lines,
        safe_file: (safe_file != file).then(|| safe_file.into()),
        safe_lines,
        depends_on: needs.into_iter().map(|(file, lines)| Dependency { file, lines }).collect(),
        scrubbed: (scrubbed > 0).then_some(scrubbed),
        file,
    };
    Ok(Cell { canonical, vuln, safe, built_in: false })
}

/// Whether two sides have the same texts, whatever their names and line ends.
pub fn are_alike(vuln: &Side, safe: &Side) -> bool {
    let texts = |side: &Side| side.values().map(|it| decode(it)).collect::<BTreeSet<_>>();
    texts(vuln) == texts(safe)
}

fn identical(file: &str, proviso: &str) -> Error {
    let message = format!("{file}: the code on the two sides is identical{proviso}");
    Error::input(message, "Name the commit that made the fix, and a file whose code it changed.")
}

impl Pair<'_> {
    fn new_path<'a>(&'a self, old: &'a str) -> &'a str {
        self.renames.get(old).map_or(old, String::as_str)
    }

    fn old_path<'a>(&'a self, new: &'a str) -> &'a str {
        self.renames.iter().find(|it| it.1 == new).map_or(new, |it| it.0.as_str())
    }

    fn blobs(&self, path: &str) -> (Option<&String>, Option<&String>) {
        (self.old.blobs.get(path), self.new.blobs.get(self.new_path(path)))
    }

    fn differs(&self, path: &str) -> bool {
        let (old, new) = self.blobs(path);
        old != new
    }

    fn is_on_both_sides(&self, path: &str) -> bool {
        matches!(self.blobs(path), (Some(_), Some(_)))
    }

    fn hunks(&self, path: &str) -> Result<Vec<Hunk>> {
        match self.blobs(path) {
            (Some(old), Some(new)) if old != new => self.repository.hunks(old, new),
            _ => Ok(Vec::new()),
        }
    }

    fn changed(&self, path: &str, hunks: &[Hunk]) -> (Vec<Lines>, Vec<Lines>) {
        place::changed(hunks, self.old.text(path), self.new.text(self.new_path(path)))
    }

    /// Whether the fix changed any code in these lines.
    fn changes(&self, path: &str, lines: Lines) -> bool {
        let hunks = self.hunks(path).unwrap_or_default();
        !hunks.is_empty()
            && self.changed(path, &hunks).0.iter().any(|it| place::overlap(*it, lines))
    }

    /// The source files that differ, by their old paths. Failing those, other files that ship.
    fn touched(&self) -> Vec<String> {
        let ships = shipped(&self.new.sources, &Settings::default());
        let new = self.new.blobs.keys().map(|it| self.old_path(it));
        let all: BTreeSet<&str> = self.old.blobs.keys().map(String::as_str).chain(new).collect();
        let touched = all.into_iter().filter(|it| self.differs(it) && ships(it) && !is_prose(it));
        let (code, other): (Vec<_>, Vec<_>) =
            touched.map(String::from).partition(|it| Language::of(it).is_some());
        if code.is_empty() { other } else { code }
    }

    /// The one with the most changed lines, of those in which a function changed if there are any.
    fn chief_file(&self, graph: &Graph, touched: &[String]) -> Result<String> {
        let mut ranked = Vec::new();
        for path in touched.iter().rev() {
            let (lines, _) = self.changed(path, &self.hunks(path)?);
            let size: u32 = lines.iter().map(|it| it.1 - it.0 + 1).sum();
            let in_function = lines.iter().any(|it| place::is_in_function(graph, path, *it));
            ranked.extend((size > 0).then_some(((in_function, size), path)));
        }
        ranked.into_iter().max_by_key(|it| it.0).map(|it| it.1.clone()).ok_or_else(|| {
            let why = "it changes no code in an existing source file, so the sides are identical";
            let remedy = "Name the commit that made the fix. Tests and documents count only if --file names one.";
            Error::input(format!("{:.10}: {why}", self.new.commit), remedy)
        })
    }

    fn check_syntax(&self, path: &str) -> Result<()> {
        for (snapshot, path) in [(&self.old, path), (&self.new, self.new_path(path))] {
            if let Some(why) = flaw(path, &snapshot.bytes(path)?) {
                let remedy = "Choose another commit, or another file with --file.";
                return Err(Error::input(format!("{why} (at {:.10})", snapshot.commit), remedy));
            }
        }
        Ok(())
    }

    /// The faulty lines, and what became of them.
    fn locate(
        &self,
        graph: &Graph,
        file: &str,
        hunks: &[Hunk],
        given: &[Lines],
    ) -> Result<(Vec<Lines>, Vec<Lines>)> {
        let length = self.old.text(file).lines().count() as u32;
        if let Some(lines) = given.iter().find(|it| it.0 > length) {
            let message = format!("{file}: no line {} at {:.10}", lines.0, self.old.commit);
            return Err(Error::input(message, "Count lines in the file as it was before the fix."));
        }
        let (replaced, mut safe_lines) = self.changed(file, hunks);
        let lines = match (given, &replaced[..]) {
            ([], []) => needs::users(graph, file, |file, lines| self.changes(file, lines)),
            ([], _) => return Ok((replaced, safe_lines)),
            _ => given.iter().map(|it| (it.0, it.1.min(length))).collect(),
        };
        if lines.is_empty() {
            return Err(identical(file, ""));
        }
        safe_lines.extend(lines.iter().map(|it| place::moved(hunks, *it)));
        Ok((place::merged(lines), place::merged(safe_lines)))
    }

    /// Whether another file gives a value that the fix changed, or a setting with a fallback.
    fn imports_default(&self, graph: &Graph, file: &str, needs: &Needs) -> bool {
        let is_default = |path: &str, lines: Lines| {
            let text = self.old.text(path).lines().take(lines.1 as usize);
            let text: Vec<_> = text.skip(lines.0 as usize - 1).collect();
            let is_value = !place::is_in_function(graph, path, lines);
            let is_export = text.iter().all(|it| it.contains("import ") || it.contains(" from "));
            FALLBACK.is_match(&text.join("\n"))
                || is_value && !is_export && self.changes(path, lines)
        };
        let mut others = needs.iter().filter(|it| it.0 != file);
        others.any(|(path, all)| all.iter().any(|lines| is_default(path, *lines)))
    }
}
