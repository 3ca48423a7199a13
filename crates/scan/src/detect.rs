//! Runs detectors in this process, and keeps excluded files from those that ask a model.

use incisor_model::counted;
use serde_json::Value;

use crate::{Detection, Detector, Sources, State, flows, rules};

/// One detection for each detector, in their order.
pub fn detect(detectors: &[&dyn Detector], sources: &Sources) -> Vec<Detection> {
    let rules: Vec<_> = detectors.iter().filter_map(|it| it.rules()).collect();
    let flows: Vec<_> = detectors.iter().filter_map(|it| it.flows()).collect();
    let shared = [rules::run(&rules, sources), flows::run(&flows, sources)];
    in_order(detectors, shared, |detector| run_one(detector, sources))
}

/// Rules share the parsing of each file, and flows share one analysis.
pub fn shared_pass(detector: &dyn Detector) -> Option<usize> {
    detector.rules().map(|_| 0).or(detector.flows().map(|_| 1))
}

/// Takes each detector's detection from its shared pass, or else runs it `alone`.
pub fn in_order(
    detectors: &[&dyn Detector],
    shared: [Vec<Detection>; 2],
    mut alone: impl FnMut(&dyn Detector) -> Detection,
) -> Vec<Detection> {
    let mut shared = shared.map(Vec::into_iter);
    let detection = |detector: &&dyn Detector| {
        let done = shared_pass(*detector).and_then(|pass| shared[pass].next());
        done.unwrap_or_else(|| alone(*detector))
    };
    detectors.iter().map(detection).collect()
}

fn run_one(detector: &dyn Detector, sources: &Sources) -> Detection {
    let files = sources.matching(&detector.about().files);
    let withheld = files.iter().filter(|it| !may_read(detector, sources, it)).count() as u64;
    if withheld == 0 {
        return detector.run(sources);
    }
    let mut detection = detector.run(&sources.narrowed(|it| may_read(detector, sources, it)));
    let note = format!("{} not sent to the model", counted(withheld, "excluded file"));
    match detection.state {
        State::NotApplicable => detection.state = State::NotConfigured(note),
        State::NotConfigured(_) => {}
        State::Ran | State::Unreliable(_) => detection.notes.push(note),
    }
    detection
}

/// An excluded file can be in scope, as when the user names it, but never for a model.
pub fn may_read(detector: &dyn Detector, sources: &Sources, path: &str) -> bool {
    !detector.about().band.needs_model() || !sources.is_withheld(path)
}

/// Every request that a run would send to a model.
pub fn requests_of(detectors: &[Box<dyn Detector>], sources: &Sources) -> Vec<Value> {
    let mut all = Vec::new();
    for detector in detectors {
        for mut request in
            detector.requests(&sources.narrowed(|it| may_read(&**detector, sources, it)))
        {
            if let Value::Object(fields) = &mut request {
                fields.shift_insert(0, "detector".into(), detector.about().id.clone().into());
            }
            all.push(request);
        }
    }
    all
}
