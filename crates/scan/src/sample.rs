//! Runs a detector on a tiny project, such as one of its canaries.

use std::path::{Component, Path};

use incisor_host::write_atomically;
use incisor_model::{Error, Result, tidy_path};
use tempfile::TempDir;

use crate::{Detection, Detector, Sample, Sources, Workers};

impl Workers {
    /// Every file of the sample is in scope, and no comment suppresses a finding.
    pub fn run_on_sample(&self, detector: &dyn Detector, sample: &Sample) -> Result<Detection> {
        let paths: Vec<String> = sample.keys().map(|path| tidy_path(path)).collect();
        let folder =
            lay_out(paths.iter().map(String::as_str).zip(sample.values())).map_err(|it| Error {
                message: format!("{}: {}", detector.about().origin, it.message),
                ..it
            })?;
        let sources = Sources::new(folder.path(), Vec::new(), paths.into_iter().collect());
        Ok(self.detect(&[detector], &sources).remove(0))
    }
}

/// A temporary folder with these files in it.
pub fn lay_out<'a>(files: impl Iterator<Item = (&'a str, impl AsRef<[u8]>)>) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("project").tempdir().map_err(|error| {
        let message = format!("cannot create a temporary folder: {error}");
        Error::unmeasured(message, "Point TMPDIR at a folder you may write to.")
    })?;
    for (path, text) in files {
        if !Path::new(path).components().all(|it| matches!(it, Component::Normal(_))) {
            let message = format!("`{path}` is outside the sample");
            return Err(Error::input(message, "Give a relative path without `..`."));
        }
        write_atomically(&folder.path().join(path), text.as_ref())?;
    }
    Ok(folder)
}

#[cfg(test)]
pub mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::catalog::{built_in, catalog};
    use crate::detect::detect;
    use crate::{Settings, State};

    /// Tests start no worker, so this runs the very detector that it is given.
    pub fn run_on_sample(detector: &dyn Detector, sample: &Sample) -> Result<Detection> {
        Workers::new(Path::new(""), &Settings::default()).run_on_sample(detector, sample)
    }

    #[test]
    fn every_built_in_deterministic_detector_flags_its_canaries_and_not_its_anti_canaries() {
        let detectors = built_in(&Settings::default()).unwrap();
        let faults = |detector: &dyn Detector| {
            let about = detector.about();
            assert!(!about.canaries.is_empty() && !about.anti_canaries.is_empty(), "{}", about.id);
            detector.rules().inspect(|it| it.check().unwrap());
            let canaries = about.canaries.iter().map(|it| (it, true));
            let samples = canaries.chain(about.anti_canaries.iter().map(|it| (it, false)));
            let fault = |(sample, is_flawed): (&Sample, bool)| {
                let Detection { state, findings, .. } = run_on_sample(detector, sample).unwrap();
                (state != State::Ran || findings.is_empty() == is_flawed)
                    .then(|| format!("{}: {state:?}, {} on {sample:?}", about.id, findings.len()))
            };
            samples.filter_map(fault).collect::<Vec<_>>()
        };
        let deterministic = detectors.par_iter().filter(|it| !it.about().band.needs_model());
        let faults: Vec<String> = deterministic.flat_map(|it| faults(&**it)).collect();
        assert!(!detectors.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn rules_and_commands_see_overlaid_text_and_the_file_stays_as_it_was() {
        let head = "class: X\nseverity: low\nresolution: R\nfiles: '*.txt'\n";
        let rule = format!("{head}rules: [{{regex: '^\\[.+', message: M}}]");
        let command = format!("{head}command: [cat, '{{files}}']");
        let files = [
            ("detectors/d/x-rule.yml", &*rule),
            ("detectors/d/x-cat.yml", &command),
            ("a.txt", "[]"),
        ];
        let project = lay_out(files.into_iter()).unwrap();
        let all = catalog(project.path(), &Settings::default()).unwrap();
        let own: Vec<_> =
            all.iter().map(|it| &**it).filter(|it| it.about().domain == "d").collect();
        let sources = Sources::new(project.path(), Vec::new(), ["a.txt".to_owned()].into());
        let overlaid =
            sources.with_text("a.txt", "\n[{\"file\": \"a.txt\", \"line\": 2, \"text\": \"T\"}]");
        let lines = |sources| -> Vec<u32> {
            detect(&own, sources).iter().flat_map(|it| &it.findings).map(|it| it.line).collect()
        };
        assert_eq!(lines(&overlaid), [2, 2]);
        assert_eq!(lines(&sources), [1]);
    }

    #[test]
    fn a_sample_cannot_name_a_file_outside_itself() {
        for path in ["../x.js", "/x.js"] {
            assert!(lay_out([(path, "")].into_iter()).is_err());
        }
    }
}
