//! `incisor scan`

use std::path::PathBuf;

use incisor_model::{Band, Error, Outcome, Result, Scan, Severity, counted};
use incisor_report::sarif::MOST_RESULTS;
use incisor_report::{OutputKind, ScanContext, pretty, scan_sarif, terminal};
use incisor_scan::{Baseline, Job, Settings};
use serde_json::{Value, json};

use super::check::Checked;
use crate::config::{self, Config};
use crate::destination::Destination;
use crate::help;
use crate::inputs::{self, Subject};
use crate::output::{self, Output};
use crate::project::Project;
use crate::stored::{Origin, store};

pub const RESULT_FILE: &str = "scan.json";
const BASELINE_FILE: &str = "scan-baseline.json";

const EXAMPLES: &str = "\
Examples:
  incisor scan                          Every detector that can run
  incisor scan --since origin/main      Only what this branch changed
  incisor scan --write-baseline         Accept today's findings, so that only new ones fail
  incisor scan --dry-run                What would be sent to a model";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files or folders to scan, tests and examples too [default: the project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    choice: Choice,

    /// Only what changed since the merge base with REF
    #[arg(long, value_name = "REF", help_heading = help::SCOPE)]
    since: Option<String>,

    /// Print every request that would go to a model, and send none
    #[arg(long, help_heading = help::MODEL)]
    dry_run: bool,

    /// Also write the result as SARIF
    #[arg(long, value_name = "PATH", help_heading = help::OUTPUT)]
    sarif: Option<PathBuf>,

    /// The least severity that fails: info, low, medium, high or critical [default: info]
    #[arg(long, value_name = "SEVERITY", value_parser = config::severity, help_heading = help::GATE)]
    fail_on: Option<Severity>,

    /// The file of known findings [default: scan-baseline.json, if it exists]
    #[arg(long, value_name = "PATH", help_heading = help::GATE)]
    baseline: Option<PathBuf>,

    /// Let known findings fail too
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline"], help_heading = help::GATE)]
    no_baseline: bool,

    /// Record today's findings as known
    #[arg(long, conflicts_with_all = ["paths", "since", "dry_run"], help_heading = help::GATE)]
    write_baseline: bool,
}

/// Which detectors run, and with what. `bench` has these flags too.
#[derive(clap::Args, Default)]
pub struct Choice {
    /// Run this band, or exit 3: deterministic, generalist or orchestrated; may be repeated
    #[arg(long, value_name = "BAND", value_delimiter = ',', value_parser = config::band, help_heading = help::DETECTORS)]
    band: Vec<Band>,

    /// Run this detector, or exit 3; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = help::DETECTORS)]
    detector: Vec<String>,

    /// How many times the orchestrated band asks the model [default: 3]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..=100), help_heading = help::MODEL)]
    rolls: Option<u32>,

    /// How many levels of imported definitions the model is shown [default: 2]
    #[arg(long, value_name = "N", help_heading = help::MODEL)]
    depth: Option<usize>,

    /// Resolve imports that start with PREFIX in DIR, from the project's root; may be repeated
    #[arg(long, value_name = "PREFIX=DIR", value_parser = alias, help_heading = help::DETECTORS)]
    alias: Vec<(String, String)>,

    /// A folder or zip of OSV advisories; may be repeated [env: INCISOR_ADVISORIES]
    #[arg(long, value_name = "PATH", help_heading = help::DETECTORS)]
    advisories: Vec<PathBuf>,
}

fn alias(text: &str) -> std::result::Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(prefix, dir)| !prefix.is_empty() && !dir.is_empty());
    parts.map(|(prefix, dir)| (prefix.into(), dir.into())).ok_or("write it like @app=src")
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let config = Config::of(project)?;
    if args.dry_run {
        let settings = args.choice.settings(&config, project)?;
        return print_requests(&args.job(project, &settings)?.requests(), output);
    }
    let scan = measure(args, project, &config)?;
    output.result(&scan, || terminal::scan(&scan))?;
    Ok(scan.gate().outcome)
}

pub fn print_requests(requests: &[Value], output: Output) -> Result<Outcome> {
    output.result(&json!({ "requests": requests }), || terminal::requests(requests))?;
    Ok(Outcome::Pass)
}

pub fn is_configured(config: &Config, project: &Project) -> bool {
    config.scan.is_gate || project.policy_path(BASELINE_FILE).map_or(true, |it| it.exists())
}

pub fn check(project: &Project, config: &Config, since: Option<&str>) -> Result<Checked> {
    let args = Args { since: since.map(str::to_owned), ..Args::default() };
    let scan = measure(&args, project, config)?;
    Ok(Checked { gate: scan.gate(), view: terminal::scan(&scan), document: json!(scan) })
}

