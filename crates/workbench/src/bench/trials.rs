//! Runs every detector on both sides of every cell.

use std::collections::BTreeMap;

use incisor_host::interrupt;
use incisor_model::bench::{CellVerdict, Trial};
use incisor_model::{Error, Finding, Result};
use incisor_scan::{Detection, Detector, Settings, State, Workers, catalog};

use super::Job;
use super::blind::{self, Disguise, Side};
use super::judge::{Judge, Sighting};

/// Each run's detection, by cell, side and the detector's id.
type Detections = BTreeMap<(usize, Side, String), Vec<Detection>>;

/// The trials of each cell.
pub fn run(job: &Job) -> Result<Vec<Vec<Trial>>> {
    let mut detections = Detections::new();
    round(job, &job.settings, &job.detectors, &mut detections)?;
    // A detector that asks its model only once is run again, each time with a roll of its own.
    for first_roll in 1..job.settings.rolls() {
        let is_short = |detector: &dyn Detector| {
            let mut own = detections.iter().filter(|((.., id), _)| *id == detector.about().id);
            detector.about().band.needs_model()
                && own.any(|(_, runs)| {
                    runs[0].state == State::Ran && rolls(runs) < job.settings.rolls()
                })
        };
        if !job.detectors.iter().any(|it| is_short(&**it)) {
            break;
        }
        let settings = Settings { first_roll, ..job.settings.clone() };
        let mut again = catalog(&job.collection.root, &settings)?;
        again.retain(|it| is_short(&**it));
        round(job, &settings, &again, &mut detections)?;
    }
    let trials_of = |(at, disguise): (usize, &Disguise)| {
        let judge = Judge::new(disguise.cell, &job.collection.taxonomy);
        let trials = job.detectors.iter().filter_map(|it| {
            let sides = Side::BOTH.map(|side| &detections[&(at, side, it.about().id.clone())][..]);
            trial(&**it, sides, &judge, disguise)
        });
        trials.collect()
    };
    Ok(job.disguises.iter().enumerate().map(trials_of).collect())
}

fn round(
    job: &Job,
    settings: &Settings,
    detectors: &[Box<dyn Detector>],
    all: &mut Detections,
) -> Result<()> {
    let detectors: Vec<_> = detectors.iter().map(|it| &**it).collect();
    let workers = Workers::new(&job.collection.root, settings);
    let sides = blind::shuffled(&job.disguises);
    let results = job.settings.client.each(&sides, |&(cell, side)| {
        let found = (!interrupt::requested()).then(|| {
            job.disguises[cell].lay_out(side).map(|it| workers.detect(&detectors, &it.sources))
        });
        (found.filter(|_| !interrupt::requested()))
            .unwrap_or_else(|| Err(Error::unmeasured("interrupted", "Run the command again.")))
    });
    for (&(cell, side), found) in sides.iter().zip(results) {
        for (detector, detection) in detectors.iter().zip(found?) {
            all.entry((cell, side, detector.about().id.clone())).or_default().push(detection);
        }
    }
    Ok(())
}

/// `None` if the detector does not apply to the cell's files.
fn trial(
    detector: &dyn Detector,
    [vulnerable, safe]: [&[Detection]; 2],
    judge: &Judge,
    disguise: &Disguise,
) -> Option<Trial> {
    let (about, states) = (detector.about(), || vulnerable.iter().chain(safe).map(|it| &it.state));
    states().find(|it| **it != State::NotApplicable)?;
    let mut trial = Trial {
        detector: about.id.clone(),
        band: about.band,
        relevant: detector.may_report_any_class() || judge.is_its_class(&about.class),
        rolls: rolls(vulnerable),
        runs: Vec::new(),
        reason: None,
        unreliable: false,
    };
    let faults = states().filter_map(|state| match state {
        State::Unreliable(why) => Some((true, why)),
        State::NotConfigured(why) => Some((false, why)),
        State::Ran | State::NotApplicable => None,
    });
    if let Some((unreliable, why)) = faults.max() {
        return Some(Trial { unreliable, reason: Some(why.clone()), rolls: 0, ..trial });
    }
    let sighting = |it: &Finding| Sighting {
        class: it.class.clone(),
        file: disguise.reveal(&it.file).into(),
        line: it.line,
        end_line: it.end_line,
        steps: it.path.iter().map(|it| (disguise.reveal(&it.file).into(), it.line)).collect(),
    };
    let seen = |it: &Detection| it.findings.iter().map(sighting).collect::<Vec<_>>();
    let runs = vulnerable.iter().zip(safe);
    trial.runs = runs.map(|(before, after)| judge.flags(&seen(before), &seen(after))).collect();
    if trial.verdict() == CellVerdict::Missed && !trial.runs[0].vulnerable {
        trial.reason = judge.near_miss(&seen(&vulnerable[0]));
    }
    Some(trial)
}

fn rolls(runs: &[Detection]) -> u32 {
    let own = |it: &Detection| it.details.get("rolls").and_then(|it| it.as_u64()).unwrap_or(1);
    runs.iter().map(own).sum::<u64>() as u32
}
