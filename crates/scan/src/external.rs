//! A detector that is a command, which prints SARIF or incisor's findings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use incisor_host::{Captured, Exit, Launch, capture};
use incisor_model::{Error, Finding, Result, tidy_path};
use serde_json::Value;
use serde_saphyr::Spanned;

use crate::definition::{Definition, Document, texts};
use crate::foreign::{Foreign, Reported, read_foreign};
use crate::taxonomy::Taxonomy;
use crate::workers::MEMORY_LIMIT;
use crate::{About, Detection, Detector, Sources, State, sample};
use incisor_project::decode;

const TIMEOUT: Duration = Duration::from_secs(300);
/// Files go to one process in a batch that is well below any system's limit on arguments.
const BATCH: usize = 1000;
const FILES: &str = "{files}";
const HERE: &str = "{here}";

pub struct External {
    about: About,
    words: Vec<String>,
    /// The folder of the detector's file.
    here: PathBuf,
    timeout: Duration,
    exit_codes: Vec<i32>,
    taxonomy: Arc<Taxonomy>,
}

impl External {
    pub fn new(
        document: &Document,
        definition: &Definition,
        command: &Spanned<Value>,
        here: &Path,
        taxonomy: &Arc<Taxonomy>,
    ) -> Result<Self> {
        let words = texts("command", &command.value).ok().filter(|_| command.value.is_array());
        let words = words.ok_or_else(|| {
            let remedy = r#"Write it like this: command: [node, "{here}/check.js", "{files}"]"#;
            let error = Error::input("`command` is not a list of texts", remedy);
            document.blame(Some(command.referenced), error)
        })?;
        let timeout = match &definition.timeout {
            None => TIMEOUT,
            Some(it) if (0.001..=604_800.0).contains(&it.value) => {
                Duration::from_secs_f64(it.value)
            }
            Some(it) => {
                let error = Error::input("`timeout` is out of range", "Give a number of seconds.");
                return Err(document.blame(Some(it.referenced), error));
            }
        };
        let exit_codes = definition.exit_codes.clone().unwrap_or(vec![0, 1]);
        Ok(Self {
            about: definition.about(document, &[])?,
            words,
            here: here.into(),
            timeout,
            exit_codes,
            taxonomy: Arc::clone(taxonomy),
        })
    }

    /// Adds to `findings` as it goes, so that they outlast a later fault.
    fn examine(
        &self,
        sources: &Sources,
        files: &[&str],
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<String>> {
        let texts = sources.all().filter_map(|path| Some((path, sources.text(path).ok()?)));
        let copy = sources.is_overlaid().then(|| sample::lay_out(texts)).transpose()?;
        let dir = copy.as_ref().map_or(sources.root(), |it| it.path());
        let deadline = Instant::now() + self.timeout;
        let batch = if self.words.iter().any(|it| it == FILES) { BATCH } else { usize::MAX };
        let mut faults = Vec::new();
        for batch in files.chunks(batch) {
            let left = deadline.saturating_duration_since(Instant::now());
            let foreign = match self.read(&capture(&self.launch(dir, batch), b"", left)?) {
                Ok(foreign) => foreign,
                Err(why) => return Ok(vec![why]),
            };
            faults.extend(foreign.faults);
            for reported in foreign.findings {
                let file = relative(dir, &reported.file);
                if files.binary_search(&&*file).is_ok() {
                    findings.push(self.finding(&file, reported));
                } else if !sources.has(&file) && !dir.join(&file).is_file() {
                    faults.push(format!("it reports {file}, which is no file of the project"));
                }
            }
        }
        Ok(faults)
    }

    fn launch(&self, dir: &Path, files: &[&str]) -> Launch {
        let here = self.here.to_string_lossy();
        let mut words = self.words.iter().flat_map(|word| match word.as_str() {
            // A name must not read as an option.
            FILES => (files.iter())
                .map(|it| {
                    OsString::from(format!("{}{it}", if it.starts_with('-') { "./" } else { "" }))
                })
                .collect(),
            _ => vec![word.replace(HERE, &here).into()],
        });
        let program = words.next().unwrap_or_default();
        let memory_limit = Some(MEMORY_LIMIT);
        Launch {
            program,
            args: words.collect(),
            dir: dir.into(),
            memory_limit,
            ..Launch::default()
        }
    }

    fn read(&self, captured: &Captured) -> std::result::Result<Foreign, String> {
        let last_words = captured.stderr.lines().rfind(|it| !it.trim().is_empty());
        let fail =
            |why: String| last_words.map_or(why.clone(), |it| format!("{why} ({})", it.trim()));
        let code = match captured.exit {
            Exit::Code(code) if self.exit_codes.contains(&code) => code,
            Exit::Code(code) => return Err(fail(format!("it exited with {code}"))),
            Exit::Signal(signal) => return Err(fail(format!("it was ended by signal {signal}"))),
            Exit::TimedOut => return Err(format!("it did not end in {:?}", self.timeout)),
            Exit::OutOfMemory => {
                return Err(format!("it took more than {} MB", MEMORY_LIMIT >> 20));
            }
            Exit::OutputFlood => return Err("it printed without end".into()),
            Exit::Interrupted => return Err("it was interrupted".into()),
        };
        let document = serde_json::from_str(&decode(&captured.stdout))
            .map_err(|error| fail(format!("its output is not JSON: {error}")))?;
        let mut foreign =
            read_foreign(&document).map_err(|it| format!("its output is unusable: {it}"))?;
        if code != 0 && foreign.findings.is_empty() && foreign.faults.is_empty() {
            foreign.faults.push(fail(format!("it exited with {code} but reported nothing")));
        }
        Ok(foreign)
    }

    fn finding(&self, file: &str, reported: Reported) -> Finding {
        let usual = self.about.finding(file, reported.line.max(1), reported.text);
        let mut known = reported.cwe.iter().filter_map(|&it| self.taxonomy.class_of_cwe(it));
        let by_weakness = known
            .next()
            .map(|it| it.id.clone())
            .or(reported.cwe.first().map(|it| format!("CWE-{it}")));
        let by_weakness = by_weakness.filter(|_| self.about.seeks_any_class());
        Finding {
            class: reported.class.or(by_weakness).unwrap_or(usual.class),
            severity: reported.severity.unwrap_or(usual.severity),
            resolution: reported.resolution.unwrap_or(usual.resolution),
            end_line: reported.end_line.filter(|&end| end > usual.line),
            subject: reported.rule,
            ..usual
        }
    }
}

impl Detector for External {
    fn about(&self) -> &About {
        &self.about
    }

    fn may_report_any_class(&self) -> bool {
        true
    }

    fn longest_wait(&self) -> Duration {
        self.timeout
    }

    fn run(&self, sources: &Sources) -> Detection {
        let files = sources.matching(&self.about.files);
        if files.is_empty() {
            return Detection::new(State::NotApplicable);
        }
        let mut findings = Vec::new();
        let faults =
            self.examine(sources, &files, &mut findings).unwrap_or_else(|it| vec![it.message]);
        let state = match State::after(&faults) {
            State::Unreliable(why) => State::Unreliable(format!("{}: {why}", self.words[0])),
            state => state,
        };
        Detection { files_scanned: files.len(), findings, ..Detection::new(state) }
    }
}

fn relative(dir: &Path, file: &str) -> String {
    let path = dir.join(tidy_path(file));
    let real = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    real(&path)
        .strip_prefix(real(dir))
        .map_or(file.to_owned(), |it| it.to_string_lossy().into_owned())
}