fn measure(args: &Args, project: &Project, config: &Config) -> Result<Scan> {
    // An earlier result must not outlive a run that gave none.
    let result_path = project.output_dir().join(RESULT_FILE);
    incisor_host::remove(&result_path).ok();
    let named = (args.baseline.as_ref().map(|it| project.cwd.join(it)))
        .or_else(|| config.scan.baseline.as_ref().map(|it| project.root.join(it)));
    let must_exist = named.is_some();
    if args.write_baseline {
        project.allow_policy_change("--write-baseline")?;
    }
    let baseline_path = project.policy_path(named.unwrap_or(BASELINE_FILE.into()))?;
    let claim = || Destination::claim(project, &baseline_path, OutputKind::ScanBaseline, &[]);
    let new_baseline = args.write_baseline.then(claim).transpose()?;
    let mut in_use = vec![baseline_path.clone(), result_path];
    in_use.extend(args.paths.iter().map(|it| project.cwd.join(it)));
    let claim =
        |it| Destination::claim(project, &project.cwd.join(it), OutputKind::ScanSarif, &in_use);
    let sarif = args.sarif.as_ref().map(claim).transpose()?;
    let has_baseline = match &new_baseline {
        Some(file) => file.holds_output(),
        None => !args.no_baseline && (must_exist || baseline_path.exists()),
    };
    let mut baseline = has_baseline.then(|| Baseline::read(&baseline_path)).transpose()?;

    let mut settings = args.choice.settings(config, project)?;
    settings.fail_on = args.fail_on.or(settings.fail_on);
    let mut inputs = inputs::today(project, config, Subject::Scan)?;
    let job = args.job(project, &settings)?;
    incisor_host::interrupt::install()?;
    let mut scan = crate::progress::with_model_usage(&settings.client, || job.run());
    if incisor_host::interrupt::requested() {
        return Err(Error::unmeasured("interrupted", "Run the command again."));
    }
    if let Some(file) = new_baseline.filter(|_| scan.unmeasured.is_empty()) {
        let today = Baseline::of(&scan, baseline.as_ref());
        file.write(&pretty(&today))?;
        baseline = Some(today);
        let count = counted(scan.findings.len() as u64, "finding");
        output::notice(&format!("wrote {count} to {}", file.name));
    } else if args.write_baseline {
        output::notice("the baseline was not written, since the scan is incomplete");
    }
    if let Some(baseline) = baseline {
        baseline.apply(&mut scan);
    }

    let found = scan.findings.iter().chain(&scan.baselined).map(|it| &it.file);
    let baseline = project.path_from_root(&baseline_path);
    inputs::reader(project).add(&mut inputs, found.chain(&baseline));
    let paths: Vec<_> = args.paths.iter().filter_map(|it| project.path_from_root(it)).collect();
    let paths = if paths.iter().any(String::is_empty) { Vec::new() } else { paths };
    let origin = Origin { paths, inputs: Some(inputs) };
    store(project, RESULT_FILE, &scan, &origin);
    if let Some(file) = sarif {
        let context = sarif_context(&args.choice, &origin.paths, project, &job);
        file.write(&pretty(&scan_sarif(&scan, &context)))?;
        if scan.findings.len() > MOST_RESULTS {
            output::notice(&format!("{} lists only the gravest {MOST_RESULTS}", file.name));
        }
    }
    Ok(scan)
}

fn sarif_context(choice: &Choice, paths: &[String], project: &Project, job: &Job) -> ScanContext {
    let bands = choice.band.iter().map(|band| band.name().to_owned());
    let mut limits: Vec<_> = paths.iter().chain(&choice.detector).cloned().chain(bands).collect();
    limits.sort();
    let defaults = (job.detectors())
        .map(|about| (about.id.clone(), (about.severity, about.resolution.clone())))
        .collect();
    ScanContext { prefix: incisor_host::git::prefix(&project.root), limits, defaults }
}

impl Choice {
    pub fn settings(&self, config: &Config, project: &Project) -> Result<Settings> {
        let mut settings = config.scan.settings.clone();
        if !self.band.is_empty() || !self.detector.is_empty() {
            (settings.bands, settings.only) = (self.band.clone(), self.detector.clone());
        }
        settings.rolls = self.rolls.or(settings.rolls);
        settings.depth = self.depth.or(settings.depth);
        settings.aliases.splice(..0, self.alias.iter().cloned());
        config::choose_advisories(&mut settings.dependencies, &self.advisories, &project.cwd)?;
        Ok(settings)
    }
}

impl Args {
    fn job<'a>(&self, project: &Project, settings: &'a Settings) -> Result<Job<'a>> {
        let named: Vec<_> = self.paths.iter().map(|it| project.cwd.join(it)).collect();
        Job::new(&project.root, &named, self.since.as_deref(), settings)
    }
}
