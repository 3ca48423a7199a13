//! The committed list of catches, so that losing one fails.

use std::path::Path;

use incisor_model::bench::{Bench, Catch, CellVerdict};
use incisor_model::{Result, counted};
use incisor_scan::stored::Format;
use serde::{Deserialize, Serialize};

use super::Job;

const FORMAT: Format = Format {
    what: "a baseline of incisor bench",
    remedy: "Correct it, or delete it and run `incisor bench --write-baseline`.",
    version: 1,
};

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    pub catches: Vec<Catch>,
}

/// What a run says of a recorded catch.
#[derive(PartialEq)]
enum Fate {
    Held,
    Lost,
    /// Its detector was unreliable or not configured.
    Unknown,
    /// The user asked for another band, detector or corpus.
    LeftOut,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        FORMAT.read(path)
    }

    /// Today's catches, and those of `earlier` that this run says nothing of.
    pub fn of(job: &Job, bench: &Bench, earlier: Option<Self>) -> Self {
        let mut catches = earlier.map(|it| it.catches).unwrap_or_default();
        catches.retain(|it| matches!(fate(it, job, bench), Fate::Unknown | Fate::LeftOut));
        for cell in &bench.cells {
            let trials = cell.trials.iter().filter(|it| it.verdict() == CellVerdict::Caught);
            catches.extend(trials.map(|it| Catch {
                cell: cell.id.clone(),
                detector: it.detector.clone(),
                band: it.band,
                corpus: job.collection.corpus_of(&cell.id).unwrap_or_default().into(),
            }));
        }
        catches.sort();
        Self { version: FORMAT.version, catches }
    }

    pub fn apply(&self, job: &Job, bench: &mut Bench) {
        let with = |due: Fate| -> Vec<Catch> {
            self.catches.iter().filter(|it| fate(it, job, bench) == due).cloned().collect()
        };
        let [held, lost, unknown, left_out] =
            [Fate::Held, Fate::Lost, Fate::Unknown, Fate::LeftOut].map(with);
        let share = |some: &[Catch]| {
            format!("{} of the baseline's {} catches", some.len(), self.catches.len())
        };
        if !unknown.is_empty() {
            bench.unmeasured.push(format!("{} could not be checked", share(&unknown)));
        }
        if !left_out.is_empty() {
            bench.notes.push(format!("{} were left out of this run", share(&left_out)));
        }
        let is_new = |it: &&_| held.iter().all(|known| known.cell != *it);
        let caught = bench.cells.iter().filter(|it| it.verdict == CellVerdict::Caught);
        if let new @ 1.. = caught.map(|it| it.id.as_str()).filter(is_new).count() {
            let cells = counted(new as u64, "caught cell");
            bench
                .notes
                .push(format!("the baseline lacks {cells}; record them with --write-baseline"));
        }
        bench.lost = lost;
        bench.held = Some(held.len());
    }
}

/// Deleting or disabling a detector loses its catches, and deleting a cell loses that cell's.
fn fate(catch: &Catch, job: &Job, bench: &Bench) -> Fate {
    let cell = bench.cells.iter().find(|it| it.id == catch.cell);
    let trial = cell.and_then(|it| it.trials.iter().find(|it| it.detector == catch.detector));
    let is_about_it = cell.is_some() || job.collection.includes(&catch.corpus);
    match trial.map(|it| it.verdict()) {
        Some(CellVerdict::Caught) => Fate::Held,
        Some(CellVerdict::NotMeasured) => Fate::Unknown,
        None if !is_about_it || !job.settings.asks_for(&catch.detector, catch.band) => {
            Fate::LeftOut
        }
        _ => Fate::Lost,
    }
}
