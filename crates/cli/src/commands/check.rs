//! `incisor check`

use clap::ValueEnum;
use incisor_lab::Settings;
use incisor_model::{Error, Gate, Kind, Outcome, Result, counted};
use incisor_report::FloorsFile;
use incisor_report::terminal::{self, Length};
use serde_json::{Value, json};

use super::{floors, mutate, payloads, scan};
use crate::config::Config;
use crate::confinement;
use crate::help;
use crate::output::{self, Output};
use crate::project::Project;
use crate::reports::Chosen;

const EXAMPLES: &str = "\
Examples:
  incisor check                       Every configured gate
  incisor check --only declared       Just the declared mutants
  incisor check --require-mutation    Also insist on verdicts for the whole project";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Run only this gate; may be repeated
    #[arg(long, value_enum, value_name = "GATE", ignore_case = true, value_delimiter = ',', help_heading = help::SCOPE)]
    only: Vec<Name>,

    /// Exit 3 unless there is a current mutation report of the whole project
    #[arg(long, help_heading = help::GATE)]
    require_mutation: bool,

    /// Since the merge base with REF: fail on a weakened payload case, and scan only the changes
    #[arg(long, value_name = "REF", help_heading = help::SCOPE)]
    since: Option<String>,

    #[command(flatten)]
    confinement: confinement::Args,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Name {
    Floors,
    Payloads,
    Declared,
    Scan,
}

/// What one gate found.
pub struct Checked {
    pub gate: Gate,
    /// What its own command would print, and with `--json`.
    pub view: String,
    pub document: Value,
}

impl Name {
    fn text(self) -> &'static str {
        match self {
            Self::Floors => "floors",
            Self::Payloads => "payloads",
            Self::Declared => "declared",
            Self::Scan => "scan",
        }
    }

    fn is_configured(self, config: &Config, project: &Project) -> bool {
        match self {
            Self::Floors => {
                config.floors.is_some()
                    || config.floors_path(project).map_or(true, |it| it.exists())
            }
            Self::Payloads => config.mutate.payloads.is_some(),
            Self::Declared => !config.mutate.declared.is_empty(),
            Self::Scan => scan::is_configured(config, project),
        }
    }
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let mut config = Config::of(project)?;
    args.confinement.set_up(&mut config.mutate);
    let remedy = "Add mutation-floors.json, or [payloads], [[mutant]] or [scan] to incisor.toml.";
    let can_run = |name: &Name| *name == Name::Scan || name.is_configured(&config, project);
    if let Some(name) = args.only.iter().find(|name| !can_run(name)) {
        return Err(Error::input(format!("the gate `{}` is not configured", name.text()), remedy));
    }
    let wanted = |name: &Name| {
        args.only.contains(name) || args.only.is_empty() && name.is_configured(&config, project)
    };
    let names: Vec<Name> = Name::value_variants().iter().copied().filter(wanted).collect();
    if names.is_empty() {
        return Err(Error::input(
            format!("{}: no gate is configured", project.root.display()),
            remedy,
        ));
    }

    let mut results = Vec::new();
    for &name in &names {
        let checked = match name {
            Name::Floors => with_report(args, project, &config, true),
            Name::Payloads => payloads::check(project, &config, args.since.as_deref()),
            Name::Declared => declared(project, &config),
            Name::Scan => scan::check(project, &config, args.since.as_deref()),
        };
        results.push((name.text(), checked.unwrap_or_else(failed)));
    }
    if args.require_mutation && !names.contains(&Name::Floors) {
        results
            .push(("mutation", with_report(args, project, &config, false).unwrap_or_else(failed)));
    }

    let outcome =
        results.iter().fold(Outcome::Pass, |outcome, (_, it)| outcome.and(it.gate.outcome));
    let held = results.iter().filter(|(_, it)| it.gate.outcome == Outcome::Pass).count();
    let overall = Gate {
        outcome,
        reasons: vec![format!("{held} of {} passed", counted(results.len() as u64, "gate"))],
    };
    let row = |(name, it): &(&str, Checked)| {
        let (ok, code) = (it.gate.outcome == Outcome::Pass, it.gate.outcome.exit_code());
        json!({ "gate": name, "ok": ok, "exitCode": code, "reasons": it.gate.reasons, "result": it.document })
    };
    let document = json!({ "ok": outcome == Outcome::Pass, "gates": results.iter().map(row).collect::<Vec<_>>() });
    let views: Vec<_> =
        results.iter().map(|(name, it)| (*name, &it.gate, it.view.as_str())).collect();
    output.result(&document, || terminal::gates(&views, &overall))?;
    Ok(outcome)
}

