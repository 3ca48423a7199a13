//! The page of built-in detectors, from the catalog that a scan runs, and of the classes of defect.

use incisor_scan::{Detector, Sample, Settings, built_in};

use super::table;

const INTRODUCTION: &str = "\
# Built-in detectors and classes

These are the detectors that [`incisor scan`](../scan/scanning.md) comes with. Use an id with
`--detector`, with `disable` under `[scan]`, or in an `incisor: allow` comment. A detector outside the
`deterministic` band runs only if you configure a [model](../scan/models.md). The severity is the
detector's usual one, and a single finding may have another.
[What the built-in detectors find](../scan/built-in.md) describes their reach and their limits.

";

const CLASSES: &str = "\
## Classes of defect

Every finding has a class. Each class stands for some weaknesses of MITRE's CWE, and for sections and
requirements of OWASP ASVS 5.0.0. That mapping is model-labelled. A project can
[add classes of its own](../scan/measuring.md#the-taxonomy).

";

pub fn page() -> String {
    let settings = Settings::default();
    let mut detectors = built_in(&settings).unwrap();
    detectors.sort_by_key(|detector| (detector.about().band.name(), detector.about().id.clone()));
    let rows = detectors.iter().map(|detector| {
        let about = detector.about();
        let link = format!("[`{0}`](#{0})", about.id);
        [link, about.band.name().into(), about.class.clone(), about.severity.name().into()]
    });
    let mut page =
        INTRODUCTION.to_owned() + &table(["Detector", "Band", "Class", "Severity"], rows);
    page += "## What each one flags\n\nEach example is the shortest of the detector's own canaries.\n\n";
    page.extend(detectors.iter().map(|detector| section(detector.as_ref())));

    let classes = settings.taxonomy.classes.iter().map(|class| {
        let weaknesses: Vec<_> = class.cwe.iter().map(u32::to_string).collect();
        [class.id.clone(), class.title.clone(), weaknesses.join(", "), class.asvs.join(", ")]
    });
    page + CLASSES + &table(["Class", "Title", "CWE", "ASVS"], classes)
}

fn section(detector: &dyn Detector) -> String {
    let about = detector.about();
    let mut text = format!("### `{}`\n\n", about.id);
    let size = |sample: &&Sample| sample.values().map(String::len).sum::<usize>();
    for (path, code) in about.canaries.iter().min_by_key(size).into_iter().flatten() {
        text += &format!("In `{path}`:\n\n```text\n{}\n```\n\n", code.trim_end());
    }
    text + &format!("What to do: {}\n\n", about.resolution.trim())
}
