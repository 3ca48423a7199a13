//! The committed `mutation-accepted.json`: survivors that a team has chosen to live with.

use std::collections::HashMap;
use std::path::Path;

use incisor_model::{MutantResult, Report, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::document::Document;
use crate::gaps::mark_gaps;

pub const ACCEPTED_FILE: &str = "mutation-accepted.json";
const EQUIVALENT: &str = "equivalent";
const VERSION: u32 = 1;
const REMEDY: &str = r#"Write it like this: {"version": 1, "survivors": [{"id": "3f9a0c1d2e4b", "reason": "only a log message"}]}"#;

#[derive(Serialize, Deserialize)]
pub struct Accepted {
    version: u32,
    survivors: Vec<Survivor>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Survivor {
    id: String,
    reason: String,
    /// Whether it is equivalent, and what it is, for whoever reviews the file.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Accepted {
    /// Without a file, nothing is accepted.
    pub fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self { version: VERSION, survivors: Vec::new(), rest: Map::new() });
        }
        let document = Document::read(path, "a list of accepted survivors", REMEDY)?;
        let accepted: Self = document.json()?;
        if accepted.version != VERSION {
            return Err(document.malformed(&format!("this incisor reads version {VERSION}")));
        }
        match accepted.survivors.iter().find(|it| it.reason.trim().is_empty()) {
            Some(it) => Err(document.malformed(&format!("the reason for `{}` is empty", it.id))),
            None => Ok(accepted),
        }
    }

    pub fn has_equivalents(&self) -> bool {
        self.survivors.iter().any(Survivor::is_equivalent)
    }

    /// Marks the report's accepted survivors, takes the equivalent ones out of its score, and
    /// folds all that is still unnoticed into gaps.
    pub fn apply(&self, report: &mut Report) {
        self.mark(report);
        mark_gaps(report);
    }

    /// As much of that as a score needs.
    pub fn mark(&self, report: &mut Report) {
        let entries: HashMap<_, _> = self.survivors.iter().map(|it| (it.key(), it)).collect();
        report.restore_verdicts();
        for mutant in report.files.values_mut().flat_map(|file| &mut file.mutants) {
            mutant.accepted = None;
            match entries.get(&mutant.id).filter(|_| mutant.can_be_accepted()) {
                Some(it) if it.is_equivalent() => mutant.declare_equivalent(&it.reason),
                Some(it) => mutant.accepted = Some(it.reason.clone()),
                None => {}
            }
        }
    }

    /// An entry that is there already takes the new reason, and is equivalent only if that is said again.
    pub fn add(&mut self, mutants: &[(&str, &MutantResult)], reason: &str, is_equivalent: bool) {
        let known = self.survivors.iter().enumerate().map(|(at, it)| (it.key(), at));
        let mut known: HashMap<_, _> = known.collect();
        for &(path, mutant) in mutants {
            let at = *known.entry(mutant.id.clone()).or_insert_with(|| {
                self.survivors.push(Survivor::new(path, mutant));
                self.survivors.len() - 1
            });
            let entry = &mut self.survivors[at];
            entry.reason = reason.trim().into();
            if is_equivalent {
                entry.rest.insert(EQUIVALENT.into(), true.into());
            } else if entry.is_equivalent() {
                entry.rest.retain(|key, _| key != EQUIVALENT);
            }
        }
    }

    /// Takes out those that a test now kills and, given a whole run, those that no longer exist.
    /// Returns how many.
    pub fn prune(&mut self, report: &Report) -> usize {
        let statuses: HashMap<_, _> = report.mutants().map(|(_, it)| (&it.id, it.status)).collect();
        let (before, is_whole) = (self.survivors.len(), report.incisor.covers_everything());
        self.survivors
            .retain(|it| statuses.get(&it.key()).map_or(!is_whole, |it| !it.is_detected()));
        before - self.survivors.len()
    }
}

impl Survivor {
    fn new(path: &str, mutant: &MutantResult) -> Self {
        let (item, operator) = (mutant.item.as_str(), mutant.mutator_name.as_str());
        let replacement = mutant.replacement.as_str();
        let facts =
            [("file", path), ("item", item), ("operator", operator), ("replacement", replacement)];
        let rest = facts.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        Self { id: mutant.id.clone(), reason: String::new(), rest }
    }

    fn is_equivalent(&self) -> bool {
        self.rest.get(EQUIVALENT) == Some(&Value::Bool(true))
    }

    fn key(&self) -> String {
        self.id.trim().to_ascii_lowercase()
    }
}
