//! Complete mediation: every path from an entry point to an operation passes its guard first.

mod address;
mod budget;
mod calls;
mod configured;
mod entries;
mod evaluate;
mod globals;
mod guards;
mod guessed;
mod machine;
mod members;
mod operations;
mod passed;
mod paths;
mod procedures;
mod registration;
mod results;
mod routers;
mod siblings;
mod signs;
mod stages;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;
mod walk;

use std::collections::BTreeSet;

use incisor_model::{Finding, Step};
use rayon::prelude::*;

pub use crate::settings::mediation::{Rule, Symbol};
use crate::{About, Detection, Detector, Extent, Settings, Sources, State, scope};
use budget::Budget;
use incisor_project::graph::{FileId, Graph};
use machine::Machine;

const MOST_DOUBTS_SHOWN: usize = 5;

#[derive(Default)]
struct Analysis {
    breaches: Vec<Breach>,
    /// Why a path may have gone unseen.
    doubts: Vec<String>,
    /// The files where code that is imported and missing could call an operation.
    need_imports: BTreeSet<FileId>,
}

struct Breach {
    text: String,
    subject: String,
    steps: Vec<Step>,
}

struct Mediation {
    about: About,
    settings: Settings,
}

pub(crate) fn detector(about: About, settings: &Settings) -> Box<dyn Detector> {
    Box::new(Mediation { about, settings: settings.clone() })
}

impl Detector for Mediation {
    fn about(&self) -> &About {
        &self.about
    }

    fn extent(&self) -> Extent {
        Extent::Project
    }

    fn run(&self, sources: &Sources) -> Detection {
        // Canaries and cells are other projects than the one whose config names the rules.
        let is_theirs = self.settings.project.as_deref().is_none_or(|it| it == sources.root());
        let rules = if is_theirs { &self.settings.mediation[..] } else { &[] };
        let graph = Graph::new(sources, &self.settings.aliases);
        // A path may start outside the files that were asked for. Tests are no callers.
        let ships = scope::shipped(sources, &self.settings);
        let is_read =
            |path| self.about.files.is_match(path) && (sources.in_scope(path) || ships(path));
        let mut files: Vec<FileId> =
            graph.ids().filter(|file| is_read(graph.path(*file))).collect();
        let is_asked = |file: &FileId| sources.in_scope(graph.path(*file));
        if !files.iter().any(is_asked) && (rules.is_empty() || !files.is_empty()) {
            return Detection::new(State::NotApplicable);
        }
        // A rule is about every caller. A guess is about what is deployed.
        files.retain(|file| !rules.is_empty() || !sources.is_helper(graph.path(*file)));
        let files_scanned = files.iter().filter(|file| is_asked(file)).count();
        files.par_iter().for_each(|file| _ = graph.targets(*file));

        let Analysis { breaches, mut doubts, need_imports } =
            analyse(&graph, &files, rules, &self.settings.guards);
        let needed = files.iter().filter(|file| !rules.is_empty() || is_asked(file));
        doubts
            .extend(needed.clone().filter_map(|file| graph.module(*file).err()).map(String::from));
        for it in needed
            .filter(|file| need_imports.contains(file) && !sources.is_excerpt())
            .flat_map(|file| graph.unresolved(*file))
        {
            let remedy = "mend it, or say where it leads with --alias";
            doubts.push(format!(
                "{}:{}: `{}` is unresolved and could hide a path; {remedy}",
                it.file, it.line, it.specifier
            ));
        }
        let in_scope = breaches
            .into_iter()
            .filter(|it| it.steps.iter().any(|step| sources.in_scope(&step.file)));
        let findings = in_scope.filter_map(|breach| self.finding(breach)).collect();
        Detection { files_scanned, findings, ..Detection::new(state(doubts)) }
    }
}

impl Mediation {
    fn finding(&self, Breach { text, subject, steps }: Breach) -> Option<Finding> {
        let finding = self.about.finding(&steps.last()?.file, steps.last()?.line, text);
        Some(Finding { subject: Some(subject), path: steps, ..finding })
    }
}

fn analyse<'g>(
    graph: &'g Graph<'g>,
    files: &[FileId],
    rules: &'g [Rule],
    named: &'g [String],
) -> Analysis {
    let modules = files.iter().filter_map(|file| graph.module(*file).ok());
    let analysis = Budget::run(modules.map(|it| it.nodes.len()).sum(), |budget| {
        let mut machine = Machine::new(graph, files, budget);
        if !rules.is_empty() {
            return configured::check(&mut machine, files, rules, named);
        }
        machine.own_files = Some(files.iter().copied().collect());
        siblings::check(&mut machine, files, named)
    });
    analysis.unwrap_or_else(|why| Analysis { doubts: vec![why], ..Analysis::default() })
}

fn state(mut doubts: Vec<String>) -> State {
    let mut seen = std::collections::HashSet::new();
    doubts.retain(|doubt| seen.insert(doubt.clone()));
    let more = doubts.split_off(doubts.len().min(MOST_DOUBTS_SHOWN)).len();
    doubts.extend((more > 0).then(|| format!("and {more} more")));
    if doubts.is_empty() { State::Ran } else { State::Unreliable(doubts.join(". ")) }
}
