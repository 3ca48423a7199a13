//! `incisor bench`

use std::path::PathBuf;

use incisor_model::bench::{Bench, CellVerdict};
use incisor_model::{Outcome, Result};
use incisor_report::{OutputKind, pretty, terminal};
use incisor_scan::Settings;
use incisor_workbench::bench::{Baseline, Collection, Job, Ledger, read_stored, score_findings};

use super::scan::{Choice, print_requests};
use crate::attempt::Attempt;
use crate::config::Config;
use crate::destination::Destination;
use crate::help;
use crate::inputs::{self, Subject};
use crate::output::{self, Output};
use crate::project::Project;
use crate::stored::{Origin, store};

const BASELINE_FILE: &str = "bench-baseline.json";
/// The flags that mean something only when detectors run.
const OF_A_RUN: [&str; 10] = [
    "band",
    "detector",
    "rolls",
    "depth",
    "alias",
    "advisories",
    "dry_run",
    "baseline",
    "no_baseline",
    "write_baseline",
];

const EXAMPLES: &str = "\
Examples:
  incisor bench                         Every detector, on your cells and the built-in ones
  incisor bench --write-baseline        Record today's catches, so that losing one fails
  incisor bench --inventory             What is covered, and the blind spots
  incisor bench --findings other.sarif  Score another tool's findings";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Use only the cells in DIR [default: corpus/ and the built-in cells]
    #[arg(long, value_name = "DIR", help_heading = help::SCOPE)]
    corpus: Option<PathBuf>,

    /// Print the coverage ledger, from the stored measurements
    #[arg(long, conflicts_with = "findings", conflicts_with_all = OF_A_RUN, help_heading = help::OUTPUT)]
    inventory: bool,

    /// Score the findings in this file instead of running detectors
    #[arg(long, value_name = "PATH", conflicts_with_all = OF_A_RUN, help_heading = help::SCOPE)]
    findings: Option<PathBuf>,

    /// Fail unless this cell is caught; may be repeated
    #[arg(long, value_name = "CELL_ID", value_delimiter = ',', help_heading = help::GATE)]
    require: Vec<String>,

    #[command(flatten)]
    choice: Choice,

    /// Print every request that would go to a model, and send none
    #[arg(long, help_heading = help::MODEL)]
    dry_run: bool,

    /// The file of recorded catches [default: bench-baseline.json, if it exists]
    #[arg(long, value_name = "PATH", help_heading = help::GATE)]
    baseline: Option<PathBuf>,

    /// Compare with no baseline
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline"], help_heading = help::GATE)]
    no_baseline: bool,

    /// Record today's catches
    #[arg(long, conflicts_with = "dry_run", help_heading = help::GATE)]
    write_baseline: bool,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let config = Config::of(project)?;
    let settings = args.choice.settings(&config, project)?;
    let folder = args.corpus.as_ref().map(|it| project.cwd.join(it));
    let collection = Collection::load(&project.root, folder.as_deref(), &settings)?;
    let required = args.require.iter().map(|it| collection.id(it).map(str::to_owned));
    let required: Vec<_> = required.collect::<Result<_>>()?;

    if let Some(path) = &args.findings {
        let scored = score_findings(&project.cwd.join(path), &collection, &required)?;
        output.result(&scored, || terminal::scored(&scored))?;
        return Ok(scored.gate().outcome);
    }
    if args.inventory {
        let stored = read_stored(&project.root)?;
        let ledger = Ledger::new(&collection, &settings, &Vec::from_iter(&stored))?;
        let inventory = ledger.inventory();
        let mut known = Bench { cells: ledger.bench.cells, ..Bench::default() };
        known.require(&required);
        output.result(&inventory, || terminal::inventory(&inventory, &known.gate()))?;
        return Ok(known.gate().outcome);
    }
    if args.dry_run {
        return print_requests(&Job::new(&collection, &settings)?.requests()?, output);
    }
    let paths = Vec::from_iter(folder.and_then(|it| project.path_from_root(&it)));
    let origin = Origin { inputs: Some(inputs::today(project, &config, subject(&paths))?), paths };
    let attempt = Attempt::begin(project, &project.output_dir().join(Bench::FILE));
    let bench = attempt.step(measure(args, project, &collection, &settings, &required, &origin))?;
    attempt.finish();
    output.result(&bench, || terminal::bench(&bench))?;
    Ok(bench.gate().outcome)
}

/// `paths` holds the folder of cells, if one was named.
pub fn subject(paths: &[String]) -> Subject<'_> {
    Subject::Bench(paths.first().map_or(Collection::FOLDER, String::as_str))
}

fn measure(
    args: &Args,
    project: &Project,
    collection: &Collection,
    settings: &Settings,
    required: &[String],
    origin: &Origin,
) -> Result<Bench> {
    let named = args.baseline.as_ref().map(|it| project.cwd.join(it));
    let must_exist = named.is_some() && !args.write_baseline;
    if args.write_baseline {
        project.allow_policy_change("--write-baseline")?;
    }
    let path = project.policy_path(named.unwrap_or(BASELINE_FILE.into()))?;
    let in_use = [project.output_dir().join(Bench::FILE)];
    let claim = || Destination::claim(project, &path, OutputKind::BenchBaseline, &in_use);
    let new_baseline = args.write_baseline.then(claim).transpose()?;
    let has_baseline = match &new_baseline {
        Some(file) => file.holds_output(),
        None => !args.no_baseline && (must_exist || path.exists()),
    };
    let mut baseline = has_baseline.then(|| Baseline::read(&path)).transpose()?;

    let job = Job::new(collection, settings)?;
    incisor_host::interrupt::install()?;
    let mut bench = crate::progress::with_model_usage(&settings.client, || job.run(required))?;
    if args.write_baseline && bench.cells.iter().all(|it| it.verdict == CellVerdict::NotMeasured) {
        output::notice("the baseline was not written, since no cell was measured");
    } else if let Some(file) = new_baseline {
        let today = Baseline::of(&job, &bench, baseline);
        file.write(&pretty(&today))?;
        output::notice(&format!("wrote {}; catches: {}", file.name, today.catches.len()));
        baseline = Some(today);
    }
    if let Some(baseline) = baseline {
        baseline.apply(&job, &mut bench);
        if must_exist
            && !baseline.catches.is_empty()
            && bench.held == Some(0)
            && bench.lost.is_empty()
        {
            bench.unmeasured.push(format!("no catch of {} was checked", project.shown(&path)));
        }
    }

    // What other bands measured earlier is kept, since a model's answers are dear.
    let earlier = read_stored(&project.root).unwrap_or_else(|error| {
        output::notice(&format!("the earlier result is dropped: {}", error.message));
        None
    });
    let results: Vec<_> = earlier.iter().chain([&bench]).collect();
    let known = Ledger::new(collection, settings, &results)?.bench;
    store(project, Bench::FILE, &known, origin);
    Ok(Bench { blind_spots: known.blind_spots, ..bench })
}
