//! The three methods of the Mutation Server Protocol.

use incisor_lab::{Decided, Plan};
use incisor_model::{Error, MutantResult, Result, Status, TestId};
use incisor_project::CONFIG_FILE;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::targets::{Targets, for_client};
use crate::commands::mutate::{self, Round, test_names};
use crate::output;
use crate::project::Project;

/// Stryker's plug-in refuses a server that gives any other.
const PROTOCOL_VERSION: &str = "0.4.0";

/// Each request reads the config and the files anew.
#[derive(Clone, Copy)]
pub struct Methods<'a> {
    pub project: &'a Project,
    pub flags: &'a mutate::Args,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Configuration {
    config_file_path: Option<String>,
}

impl Methods<'_> {
    pub fn configure(self, configuration: &Configuration) -> Result<Value> {
        let own = self.project.root.join(CONFIG_FILE);
        let named = configuration.config_file_path.as_ref().filter(|it| !it.is_empty());
        let is_own = |named: &String| {
            let real = self.project.cwd.join(named).canonicalize();
            real.is_ok_and(|real| own.canonicalize().is_ok_and(|own| own == real))
        };
        if let Some(named) = named.filter(|it| !is_own(it)) {
            return Err(Error::input(
                format!("{named}: the only config that this server can read is {}", own.display()),
                "Name no config file, and start the server in the project's folder.",
            ));
        }
        Ok(json!({ "version": PROTOCOL_VERSION }))
    }

    pub fn discover(self, targets: &Targets) -> Result<Value> {
        let settings = self.flags.configure(self.project)?.1;
        let (plan, whole) = targets.plan(self.project, &settings)?;
        tell_of_unread(&plan);
        // An empty list makes the editor drop the mutants that a file used to have.
        let mut files = Map::new();
        for path in whole.iter().filter(|path| !plan.unmeasured.iter().any(|it| it.path == **path))
        {
            files.insert(for_client(self.project, path), json!({ "mutants": [] }));
        }
        for (path, file) in &plan.listing(&settings).files {
            let mutants = Vec::from_iter(file.mutants.iter().map(discovered));
            files.insert(for_client(self.project, path), json!({ "mutants": mutants }));
        }
        Ok(json!({ "files": files }))
    }

    /// `None` if it was interrupted.
    pub fn mutation_test(
        self,
        targets: &Targets,
        progress: &(dyn Fn(Value) + Sync),
    ) -> Result<Option<Value>> {
        let round = Round::begin(self.flags, self.project)?;
        let plan = targets.plan(self.project, &round.settings)?.0;
        tell_of_unread(&plan);
        if plan.files.is_empty() {
            return match plan.unmeasured.first() {
                Some(it) => {
                    Err(Error::unmeasured(format!("{} {}", it.path, it.reason), "Mend the file."))
                }
                None => Ok(Some(json!({ "files": {} }))),
            };
        }
        let tell = |it: Decided<'_>| {
            let mutants = [judged(it.mutant, it.test)];
            progress(
                json!({ "files": { for_client(self.project, it.path): { "mutants": mutants } } }),
            );
        };
        let report = round.judge(&plan, Some(&tell))?;
        let facts = &report.incisor;
        if facts.interrupted {
            return Ok(None);
        }
        if let Some(why) = facts.void.as_deref().or(facts.why_void()) {
            return Err(Error::unmeasured(why, "No mutant was judged."));
        }
        let (test, mut files) = (test_names(&report), Map::new());
        for (path, file) in &report.files {
            let mut mutants = Vec::from_iter(file.mutants.iter().map(|it| judged(it, &test)));
            if let Some(gap) = facts.unmeasured.iter().find(|it| it.path == *path) {
                let untried = mutants.iter_mut().filter(|it| it["statusReason"].is_null());
                for mutant in untried.filter(|it| it["status"] == "Pending") {
                    mutant["statusReason"] = gap.reason.as_str().into();
                }
            }
            files.insert(for_client(self.project, path), json!({ "mutants": mutants }));
        }
        Ok(Some(json!({ "files": files })))
    }
}

fn tell_of_unread(plan: &Plan) {
    plan.unmeasured.iter().for_each(|it| output::notice(&format!("{} {}", it.path, it.reason)));
}

fn discovered(mutant: &MutantResult) -> Value {
    without_nulls(json!({
        "id": mutant.id,
        "location": mutant.location,
        "mutatorName": mutant.mutator_name,
        "replacement": mutant.replacement,
        "description": mutant.description,
    }))
}

fn judged(mutant: &MutantResult, test: &dyn Fn(TestId) -> (String, String)) -> Value {
    // The editor prints these as they are, and has no list in which to look a number up.
    let names = |tests: &[TestId]| {
        Vec::from_iter(
            tests.iter().map(|&it| test(it)).map(|(file, name)| format!("{file}: {name}")),
        )
    };
    let explanation = mutant.evidence.as_ref().and_then(|it| it.explanation());
    let accepted = mutant.accepted.as_ref().map(|why| format!("accepted: {why}"));
    // The plug-in shows a RuntimeError as a mutant that the tests have noticed.
    let is_inconclusive = mutant.status == Status::RuntimeError;
    let inconclusive = is_inconclusive.then(|| "inconclusive".to_owned());
    let reasons = [inconclusive, explanation, mutant.status_reason.clone(), accepted];
    let mut result = discovered(mutant);
    result["status"] = json!(if is_inconclusive { Status::Pending } else { mutant.status });
    result["statusReason"] =
        json!(reasons.into_iter().flatten().reduce(|a, b| format!("{a}; {b}")));
    result["coveredBy"] = json!(names(&mutant.covered_by));
    result["killedBy"] = json!(names(&mutant.killed_by));
    result["duration"] = json!(mutant.duration);
    result["testsCompleted"] = json!(mutant.tests_completed);
    without_nulls(result)
}

/// The protocol's optional fields may be absent, but not null.
fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
    object
}
