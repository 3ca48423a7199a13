//! `incisor mutate`

mod selection;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::ValueEnum;
use clap::builder::NonEmptyStringValueParser;
use incisor_lab::{Decided, Plan, Settings};
use incisor_model::{Engine, Gate, Inputs, Kind, Mutant, Outcome, Report, Result, Shard, TestId};
use incisor_report::terminal::{self, Length, escape};
use incisor_report::{ACCEPTED_FILE, Accepted, OutputKind, TestNames, read_facts};

use super::catchers::Detectors;
use crate::attempt::Attempt;
use crate::config::{self, Config};
use crate::confinement;
use crate::destination::Destination;
use crate::help;
use crate::inputs::{self, Subject};
use crate::output::{self, Output};
use crate::progress::Meter;
use crate::project::Project;
use crate::reports;

const EXAMPLES: &str = "\
Examples:
  incisor mutate                            Every source file
  incisor mutate src/auth src/cart.ts:10-40 A folder, and some lines of a file
  incisor mutate --since origin/main        Only the lines that this branch changed
  incisor mutate --survivors                Only what went unnoticed last time
  incisor mutate --id 3f9a 77c0             Only these mutants
  incisor mutate --watch                    Judge again on every save
  incisor mutate --shard 2/4                One machine's share of the mutants
  incisor mutate --dry-run                  List the mutants and run nothing
  incisor mutate --revert 4f2a9c1           Would the tests notice that fix undone?
  incisor mutate --break 80                 Pass at a score of 80 or more
  incisor mutate -- --project unit          Hand arguments to the test runner";

#[derive(Default, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files, folders or globs; a file may end in :LINE or :FIRST-LAST [default: all source]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,

    /// Take only mutants of this kind; may be repeated [default: all, or none with --revert]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', help_heading = help::SCOPE)]
    kind: Vec<KindName>,

    /// Take only the lines changed since the merge base with REF, uncommitted work included
    #[arg(long, value_name = "REF", help_heading = help::SCOPE)]
    since: Option<String>,

    /// Take only these mutants or gaps; any unique start of an id will do
    #[arg(long, value_name = "MUTANT_ID", num_args = 1.., value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    #[arg(conflicts_with_all = ["since", "shard"], help_heading = help::SCOPE)]
    id: Vec<String>,

    /// Take only the mutants that went unnoticed last time
    #[arg(long, conflicts_with_all = ["id", "since", "shard", "revert"], help_heading = help::SCOPE)]
    survivors: bool,

    /// Take shard K of N, counted from 1; `auto` asks the scheduler's variables
    #[arg(long, value_name = "K/N", value_parser = crate::shard::parse, conflicts_with = "matrix", help_heading = help::SCOPE)]
    shard: Option<Shard>,

    /// Undo the source part of this commit, as one mutant; may be repeated
    #[arg(long, value_name = "COMMIT", help_heading = help::SCOPE)]
    revert: Vec<String>,

    /// Keep running, and judge again whatever a saved file affects
    #[arg(long, conflicts_with_all = ["dry_run", "fresh", "id", "shard", "survivors"], help_heading = help::RUNNING)]
    watch: bool,

    /// Try every test on every mutant it covers, and list the tests that kill none
    #[arg(long, help_heading = help::RUNNING)]
    matrix: bool,

    /// Run the detectors on each security mutant too, and show who would catch it
    #[arg(long, conflicts_with = "dry_run", help_heading = help::RUNNING)]
    with_detectors: bool,

    /// `fast` keeps workers warm; `reference` runs the suite in a fresh process for each mutant
    #[arg(long, value_enum, ignore_case = true, default_value = "fast", help_heading = help::RUNNING)]
    engine: EngineName,

    /// How many mutants to try at once [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = jobs, help_heading = help::RUNNING)]
    jobs: Option<usize>,

    /// List the mutants; run nothing and write nothing
    #[arg(long, help_heading = help::RUNNING)]
    dry_run: bool,

    /// Pass at this score or above, from 0 to 100 [default: fail on any unnoticed mutant]
    #[arg(long = "break", value_name = "SCORE", value_parser = score, help_heading = help::GATE)]
    break_score: Option<f64>,

    /// Reuse no verdict of an earlier run
    #[arg(long, help_heading = help::RUNNING)]
    fresh: bool,

    /// Print every finding in full, however many there are
    #[arg(long, help_heading = help::OUTPUT)]
    all: bool,

    /// Print every run of the tests, with its result and time
    #[arg(long, help_heading = help::OUTPUT)]
    trace: bool,

    /// Show where the time went, and the least that the run could have taken
    #[arg(long, conflicts_with = "dry_run", help_heading = help::OUTPUT)]
    timings: bool,

    /// Write the report here [default: .incisor/report.json]
    #[arg(long, value_name = "PATH", conflicts_with = "no_report", help_heading = help::OUTPUT)]
    report: Option<PathBuf>,

    /// Write no report, and keep no journal
    #[arg(long, help_heading = help::OUTPUT)]
    no_report: bool,

    #[command(flatten)]
    confinement: confinement::Args,

    /// Arguments for the test runner
    #[arg(last = true)]
    runner_args: Vec<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineName {
    #[default]
    Fast,
    Reference,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    Standard,
    Security,
    Declared,
}

