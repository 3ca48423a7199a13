//! Whatever befalls one detector, those before and after it report. This has a `main` of its own,
//! as it is started again to be the worker.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use incisor_model::Result;
use incisor_scan::{About, Detection, Detector, Settings, Sources, State, Workers};

/// Each detector's id, and what its reason says.
const FATES: [(&str, &str); 5] = [
    ("panics", "out of luck"),
    ("overflows", "overflowed its stack"),
    ("allocates", "memory allocation"),
    ("grows", "more than 200 MB"),
    ("hangs", "did not end"),
];

struct Doomed(About);

impl Detector for Doomed {
    fn about(&self) -> &About {
        &self.0
    }

    fn run(&self, sources: &Sources) -> Detection {
        match &*self.0.id {
            "panics" => panic!("out of luck"),
            "overflows" => _ = descend(0),
            "allocates" => _ = black_box(vec![1u8; 1 << 60]),
            "grows" => {
                let _held = black_box(vec![1u8; 300 << 20]);
                std::thread::sleep(Duration::MAX);
            }
            "hangs" => std::thread::sleep(Duration::MAX),
            _ => {}
        }
        let findings = vec![self.0.finding("a.js", 1, sources.text("a.js").unwrap())];
        Detection { findings, ..Detection::new(State::Ran) }
    }
}

fn descend(depth: u64) -> u64 {
    if depth == u64::MAX { 0 } else { black_box(descend(depth + 1)) }
}

fn catalog(_: &Path, _: &Settings) -> Result<Vec<Box<dyn Detector>>> {
    let detector = |id: &str| -> Box<dyn Detector> {
        Box::new(Doomed(About {
            id: id.into(),
            domain: "test".into(),
            class: "X".into(),
            band: incisor_model::Band::Deterministic,
            severity: incisor_model::Severity::Low,
            files: Default::default(),
            resolution: String::new(),
            canaries: Vec::new(),
            anti_canaries: Vec::new(),
            origin: String::new(),
        }))
    };
    Ok(FATES.iter().map(|it| it.0).chain(["works"]).map(detector).collect())
}

fn main() {
    if incisor_scan::serve_detectors(catalog) {
        return;
    }
    let (root, settings) = (Path::new("/dev/null"), Settings::default());
    let all = catalog(root, &settings).unwrap();
    let sources = Sources::new(root, Vec::new(), Default::default()).with_text("a.js", "overlaid");
    let works = &*all[FATES.len()];
    for (doomed, (id, reason)) in all.iter().zip(FATES) {
        let mut workers = Workers::new(root, &settings);
        workers.memory_limit = 200 << 20;
        if id == "hangs" {
            workers.patience = Duration::from_secs(3);
        }
        let found = workers.detect(&[works, &**doomed, works], &sources);
        assert!(
            matches!(&found[1].state, State::Unreliable(why) if why.contains(reason)),
            "{found:?}"
        );
        for sound in [&found[0], &found[2]] {
            assert_eq!((&sound.state, &*sound.findings[0].text), (&State::Ran, "overlaid"), "{id}");
        }
        println!("a detector that {id} fails alone ... ok");
    }
}
