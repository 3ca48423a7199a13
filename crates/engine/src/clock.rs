//! Charges every moment of a run to one stage.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use incisor_host::lock;
use incisor_model::{Cost, Stage, Status, Timings};

/// Workers judge mutants of all kinds at once, so this stage is split when the run is over.
pub(crate) const JUDGING: Stage = Stage::Others;

pub struct Clock(Mutex<Ledger>);

struct Ledger {
    current: (Stage, Instant),
    elapsed: BTreeMap<Stage, Duration>,
    /// The workers' time, and the number of mutants.
    verdicts: BTreeMap<Stage, (Duration, u64)>,
    needed: Option<Duration>,
}

impl Clock {
    pub fn start() -> Self {
        Self(Mutex::new(Ledger {
            current: (Stage::TreeCheck, Instant::now()),
            elapsed: BTreeMap::new(),
            verdicts: BTreeMap::new(),
            needed: None,
        }))
    }

    /// Returns the stage that ends.
    pub fn enter(&self, stage: Stage) -> Stage {
        let ledger = &mut *lock(&self.0);
        let (ended, began) = std::mem::replace(&mut ledger.current, (stage, Instant::now()));
        *ledger.elapsed.entry(ended).or_default() += began.elapsed();
        ended
    }

    pub fn judged(&self, status: Status, took: Duration) {
        let stage = match status {
            Status::Killed => Stage::Killed,
            Status::Survived => Stage::Survivors,
            Status::Timeout => Stage::Timeouts,
            _ => Stage::Others,
        };
        let ledger = &mut *lock(&self.0);
        let (time, count) = ledger.verdicts.entry(stage).or_default();
        (*time, *count) = (*time + took, *count + 1);
    }

    /// Adds time that no tool could have saved to the floor.
    pub fn needed(&self, time: Duration) {
        *lock(&self.0).needed.get_or_insert_default() += time;
    }

    pub fn timings(&self) -> Timings {
        self.enter(Stage::TreeCheck);
        let Ledger { elapsed, verdicts, needed, .. } = &*lock(&self.0);
        let ms = |time: Duration| time.as_millis() as u64;
        let phases = elapsed.iter().filter(|(stage, _)| **stage != JUDGING);
        let phases = phases.map(|(&stage, &time)| Cost { stage, ms: ms(time), mutants: None });
        let judging = elapsed.get(&JUDGING).copied().unwrap_or_default();
        let worked: Duration = verdicts.values().map(|(time, _)| *time).sum();
        let share = |time: Duration| time.div_duration_f64(worked.max(Duration::from_nanos(1)));
        let kinds = verdicts.iter().map(|(&stage, &(time, count))| Cost {
            stage,
            ms: ms(judging.mul_f64(share(time))),
            mutants: Some(count),
        });
        Timings { stages: phases.chain(kinds).collect(), floor_ms: needed.map(ms) }
    }
}