impl From<KindName> for Kind {
    fn from(name: KindName) -> Self {
        match name {
            KindName::Standard => Self::Standard,
            KindName::Security => Self::Security,
            KindName::Declared => Self::Declared,
        }
    }
}

pub fn jobs(text: &str) -> std::result::Result<usize, String> {
    config::job_count(text.parse().unwrap_or(0)).map_err(|error| error.remedy)
}

fn score(text: &str) -> std::result::Result<f64, String> {
    let number = text.trim_end_matches('%').parse().unwrap_or(f64::NAN);
    config::percentage(number).map_err(|error| error.remedy)
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let notice = &mut |text: String| output::notice(&text);
    if args.dry_run {
        let (config, settings) = args.configure(project)?;
        let report = args.plan(project, &config, &settings, notice)?.listing(&settings);
        Accepted::read(&project.policy_path(ACCEPTED_FILE)?)?;
        output.result(&report, || terminal::listing(&report))?;
        return Ok(Gate::of_listing(&report).outcome);
    }
    args.confinement.enter();
    if args.watch {
        return watch::run(args, project, output);
    }
    let round = Round::begin(args, project)?;
    let plan = round.plan(notice)?;
    let report = round.judge(&plan, None)?;
    output.result(&report, || terminal::run(&report, args.length()))?;
    Ok(Gate::of_run(&report).outcome)
}

