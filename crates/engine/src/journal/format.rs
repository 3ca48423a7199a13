//! The journal's file: a header, then one JSON line for each thing learned, each with a checksum.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;

use incisor_model::{Evidence, Status};
use serde::{Deserialize, Serialize};

use super::basis::{Basis, Bodies};
use super::shape::Shapes;

const VERSION: u32 = 1;
const CHECKSUM_DIGITS: usize = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Header {
    /// Stands for all that every verdict depends on: incisor, settings, environment, dependencies.
    pub key: String,
    /// A digest of each file of the tree.
    pub files: BTreeMap<String, String>,
    /// Where the tree was.
    #[serde(default)]
    pub root: String,
    /// From the tree's root to the project's.
    pub project: String,
}

impl Header {
    /// A path from the project's root, as `files` has it.
    pub fn in_tree(&self, path: &str) -> String {
        Path::new(&self.project).join(path).to_string_lossy().into_owned()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line {
    Version(u32),
    Header(Header),
    Shapes(Shapes),
    /// The function bodies of which some run could see each call.
    Probed {
        name: String,
        bodies: Bodies,
    },
    /// For a mutant whose verdict has gone.
    Killer {
        id: String,
        killer: LastKiller,
    },
    /// `always` holds endings of paths that count as read, whether or not they are opened.
    Group {
        group: String,
        always: Vec<String>,
    },
    Reads {
        group: String,
        suite: Option<String>,
        files: Vec<String>,
    },
    /// Tests are numbered in the order of these lines.
    Test {
        file: String,
        name: String,
    },
    Flaky {
        group: String,
        test: u32,
    },
    /// Paths outside the tree, each with its stamp, or with none if it can never be relied on.
    Outside {
        group: String,
        stamps: BTreeMap<String, Option<String>>,
    },
    /// How many tests a suite has, or the whole project. Another number voids what they decided.
    Count {
        group: String,
        suite: Option<String>,
        tests: u32,
    },
    /// A pending one takes an earlier one back.
    Verdict(Entry),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LastKiller {
    pub test: u32,
    pub runs_ago: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Standing {
    Settled,
    /// Its own suites are unchanged, but others have changed since.
    Provisional,
    /// A kill whose suite has changed, but not in what the kill rests on.
    OnItsBasis,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    pub key: String,
    /// The mutant's.
    #[serde(default)]
    pub id: String,
    pub group: String,
    /// From the project's root.
    pub file: String,
    pub standing: Standing,
    pub status: Status,
    pub reason: Option<String>,
    pub killed_by: Option<u32>,
    pub covered_by: Vec<u32>,
    pub tests_completed: Option<u32>,
    pub ms: u64,
    pub evidence: Evidence,
    /// The suites that decided it, where they alone did.
    pub suites: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

impl Entry {
    fn rests_on(&self, suite: Option<&String>) -> bool {
        match self.standing {
            Standing::Settled => true,
            Standing::Provisional => suite.is_some_and(|it| self.suites.contains(it)),
            Standing::OnItsBasis => false,
        }
    }
}

/// What one project's tests have read, with any mutant or none.
#[derive(Debug, Default)]
pub(super) struct Group {
    pub always: Vec<String>,
    pub shared: BTreeSet<String>,
    pub modules: BTreeMap<String, BTreeSet<String>>,
    pub flaky: BTreeSet<u32>,
    pub outside: BTreeMap<String, Option<String>>,
    pub counts: BTreeMap<Option<String>, u32>,
}

impl Group {
    pub fn reads_of(&self, suite: Option<&str>) -> Option<&BTreeSet<String>> {
        suite.map_or(Some(&self.shared), |suite| self.modules.get(suite))
    }
}

#[derive(Debug, Default)]
pub(super) struct Contents {
    pub header: Header,
    pub groups: BTreeMap<String, Group>,
    pub tests: Vec<(String, String)>,
    pub entries: HashMap<String, Entry>,
    pub shapes: Shapes,
    pub probed: HashMap<String, Bodies>,
    /// By the mutant's id.
    pub killers: HashMap<String, LastKiller>,
}

impl Contents {
    /// False for a line that names a test or a project which no earlier line has introduced.
    pub fn take_in(&mut self, line: Line) -> bool {
        let is_known = |test: &u32| (*test as usize) < self.tests.len();
        match line {
            Line::Version(_) => {}
            Line::Header(header) => self.header = header,
            Line::Shapes(shapes) => self.shapes = shapes,
            Line::Probed { name, bodies } => drop(self.probed.insert(name, bodies)),
            Line::Killer { killer, .. } if !is_known(&killer.test) => return false,
            Line::Killer { id, killer } => drop(self.killers.insert(id, killer)),
            Line::Group { group, always } => self.groups.entry(group).or_default().always = always,
            Line::Test { file, name } => self.tests.push((file, name)),
            Line::Reads { group, suite, files } => {
                let Some(group) = self.groups.get_mut(&group) else { return false };
                match suite {
                    Some(suite) => group.modules.entry(suite).or_default().extend(files),
                    None => group.shared.extend(files),
                }
            }
            Line::Flaky { group, test } => match self.groups.get_mut(&group) {
                Some(group) if is_known(&test) => drop(group.flaky.insert(test)),
                _ => return false,
            },
            Line::Outside { group, stamps } => match self.groups.get_mut(&group) {
                Some(group) => group.outside.extend(stamps),
                None => return false,
            },
            Line::Count { group: name, suite, tests } => {
                let Some(group) = self.groups.get_mut(&name) else { return false };
                if group.counts.insert(suite.clone(), tests).is_some_and(|it| it != tests) {
                    self.entries.retain(|_, it| it.group != name || !it.rests_on(suite.as_ref()));
                }
            }
            Line::Verdict(entry) if entry.status == Status::Pending => {
                self.entries.remove(&entry.key);
            }
            Line::Verdict(entry) => {
                let mut tests = entry.killed_by.iter().chain(&entry.covered_by);
                if !(tests.all(is_known) && self.groups.contains_key(&entry.group)) {
                    return false;
                }
                self.entries.insert(entry.key.clone(), entry);
            }
        }
        true
    }
}

/// `Err` completes "The journal ...".
pub(super) fn read(path: &Path) -> Result<Option<Contents>, String> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| format!("cannot be read: {error}"))?,
    };
    let mut contents = Contents::default();
    for (at, text) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
        match parse(text.trim_ascii_end()) {
            Some(Line::Version(version)) if version != VERSION => {
                return Err(format!("has format {version}, and this incisor reads {VERSION}"));
            }
            Some(line) => {
                if !contents.take_in(line) {
                    return Err(format!("lacks lines that line {} rests on", at + 1));
                }
            }
            // A run that was killed may have left half a line.
            None if at > 1 && !text.ends_with(b"\n") && text.starts_with(b"[") => break,
            None => return Err(format!("is damaged at line {}", at + 1)),
        }
    }
    Ok(Some(contents))
}

pub(super) fn write(contents: &Contents) -> Vec<u8> {
    let mut lines = vec![Line::Version(VERSION), Line::Header(contents.header.clone())];
    let test =
        |(file, name): &(String, String)| Line::Test { file: file.clone(), name: name.clone() };
    lines.extend(contents.tests.iter().map(test));
    lines.push(Line::Shapes(contents.shapes.clone()));
    let probed = contents.probed.clone().into_iter();
    lines.extend(probed.map(|(name, bodies)| Line::Probed { name, bodies }));
    let judged: HashSet<&String> = contents.entries.values().map(|entry| &entry.id).collect();
    let killers = contents.killers.iter().filter(|(id, _)| !judged.contains(id));
    lines.extend(killers.map(|(id, &killer)| Line::Killer { id: id.clone(), killer }));
    for (name, group) in &contents.groups {
        lines.push(Line::Group { group: name.clone(), always: group.always.clone() });
        let modules = group.modules.iter().map(|(suite, files)| (Some(suite.clone()), files));
        for (suite, files) in modules.chain([(None, &group.shared)]) {
            let files = files.iter().cloned().collect();
            lines.push(Line::Reads { group: name.clone(), suite, files });
        }
        lines.extend(group.flaky.iter().map(|&test| Line::Flaky { group: name.clone(), test }));
        lines.push(Line::Outside { group: name.clone(), stamps: group.outside.clone() });
        for (suite, &tests) in &group.counts {
            lines.push(Line::Count { group: name.clone(), suite: suite.clone(), tests });
        }
    }
    let verdicts = contents.entries.values().cloned().map(Line::Verdict);
    lines.into_iter().chain(verdicts).flat_map(|it| line(&it)).collect()
}

/// `["CHECKSUM",LINE]`
pub(super) fn line(line: &Line) -> Vec<u8> {
    let json = serde_json::to_string(line).expect("a line has only text for keys");
    format!("[\"{}\",{json}]\n", checksum(json.as_bytes())).into_bytes()
}

fn parse(text: &[u8]) -> Option<Line> {
    let (sum, rest) = text.strip_prefix(b"[\"")?.split_at_checked(CHECKSUM_DIGITS)?;
    let json = rest.strip_prefix(b"\",")?.strip_suffix(b"]")?;
    (sum == checksum(json).as_bytes()).then(|| serde_json::from_slice(json).ok())?
}

fn checksum(json: &[u8]) -> String {
    blake3::hash(json).to_hex()[..CHECKSUM_DIGITS].to_owned()
}
