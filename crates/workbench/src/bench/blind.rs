//! Shows a detector one side of a cell as a project like any other.

use std::collections::{BTreeMap, BTreeSet};

use incisor_model::Result;
use incisor_scan::{Sources, lay_out};
use incisor_syntax::words;
use tempfile::TempDir;

use crate::cells::{Cell, LABEL_FILE, Side as Files};

/// In a name, each of these hints at the side or at the answer.
const TELLING: &str = "vuln vulns vulnerable vulnerability safe unsafe secure insecure fix fixed \
    patched unpatched good bad buggy exploit cve cwe ghsa sqli xss ssrf idor traversal pollution";
/// The only entry of each temporary folder, so that a side has no neighbours.
const PROJECT: &str = "project";
/// A shorter id or explanation can be in code by chance.
const SHORTEST_LEAK: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Vulnerable,
    Safe,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Vulnerable, Self::Safe];

    pub fn of(self, cell: &Cell) -> &Files {
        match self {
            Self::Vulnerable => &cell.vuln,
            Self::Safe => &cell.safe,
        }
    }
}

pub struct Disguise<'a> {
    pub cell: &'a Cell,
    /// The path that a detector sees, by the cell's own. Both sides share it.
    shown: BTreeMap<&'a str, String>,
    /// Telling names that the code itself refers to.
    kept: BTreeSet<&'a str>,
}

/// It is on disk for as long as this lives.
pub struct LaidOut {
    pub sources: Sources,
    _folder: TempDir,
}

impl<'a> Disguise<'a> {
    pub fn of(cell: &'a Cell) -> Self {
        let paths = cell.vuln.keys().chain(cell.safe.keys()).map(String::as_str);
        let paths: BTreeSet<_> =
            paths.filter(|it| it.rsplit('/').next() != Some(LABEL_FILE)).collect();
        let stems: BTreeSet<_> =
            paths.iter().flat_map(|it| it.split('/')).map(|it| split(it).0).collect();
        let (kept, telling): (BTreeSet<_>, BTreeSet<_>) = (stems.iter().copied())
            .filter(|stem| is_telling(stem, cell))
            .partition(|stem| paths.len() > 1 && is_referred_to(stem, cell));
        let unused = (1..).map(|it| format!("part{it}")).filter(|it| !stems.contains(it.as_str()));
        let neutral: BTreeMap<_, _> = telling.into_iter().zip(unused).collect();
        let rename = |name: &str| {
            let (stem, extension) = split(name);
            neutral.get(stem).map_or(name.to_owned(), |it| format!("{it}{extension}"))
        };
        let disguised = |path: &str| path.split('/').map(rename).collect::<Vec<_>>().join("/");
        Self { cell, shown: paths.into_iter().map(|it| (it, disguised(it))).collect(), kept }
    }

    pub fn lay_out(&self, side: Side) -> Result<LaidOut> {
        let manifest = self.manifest(side);
        let more = manifest.iter().map(|(path, text)| (*path, text.as_bytes()));
        let files = self.files(side).chain(more);
        let files = Vec::from_iter(files.map(|(it, bytes)| (format!("{PROJECT}/{it}"), bytes)));
        let folder = lay_out(files.iter().map(|(path, bytes)| (path.as_str(), bytes)))?;
        let scope = self.files(side).map(|(path, _)| path.to_owned()).collect();
        let others = Vec::from_iter(manifest.map(|(path, _)| path.to_owned()));
        let sources = Sources::new(&folder.path().join(PROJECT), others, scope).into_excerpt();
        Ok(LaidOut { sources, _folder: folder })
    }

    /// What makes a side a library, if the cell came from one and has no such file of its own.
    fn manifest(&self, side: Side) -> Option<(&'static str, String)> {
        let label = &self.cell.canonical;
        let file = self.shown.get(&*label.file).filter(|_| label.library)?;
        let manifest = match file.ends_with(".py") {
            true => ("setup.py", String::new()),
            false => {
                ("package.json", serde_json::json!({ "name": PROJECT, "main": file }).to_string())
            }
        };
        self.files(side).all(|(path, _)| path != manifest.0).then_some(manifest)
    }

    /// The cell's own path for one that a detector saw.
    pub fn reveal<'s>(&'s self, shown: &'s str) -> &'s str {
        self.shown.iter().find(|(_, it)| *it == shown).map_or(shown, |(own, _)| own)
    }