pub type Listener<'a> = Option<&'a (dyn Fn(Decided<'_>) + Sync)>;

/// One run, from reading the config to storing the report.
pub struct Round<'a> {
    args: &'a Args,
    project: &'a Project,
    config: Config,
    pub settings: Settings,
    inputs: Inputs,
    began: Instant,
}

impl<'a> Round<'a> {
    /// Call it before any source is read, so that a later edit cannot pass for what was judged.
    pub fn begin(args: &'a Args, project: &'a Project) -> Result<Self> {
        let began = Instant::now();
        let (config, settings) = args.configure(project)?;
        let inputs = inputs::today(project, &config, Subject::Tests)?;
        Ok(Self { args, project, config, settings, inputs, began })
    }

    /// What the flags ask for.
    pub fn plan(&self, notice: &mut dyn FnMut(String)) -> Result<Plan> {
        self.args.plan(self.project, &self.config, &self.settings, notice)
    }

    pub fn judge(self, plan: &Plan, listener: Listener<'_>) -> Result<Report> {
        let Self { args, project, config, settings, inputs, began } = self;
        let detectors =
            args.with_detectors.then(|| Detectors::load(&project.root, &config)).transpose()?;
        let mut accepted = Accepted::read(&project.policy_path(ACCEPTED_FILE)?)?;
        // A report that has nowhere to go should come to light before the run, not after it.
        let destination = args.destination(project)?;
        let path = project.report_path(args.report.as_deref());
        let attempt = destination.as_ref().map(|_| Attempt::begin(project, &path));
        let measured = measure(plan, &settings, listener);
        let mut report = match &attempt {
            Some(attempt) => attempt.step(measured)?,
            None => measured?,
        };
        report.incisor.runner_args = args.runner_args.clone();
        report.incisor.inputs = Some(with_what_was_read(inputs, &report, project));
        detectors.inspect(|it| it.add_to(&mut report));
        tell_of_reuse(&report);
        accepted.apply(&mut report);
        if let stale @ 1.. = accepted.prune(&report) {
            output::notice(&format!(
                "{stale} of the accepted survivors are killed or gone; run `incisor accept --prune`"
            ));
        }
        if let Some((destination, attempt)) = destination.zip(attempt) {
            reports::store(project, &config, &mut report, &destination, attempt)?;
            let seconds = began.elapsed().as_secs_f64();
            output::aside(&format!("Wrote {} after {seconds:.1} s", escape(&destination.name)));
        }
        report.incisor.timings.iter().for_each(|it| output::aside(&terminal::timings(it)));
        Ok(report)
    }
}

impl Args {
    /// As if no other flag were given.
    pub fn with(
        confinement: confinement::Args,
        jobs: Option<usize>,
        runner_args: Vec<String>,
    ) -> Self {
        Self { confinement, jobs, runner_args, ..Self::default() }
    }

    pub fn configure(&self, project: &Project) -> Result<(Config, Settings)> {
        let mut config = Config::of(project)?;
        self.confinement.apply(&mut config.mutate);
        let settings = self.over(config.mutate.clone());
        Ok((config, settings))
    }

    fn plan(
        &self,
        project: &Project,
        config: &Config,
        settings: &Settings,
        notice: &mut dyn FnMut(String),
    ) -> Result<Plan> {
        if !self.id.is_empty() {
            return selection::by_id(&self.id, &self.paths, project, settings);
        }
        if self.survivors {
            return selection::survivors(&self.paths, project, config, settings, notice);
        }
        let earlier = self.since.as_ref().and_then(|_| reports::earlier(project)).map(Arc::new);
        let settings = Settings { earlier, ..settings.clone() };
        let plan = incisor_lab::plan(&project.root, &project.cwd, &self.paths, &settings, notice)?;
        let is_empty = plan.files.is_empty() && plan.unmeasured.is_empty() && plan.share.is_none();
        if let Some(since) = self.since.as_ref().filter(|_| is_empty) {
            notice(format!("no line changed since {since} has a mutant"));
        }
        Ok(plan)
    }

    fn length(&self) -> Length {
        if self.all { Length::Full } else { Length::Abridged }
    }

    fn destination(&self, project: &Project) -> Result<Option<Destination>> {
        let named = self.report.as_deref();
        let path = project.report_path(named);
        let claim = || Destination::claim(project, &path, OutputKind::Report, &[]);
        match (!self.no_report).then(claim).transpose() {
            // An older report that stayed would pass for this run's.
            Err(error) if named.is_none() && !path.exists() => {
                let remedy = "No report is written; name a file with --report to get one";
                output::notice(&format!("{}. {remedy}.", error.message));
                Ok(None)
            }
            claimed => claimed,
        }
    }

    /// Flags outrank the config.
    fn over(&self, config: Settings) -> Settings {
        let all_kinds = self.kind.is_empty() && self.revert.is_empty();
        // The score of a few picked mutants says nothing of the project's.
        let is_picked = self.survivors || !self.id.is_empty();
        Settings {
            kinds: if all_kinds {
                config.kinds.clone()
            } else {
                self.kind.iter().map(|&kind| kind.into()).collect()
            },
            since: self.since.clone(),
            shard: self.shard,
            reverts: self.revert.clone(),
            matrix: self.matrix,
            trace: self.trace,
            timings: self.timings,
            journal: !self.no_report,
            fresh: self.fresh,
            engine: match self.engine {
                EngineName::Fast => Engine::Fast,
                EngineName::Reference => Engine::Reference,
            },
            jobs: self.jobs.unwrap_or(config.jobs),
            break_score: self.break_score.or(config.break_score.filter(|_| !is_picked)),
            projects: Vec::from_iter(config.projects.iter().cloned().map(|mut project| {
                project
                    .runner_args
                    .iter_mut()
                    .for_each(|it| it.extend_from_slice(&self.runner_args));
                project
            })),
            runner_args: [config.runner_args.clone(), self.runner_args.clone()].concat(),
            ..config
        }
    }
}

pub fn measure(plan: &Plan, settings: &Settings, listener: Listener<'_>) -> Result<Report> {
    if plan.files.iter().flat_map(|file| &file.mutants).all(Mutant::is_invalid) {
        return Ok(plan.listing(settings));
    }
    incisor_host::interrupt::install()?;
    let meter = Meter::start();
    let tell = |decided: Decided<'_>| {
        if let Some(listener) = listener {
            meter.make_way(|| listener(decided));
        }
    };
    incisor_lab::run_telling(plan, settings, &|event| meter.hear(event), listener.and(Some(&tell)))
}

fn with_what_was_read(mut inputs: Inputs, report: &Report, project: &Project) -> Inputs {
    let reader = inputs::reader(project);
    reader.add_run(&mut inputs, &report.incisor.tree);
    reader.add(&mut inputs, report.files.keys());
    // A verdict that is reused rests on what its own run read.
    if report.mutants().any(|(_, it)| it.evidence.as_ref().is_some_and(|it| it.reused)) {
        let last = read_facts(&project.report_path(None)).ok().and_then(|it| it.inputs);
        reader.add(&mut inputs, last.iter().flat_map(Inputs::read_in_one_state));
    }
    inputs
}

fn tell_of_reuse(report: &Report) {
    let evidence = || report.mutants().filter_map(|(_, mutant)| mutant.evidence.as_ref());
    if let reused @ 1.. = evidence().filter(|it| it.reused).count() {
        let all = evidence().count();
        output::aside(&format!("Reused {reused} of {all} verdicts; --fresh judges them again"));
    }
}

/// Gives the file and the name of each of the report's tests.
pub fn test_names(report: &Report) -> impl Fn(TestId) -> (String, String) {
    let names = TestNames::new(report);
    move |test| {
        names.file_and_name(test).map(|(file, name)| (file.into(), name.into())).unwrap_or_default()
    }
}