/// One gate's bad input does not keep the others from running.
fn failed(error: Error) -> Checked {
    Output { json: false }.error(&error);
    let headline = error.message.lines().next().unwrap_or_default().to_owned();
    Checked {
        gate: Gate { outcome: error.outcome, reasons: vec![headline] },
        view: String::new(),
        document: Value::Null,
    }
}

/// Looks at the stored report, and gates it on the floors if asked to.
fn with_report(
    args: &Args,
    project: &Project,
    config: &Config,
    has_floors: bool,
) -> Result<Checked> {
    let path = config.floors_path(project)?;
    let file = has_floors.then(|| FloorsFile::read(&path)).transpose()?;
    let report = Chosen::new(project, None);
    let mut summary = report.path.exists().then(|| report.summary(project, config)).transpose()?;
    // A pull request answers for its own lines, whatever has become of an older whole run.
    let last_run = Chosen::new(project, Some(&project.report_path(None)));
    let is_pull_request = args.since.is_some() && !args.require_mutation;
    if is_pull_request
        && last_run.path != report.path
        && summary.iter().any(|it| it.stale.is_some())
    {
        summary = Some(last_run.summary(project, config)?).filter(|it| it.is_diff).or(summary);
    }
    if let Some(file) = &file {
        floors::require_areas(file, &path, summary.as_ref(), project)?;
    }
    let Some(summary) = summary else {
        let lacking = if args.require_mutation { Outcome::NotMeasured } else { Outcome::Pass };
        return Ok(floors::not_measured(lacking));
    };
    let mut checked = file.map_or_else(
        || Checked {
            gate: Gate { outcome: Outcome::Pass, reasons: vec!["there is a report".into()] },
            view: String::new(),
            document: Value::Null,
        },
        |file| floors::check(&file, &summary, false),
    );
    let is_insisting = args.require_mutation && checked.gate.outcome == Outcome::Pass;
    if let Some(why) = summary.not_whole().filter(|_| is_insisting) {
        floors::advise(&summary);
        if checked.document.is_object() {
            (checked.document["ok"], checked.document["reasons"]) = (json!(false), json!([why]));
        }
        checked.gate = Gate { outcome: Outcome::NotMeasured, reasons: vec![why] };
        checked.view.clear();
    }
    Ok(checked)
}

/// Stores no report, which would replace the one that the floors are gated on.
fn declared(project: &Project, config: &Config) -> Result<Checked> {
    // A fault in the cases file is for the payloads gate to report.
    let payloads = config.mutate.payloads.clone().filter(|it| it.cases.is_ok());
    let settings = Settings {
        kinds: vec![Kind::Declared],
        break_score: None,
        payloads,
        ..config.mutate.clone()
    };
    let plan = incisor_lab::plan(&project.root, &project.cwd, &[], &settings, &mut |text| {
        output::notice(&text)
    })?;
    let report = mutate::measure(&plan, &settings, None)?;
    let row = |(path, it): (&str, &incisor_model::MutantResult)| json!({ "id": it.id, "file": path, "status": it.status, "statusReason": it.status_reason });
    let document = json!({ "mutants": report.mutants().map(row).collect::<Vec<_>>() });
    Ok(Checked {
        gate: Gate::of_run(&report),
        view: terminal::unstored_run(&report, Length::Full),
        document,
    })
}