    /// What the code itself gives away. Detectors get it byte for byte, so it cannot be hidden.
    pub fn leak(&self) -> Option<String> {
        let label = &self.cell.canonical;
        let is_in_code = |text: &str| {
            text.len() >= SHORTEST_LEAK && texts(self.cell).any(|code| code.contains(text))
        };
        let what = match self.kept.first() {
            Some(name) => format!("imports the telling name `{name}`"),
            None if is_in_code(&label.id) => "holds its id".into(),
            None if is_in_code(&label.why) => "holds its explanation".into(),
            None => return None,
        };
        Some(format!("the cell {} is not wholly blind: its code {what}", label.id))
    }

    fn files(&self, side: Side) -> impl Iterator<Item = (&str, &[u8])> {
        let files = side.of(self.cell).iter();
        files.filter_map(|(path, bytes)| Some((self.shown.get(&**path)?.as_str(), &bytes[..])))
    }
}

/// Every side of every cell, in the order of their contents' hashes: a side's turn tells nothing.
pub fn shuffled(disguises: &[Disguise]) -> Vec<(usize, Side)> {
    let mut all: Vec<_> =
        (0..disguises.len()).flat_map(|at| Side::BOTH.map(|it| (at, it))).collect();
    all.sort_by_cached_key(|&(at, side)| {
        let mut hasher = blake3::Hasher::new();
        for (_, bytes) in disguises[at].files(side) {
            hasher.update(bytes);
        }
        *hasher.finalize().as_bytes()
    });
    all
}

/// The stem, and the extension with its dot.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').filter(|&at| at > 0).unwrap_or(name.len()))
}

fn is_telling(stem: &str, cell: &Cell) -> bool {
    let own = words(stem);
    let holds = |part: &str| {
        let part = words(part);
        !part.is_empty() && own.windows(part.len()).any(|it| it == part)
    };
    TELLING.split_ascii_whitespace().chain([&*cell.canonical.id, &cell.canonical.class]).any(holds)
}

/// Whether renaming could break an import, or a path in a manifest.
fn is_referred_to(stem: &str, cell: &Cell) -> bool {
    let is_in = |line: &str| {
        let is_import =
            ["import ", "from ", "mod "].iter().any(|it| line.trim_start().starts_with(it));
        line.match_indices(stem).any(|(at, _)| {
            let (before, after) = (&line[..at], &line[at + stem.len()..]);
            let goes_on = |it: char| it.is_alphanumeric() || "_-".contains(it);
            let is_path = before.ends_with('/') && !before.ends_with("//")
                || before.ends_with(['"', '\'']) && after.starts_with(['/', '.']);
            !before.ends_with(goes_on) && !after.starts_with(goes_on) && (is_import || is_path)
        })
    };
    texts(cell).any(|text| text.lines().any(is_in))
}

fn texts(cell: &Cell) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    cell.vuln.values().chain(cell.safe.values()).map(|it| String::from_utf8_lossy(it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::judge::tests::cell;

    fn shown(files: &[(&str, &str)]) -> (Vec<String>, Option<String>) {
        let cell = cell(serde_json::json!({"id": "login-race"}), files, files);
        let disguise = Disguise::of(&cell);
        let paths: Vec<_> = disguise.files(Side::Safe).map(|(it, _)| it.to_owned()).collect();
        assert!(paths.iter().all(|it| cell.safe.contains_key(disguise.reveal(it))));
        (paths, disguise.leak())
    }

    #[test]
    fn telling_names_are_replaced_and_others_stay() {
        for (own, neutral) in [
            ("src/login.ts", "src/login.ts"),
            ("src/loginVulnerable.ts", "src/part1.ts"),
            ("corpus/Login_Race/vuln.py", "corpus/part1/part2.py"),
            ("part1/s4-case.js", "part1/part2.js"),
            ("CVE-2020-1/next.config.js", "part1/next.config.js"),
        ] {
            assert_eq!(shown(&[(own, "")]), (vec![neutral.to_owned()], None));
        }
        assert_eq!(shown(&[("a.js", ""), ("canonical.json", "")]).0, ["a.js"]);
    }

    #[test]
    fn what_the_code_itself_tells_stays_and_is_reported() {
        let (paths, leak) = shown(&[("a.js", "require('./safe-url')"), ("safe-url.js", "")]);
        assert_eq!(paths, ["a.js", "safe-url.js"]);
        assert!(leak.unwrap().contains("`safe-url`"));
        assert!(shown(&[("a.js", "// login-race")]).1.unwrap().contains("holds its id"));
    }
}
