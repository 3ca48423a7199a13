//! What `incisor bench` measured, as it is printed and stored, and the gate on it.

mod figures;
mod inventory;
mod scored;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Band, Gate, Outcome, counted};
pub use figures::{Basis, Figure, Share};
pub use inventory::{CellEntry, ClassEntry, Coverage, Inventory, Standing, WeaknessEntry};
pub use scored::{Scored, ScoredCell};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bench {
    pub format_version: u32,
    pub detectors: Vec<Entrant>,
    pub cells: Vec<CellResult>,
    pub figures: Vec<Figure>,
    /// The cells for which the orchestrated band's requests hold all that is needed.
    pub delivery: BTreeMap<Origin, Share>,
    /// Ids of classes, then weaknesses of the Top 25 as `CWE-787`.
    pub blind_spots: Vec<String>,
    /// How many catches of the baseline were made again. `None` without a baseline.
    pub held: Option<usize>,
    /// Catches of the baseline that are no more.
    pub lost: Vec<Catch>,
    /// Required cells that were measured and not caught.
    pub missing_required: Vec<String>,
    /// With any, the bench cannot pass.
    pub unmeasured: Vec<String>,
    pub notes: Vec<String>,
}

/// A detector that took part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrant {
    pub id: String,
    pub band: Band,
    pub class: String,
    /// Changes with its definition.
    pub digest: String,
}

/// Figures from the two are never mixed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Real,
    Synthetic,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CellResult {
    pub id: String,
    pub class: String,
    pub origin: Origin,
    /// Changes with its files and its label.
    pub digest: String,
    pub verdict: CellVerdict,
    /// Ids of detectors.
    pub caught_by: Vec<String>,
    /// One for each detector that applies to the cell's files.
    pub trials: Vec<Trial>,
    /// What the orchestrated band's requests leave out. Empty if they hold all that is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undelivered: Option<Vec<String>>,
}

/// From the least to the most telling: several detectors together have the greatest of theirs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CellVerdict {
    Missed,
    /// The fixed side was flagged, and the defect was not.
    SafeSideOnly,
    BothSides,
    NotMeasured,
    Caught,
}

/// One detector on both sides of one cell.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    pub detector: String,
    pub band: Band,
    /// Whether it can report the cell's class at all.
    pub relevant: bool,
    /// How often a model was asked the same thing, over all the runs.
    pub rolls: u32,
    /// Empty if it was not measured.
    pub runs: Vec<Flags>,
    /// Why it was not measured, or how it came close.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// It was not measured because it failed, rather than for want of configuration.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unreliable: bool,
}

/// Which sides of a cell one run flagged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    pub vulnerable: bool,
    pub safe: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Catch {
    pub cell: String,
    pub detector: String,
    pub band: Band,
    /// The cell's folder of cells, from the project's root, or `built-in`.
    pub corpus: String,
}

impl Origin {
    pub const ALL: [Self; 2] = [Self::Real, Self::Synthetic];
}

impl Flags {
    pub fn verdict(self) -> CellVerdict {
        match (self.vulnerable, self.safe) {
            (true, false) => CellVerdict::Caught,
            (true, true) => CellVerdict::BothSides,
            (false, true) => CellVerdict::SafeSideOnly,
            (false, false) => CellVerdict::Missed,
        }
    }
}

impl Trial {
    /// That of most of its runs. With no majority, it is a miss.
    pub fn verdict(&self) -> CellVerdict {
        let verdicts = || self.runs.iter().map(|it| it.verdict());
        let is_usual =
            |one: &CellVerdict| 2 * verdicts().filter(|it| it == one).count() > self.runs.len();
        let otherwise =
            if self.runs.is_empty() { CellVerdict::NotMeasured } else { CellVerdict::Missed };
        verdicts().find(is_usual).unwrap_or(otherwise)
    }
}

impl CellResult {
    /// What the chosen trials say together. A miss needs every one that could have caught it.
    pub fn verdict_of(&self, chosen: impl Fn(&Trial) -> bool) -> CellVerdict {
        let counts = |it: &&Trial| chosen(it) && (it.relevant || !it.runs.is_empty());
        self.trials
            .iter()
            .filter(counts)
            .map(Trial::verdict)
            .max()
            .unwrap_or(CellVerdict::NotMeasured)
    }

    /// Sets what follows from the trials. A band that was not configured took no part.
    pub fn settle(&mut self) {
        self.trials.sort_by(|a, b| a.detector.cmp(&b.detector));
        let verdicts = Band::ALL.into_iter().filter_map(|band| {
            let verdict = self.verdict_of(|it| it.band == band);
            let failed =
                self.trials.iter().any(|it| it.band == band && it.unreliable && it.relevant);
            (verdict != CellVerdict::NotMeasured || failed).then_some(verdict)
        });
        self.verdict = verdicts.max().unwrap_or(CellVerdict::NotMeasured);
        let catches = self.trials.iter().filter(|it| it.verdict() == CellVerdict::Caught);
        self.caught_by = catches.map(|it| it.detector.clone()).collect();
    }
}

impl Bench {
    pub const FORMAT_VERSION: u32 = 1;
    /// In the folder of a run's output.
    pub const FILE: &str = "bench.json";

    /// Whether the class has cells, and every one of them is caught.
    pub fn catches_class(&self, class: &str) -> bool {
        let mut cells =
            self.cells.iter().filter(|it| it.class.eq_ignore_ascii_case(class)).peekable();
        cells.peek().is_some() && cells.all(|it| it.verdict == CellVerdict::Caught)
    }

    /// Works out the figures from the cells.
    pub fn tally(&mut self) {
        self.figures = Figure::all(&self.cells, &self.detectors);
        self.delivery.clear();
        for cell in &self.cells {
            if let Some(gaps) = &cell.undelivered {
                let share = self.delivery.entry(cell.origin).or_default();
                share.count += usize::from(gaps.is_empty());
                share.of += 1;
            }
        }
    }

    /// Makes the gate ask that these cells be caught.
    pub fn require(&mut self, ids: &[String]) {
        for cell in self.cells.iter().filter(|it| ids.contains(&it.id)) {
            match cell.verdict {
                CellVerdict::Caught => {}
                CellVerdict::NotMeasured => {
                    self.unmeasured.push(format!("the required cell {} was not measured", cell.id));
                }
                _ => self.missing_required.push(cell.id.clone()),
            }
        }
    }

    pub fn gate(&self) -> Gate {
        let mut gate = Gate { outcome: Outcome::Pass, reasons: Vec::new() };
        match self.lost.len() {
            0 => {}
            1 => gate.note(Outcome::GateFailed, "1 catch of the baseline is lost".into()),
            n => gate.note(Outcome::GateFailed, format!("{n} catches of the baseline are lost")),
        }
        note_missing(&mut gate, &self.missing_required);
        for reason in &self.unmeasured {
            gate.note(Outcome::NotMeasured, reason.clone());
        }
        if gate.outcome == Outcome::Pass {
            let reason = match self.held {
                Some(held) => format!("no catch of the baseline is lost, of {held} checked"),
                None => "there is no baseline, and no required cell was missed".into(),
            };
            gate.note(Outcome::Pass, reason);
        }
        gate
    }
}

fn note_missing(gate: &mut Gate, ids: &[String]) {
    if !ids.is_empty() {
        let cells = counted(ids.len() as u64, "required cell");
        gate.note(Outcome::GateFailed, format!("{cells} not caught: {}", ids.join(", ")));
    }
}
