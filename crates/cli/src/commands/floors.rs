//! `incisor floors`

use std::path::{Path, PathBuf};

use incisor_model::{Area, Error, Gate, Outcome, Result, Score, Summary, Tallies};
use incisor_report::{FloorsFile, terminal};
use serde_json::{Value, json};

use super::check::Checked;
use crate::config::Config;
use crate::output::{self, Output};
use crate::project::{Project, today};
use crate::reports::Chosen;

const EXAMPLES: &str = "\
Examples:
  incisor floors                                   Gate what `incisor mutate` has measured
  incisor floors reports/mutation/mutation.json    Gate another tool's report
  incisor floors --raise                           Lock in today's scores";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A report from incisor, Stryker, PIT or cargo-mutants [default: the stored verdicts]
    report: Option<PathBuf>,

    /// Read the floors from here [default: mutation-floors.json]
    #[arg(long, value_name = "PATH")]
    floors: Option<PathBuf>,

    /// Pass, with a notice, if there is no report
    #[arg(long)]
    allow_missing: bool,

    /// Exit 3 if an area has no data, or only changed lines were measured
    #[arg(long)]
    strict: bool,

    /// Lift floors to today's scores; never lowers one
    #[arg(long)]
    raise: bool,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    if args.raise {
        project.allow_policy_change("--raise")?;
    }
    let config = Config::of(project)?;
    let path = match &args.floors {
        Some(named) => project.policy_path(project.cwd.join(named))?,
        None => config.floors_path(project)?,
    };
    let file = FloorsFile::read(&path)?;
    let report = Chosen::new(project, args.report.as_deref());
    if args.allow_missing && !report.path.exists() {
        require_areas(&file, &path, None, project)?;
        output::notice(&format!("there is no report at {}", project.shown(&report.path)));
        let checked = not_measured(Outcome::Pass);
        output.result(&checked.document, || "Floors: not measured\n".into())?;
        return Ok(Outcome::Pass);
    }

    let summary = report.summary(project, &config)?;
    require_areas(&file, &path, Some(&summary), project)?;
    let checked = check(&file, &summary, args.strict);
    if args.raise {
        raise(&file, &path, &summary)?;
    }
    output.result(&checked.document, || checked.view.clone())?;
    Ok(checked.gate.outcome)
}

/// A floor that guards nothing would let its code, wherever that has gone, fall to the default.
pub fn require_areas(
    file: &FloorsFile,
    path: &Path,
    summary: Option<&Summary>,
    project: &Project,
) -> Result<()> {
    let missing = file.floors.missing(&incisor_host::list_files(&project.root)?, summary);
    if missing.is_empty() {
        return Ok(());
    }
    let remedy = match project.policy {
        None => "Give the floor the path that its code has now, or delete it.",
        Some(_) => "The floors come from --policy-from, so move or delete this one there first.",
    };
    let (name, areas) = (project.shown(path), missing.join("`, `"));
    Err(Error::input(format!("{name}: `{areas}` has a floor, but is not in the project"), remedy))
}

pub fn check(file: &FloorsFile, summary: &Summary, strict: bool) -> Checked {
    let areas = file.floors.apply(summary);
    let gate = Gate::of_floors(&areas, summary, strict);
    if gate.outcome == Outcome::NotMeasured {
        advise(summary);
    }
    let rows: Vec<Value> =
        areas.iter().map(|area| row(area, summary.can_hold_floors(), strict)).collect();
    let document =
        json!({ "ok": gate.outcome == Outcome::Pass, "areas": rows, "reasons": gate.reasons });
    Checked { view: terminal::floors(&areas, summary.can_hold_floors(), &gate), gate, document }
}

pub fn advise(summary: &Summary) {
    if summary.stale.is_some() || summary.scope.is_some() {
        output::notice(remedy(summary));
    }
}

/// How to get a whole and current report.
pub fn remedy(summary: &Summary) -> &'static str {
    match summary.is_ours {
        true => {
            "Run `incisor mutate` on the whole project. It reuses the verdicts that still hold."
        }
        false => "Run the tool that wrote the report again.",
    }
}

pub fn not_measured(outcome: Outcome) -> Checked {
    let reasons = vec!["not measured, as there is no mutation report".to_owned()];
    let document = json!({ "ok": outcome == Outcome::Pass, "areas": [], "reasons": reasons });
    Checked { gate: Gate { outcome, reasons }, view: String::new(), document }
}

fn row(area: &Area<'_>, is_decided: bool, strict: bool) -> Value {
    let score = |tallies: &Tallies| tallies.score().map(Score::rounded);
    let file = |&(path, tallies): &(&str, &Tallies)| json!({ "file": path, "killed": tallies.detected(), "survived": tallies.undetected(), "score": score(tallies) });
    let tallies = area.tallies();
    json!({
        "area": area.name,
        "floor": area.floor,
        "killed": tallies.detected(),
        "survived": tallies.undetected(),
        "score": score(&tallies),
        "ok": is_decided && area.holds().unwrap_or(!strict),
        "files": area.files.iter().map(file).collect::<Vec<_>>(),
    })
}

fn raise(file: &FloorsFile, path: &Path, summary: &Summary) -> Result<()> {
    if let Some(why) = summary.not_whole() {
        output::notice(&format!("no floor was raised, as {why}"));
        return Ok(());
    }
    let areas = file.floors.apply(summary);
    let Some(text) = file.raised(&areas, &today()) else {
        output::notice("no floor can be raised");
        return Ok(());
    };
    incisor_host::write_atomically(path, text.as_bytes())?;
    for area in &areas {
        if let Some(raised) = area.raised_floor() {
            output::notice(&format!("raised {} from {} to {raised}", area.name, area.floor));
        }
    }
    Ok(())
}
